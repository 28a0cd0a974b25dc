#include "gc/kit/nursery.h"

#include <algorithm>

namespace winnow::gc {

Span Nursery::acquire(size_t least, size_t most) {
  const Locked locked(mutex_);
  const size_t left = budget() - std::min(budget(), used());
  if (footprint(least) > left) return {};
  if (least <= kLargestSmallObject) {
    const Span buffer = small_.acquire(least, std::min(most, align_down(left, kObjectAlignment)), 0);
    used_.store(used() + buffer.size(), kRelaxed);
    return buffer;
  }
  Span run = blocks_.allocate(least, kind_);
  if (run.empty()) return {};
  large_.push_back({.blocks = run});
  used_.store(used() + run.size(), kRelaxed);
  return run.take(least);
}

void Nursery::take(std::vector<uintptr_t>& small_blocks, std::vector<LargeObject>& large_objects) {
  const std::vector<uintptr_t> taken = small_.take_blocks();
  small_blocks.insert(small_blocks.end(), taken.begin(), taken.end());
  large_objects.insert(large_objects.end(), large_.begin(), large_.end());
  small_.reset();
  large_.clear();
  used_.store(0, kRelaxed);
}

}  // namespace winnow::gc
