#include "gc/kit/nursery.h"

#include <algorithm>

namespace winnow::gc {

size_t Nursery::reserve(size_t least, size_t most) {
  for (size_t used = used_.load(kRelaxed);;) {
    const size_t bytes = std::min(most, align_down(budget() - std::min(budget(), used), kObjectAlignment));
    if (bytes < least) return 0;
    if (used_.compare_exchange(used, used + bytes, kRelaxed)) return bytes;
  }
}

Span Nursery::acquire(size_t least, size_t most) {
  const bool is_large = least > kLargestSmallObject;
  const size_t reserved = reserve(footprint(least), is_large ? footprint(least) : most);
  if (reserved == 0) return {};
  Span span = is_large ? blocks_.allocate(least, kind_) : small_.acquire(least, reserved, 0);
  if (span.size() != reserved) used_.fetch_sub(reserved - span.size(), kRelaxed);
  if (!is_large || span.empty()) return span;
  const Locked locked(mutex_);
  large_.push_back({.blocks = span});
  return span.take(least);
}

void Nursery::take(std::vector<uintptr_t>& small_blocks, std::vector<LargeObject>& large_objects) {
  const std::vector<uintptr_t> taken = small_.take_blocks();
  small_blocks.append_range(taken);
  large_objects.append_range(large_);
  small_.reset();
  large_.clear();
  used_.store(0, kRelaxed);
}

}  // namespace winnow::gc
