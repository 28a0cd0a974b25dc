// One bit for each aligned address in the heap.
#pragma once

#include <algorithm>
#include <bit>

#include "memory/side_table.h"
#include "support/atomic.h"

namespace winnow::gc {

// A bit stands for 2^kShift bytes.
template <unsigned kShift>
class Bitmap {
 public:
  static constexpr size_t kBytesPerBit = size_t{1} << kShift;
  static constexpr size_t kBytesPerWord = 64 * kBytesPerBit;

  explicit Bitmap(Span heap) : words_(heap) {}

  static unsigned index(uintptr_t address) { return (address >> kShift) % 64; }
  static uint64_t bit(uintptr_t address) { return uint64_t{1} << index(address); }
  Atomic<uint64_t>& word(uintptr_t address) const { return words_[address]; }

  bool test(uintptr_t address) const { return (word(address).load(kRelaxed) & bit(address)) != 0; }
  // True if this call set it.
  bool set(uintptr_t address, MemoryOrder order = kRelaxed) const {
    return (word(address).fetch_or(bit(address), order) & bit(address)) == 0;
  }
  // `span` is whole words, which no other thread is using.
  void clear(Span span) const { words_.clear(span); }

  // The first address in the span whose bit is set, or is clear; else the span's end.
  uintptr_t next_set(Span span) const { return next(span, 0); }
  uintptr_t next_clear(Span span) const { return next(span, ~uint64_t{0}); }

  Span memory() const { return words_.memory(); }

 private:
  uintptr_t next(Span span, uint64_t inversion) const {
    for (uintptr_t address = span.start; address < span.end;) {
      const uint64_t bits = (word(address).load(kRelaxed) ^ inversion) >> index(address);
      if (bits != 0) return std::min(address + std::countr_zero(bits) * kBytesPerBit, span.end);
      address = align_down(address, kBytesPerWord) + kBytesPerWord;
    }
    return span.end;
  }

  SideTable<Atomic<uint64_t>, kShift + 6> words_;
};

}  // namespace winnow::gc
