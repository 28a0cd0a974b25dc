#include "gc/kit/slot_set.h"

namespace winnow::gc {

void SlotSet::add_line(uintptr_t address) {
  lines_[address].store(true, kSeqCst);
  if (listed_[address].load(kSeqCst) || listed_[address].exchange(true, kSeqCst)) return;
  const Locked locked(mutex_);
  blocks_.push_back(block_of(address));
}

std::vector<uintptr_t> SlotSet::take_blocks() {
  const Locked locked(mutex_);
  for (const uintptr_t block : blocks_) listed_[block].store(false, kSeqCst);
  return std::exchange(blocks_, {});
}

void SlotSet::clear() {
  for (const uintptr_t block : take_blocks()) {
    for (uintptr_t line = block; line < block + kBlockSize; line += kBytesPerLine) {
      if (lines_[line].load(kRelaxed)) bits_.clear({line, line + kBytesPerLine});
    }
    lines_.clear(block_at(block));
  }
}

}  // namespace winnow::gc
