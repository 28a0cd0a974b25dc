// A set of slots: a bit for each, a byte for each cache line of bits, and a list of the blocks that have any.
// Being exact, it needs no parsing of the objects around a slot. It is read in address order and a block at a time,
// at a cost that does not depend on the size of the heap.
//
// `add` sets the bit, then the byte, then the block's flag, and draining clears them in the opposite order. All of
// these are sequentially consistent, so a slot that is added during a drain is seen by it or by the next.
#pragma once

#include <array>
#include <vector>

#include "gc/kit/bitmap.h"
#include "gc/kit/blocks.h"

namespace winnow::gc {

// Any thread may call its methods.
class SlotSet {
 public:
  explicit SlotSet(Span heap) : bits_(heap), lines_(heap), listed_(heap) {}

  void prefetch(const Slot* slot) const { __builtin_prefetch(&bits_.word(reinterpret_cast<uintptr_t>(slot)), 1); }
  bool contains(const Slot* slot) const { return bits_.test(reinterpret_cast<uintptr_t>(slot)); }

  void add(const Slot* slot) {
    const auto address = reinterpret_cast<uintptr_t>(slot);
    if (bits_.word(address).fetch_or(Bits::bit(address), kSeqCst) == 0 && !lines_[address].load(kSeqCst)) {
      add_line(address);
    }
  }

  // The blocks that have had slots added since the last call. Each must then be drained.
  std::vector<uintptr_t> take_blocks();

  // Removes the block's slots from the set, and visits each after prefetching it.
  template <class Visit>
  void drain(uintptr_t block, Visit visit) {
    std::array<uintptr_t, kBlockSize / kBytesPerLine> lines;
    size_t line_count = 0;
    for (uintptr_t line = block; line < block + kBlockSize; line += kBytesPerLine) {
      lines[line_count] = line;
      line_count += lines_[line].load(kSeqCst) ? 1 : 0;
    }
    for (size_t index = 0; index < line_count; ++index) __builtin_prefetch(&bits_.word(lines[index]), 1);

    std::array<Slot*, kBatch + kBytesPerLine / sizeof(Slot)> slots;
    size_t count = 0;
    for (size_t index = 0; index < line_count; ++index) {
      lines_[lines[index]].store(false, kSeqCst);
      for (uintptr_t word = lines[index]; word < lines[index] + kBytesPerLine; word += Bits::kBytesPerWord) {
        if (bits_.word(word).load(kSeqCst) == 0) continue;
        for (uint64_t bits = bits_.word(word).exchange(0, kSeqCst); bits != 0; bits &= bits - 1) {
          slots[count] = reinterpret_cast<Slot*>(word) + std::countr_zero(bits);
          __builtin_prefetch(slots[count++], 1);
        }
      }
      if (count < kBatch && index + 1 < line_count) continue;
      for (size_t position = 0; position < count; ++position) visit(slots[position]);
      count = 0;
    }
  }

  // No other thread is using the set.
  void clear();

 private:
  using Bits = Bitmap<std::countr_zero(sizeof(Slot))>;
  static constexpr size_t kBytesPerLine = 8 * Bits::kBytesPerWord;
  static constexpr size_t kBatch = 128;

  void add_line(uintptr_t address);

  Bits bits_;
  SideTable<Atomic<bool>, std::countr_zero(kBytesPerLine)> lines_;
  SideTable<Atomic<bool>, kBlockShift> listed_;
  Mutex mutex_;
  std::vector<uintptr_t> blocks_;
};

}  // namespace winnow::gc
