// Metadata about the heap that is kept beside it.
#pragma once

#include <cstring>

#include "memory/address_space.h"

namespace winnow {

// Ends the run if there is no room.
Reservation reserve_side_table(size_t bytes);

// One T for every 2^kShift bytes of a span, found by address. Entries start as zero bytes, and take memory only
// once they are touched.
template <class T, unsigned kShift>
class SideTable {
 public:
  static constexpr size_t kGranule = size_t{1} << kShift;

  explicit SideTable(Span covered)
      : memory_(reserve_side_table(((covered.size() >> kShift) + 1) * sizeof(T))),
        origin_(memory_.span().start - (covered.start >> kShift) * sizeof(T)) {}

  T& operator[](uintptr_t address) const { return *reinterpret_cast<T*>(origin_ + (address >> kShift) * sizeof(T)); }

  // `span` is aligned to the granule.
  void clear(Span span) const {
    std::memset(static_cast<void*>(&(*this)[span.start]), 0, (span.size() >> kShift) * sizeof(T));
  }
  Span memory() const { return memory_.span(); }

 private:
  Reservation memory_;
  uintptr_t origin_;  // where the entry for address zero would be
};

}  // namespace winnow
