// Metadata about the heap that is kept beside it.
#pragma once

#include <cstring>

#include "memory/address_space.h"

namespace winnow {

// Address space for a table, which the statistics account for. Ends the run if there is no room.
class SideTableMemory {
 public:
  explicit SideTableMemory(size_t bytes);
  ~SideTableMemory();
  SideTableMemory(const SideTableMemory&) = delete;
  SideTableMemory& operator=(const SideTableMemory&) = delete;

  Span span() const { return memory_.span(); }

 private:
  Reservation memory_;
};

struct SideTableUsage {
  size_t resident = 0;       // the pages of today's tables that have been touched
  size_t peak_reserved = 0;  // tables that last for only one collection included
};
SideTableUsage side_table_usage();

// One T for every 2^kShift bytes of a span, found by address. Entries start as zero bytes, and take memory only
// once they are touched.
template <class T, unsigned kShift>
class SideTable {
 public:
  static constexpr size_t kGranule = size_t{1} << kShift;

  explicit SideTable(Span covered)
      : memory_(((covered.size() >> kShift) + 1) * sizeof(T)),
        origin_(memory_.span().start - (covered.start >> kShift) * sizeof(T)) {}

  T& operator[](uintptr_t address) const { return *reinterpret_cast<T*>(origin_ + (address >> kShift) * sizeof(T)); }

  // `span` is aligned to the granule.
  void clear(Span span) const {
    std::memset(static_cast<void*>(&(*this)[span.start]), 0, (span.size() >> kShift) * sizeof(T));
  }
  Span memory() const { return memory_.span(); }

 private:
  SideTableMemory memory_;
  uintptr_t origin_;  // where the entry for address zero would be
};

}  // namespace winnow
