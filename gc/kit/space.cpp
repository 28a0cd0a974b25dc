#include "gc/kit/space.h"

#include <algorithm>

namespace winnow::gc {
namespace {

// Less than this is not worth remembering.
constexpr size_t kSmallestOpenSpan = 512;

}  // namespace

Span BumpSpace::acquire(size_t least, size_t most, unsigned /*worker*/) {
  const Locked locked(mutex_);
  size_t available = available_.load(kRelaxed);
  if (open_.empty() || open_.back().size() < least) {
    if (budget_ < kBlockSize) return {};
    const Span block = blocks_.allocate(kBlockSize, kind_);
    if (block.empty()) return {};
    budget_ -= kBlockSize;
    if (listed_) taken_.push_back(block.start);
    open_.push_back(block);
    available += kBlockSize;
  }
  const Span buffer = open_.back().take(std::min(most, open_.back().size()));
  available -= buffer.size();
  if (open_.back().size() < kSmallestOpenSpan) {
    available -= open_.back().size();
    open_.pop_back();
  }
  available_.store(available, kRelaxed);
  return buffer;
}

void BumpSpace::give_back(Span unused, unsigned /*worker*/) {
  if (unused.size() < kSmallestOpenSpan) return;
  const Locked locked(mutex_);
  open_.push_back(unused);
  available_.fetch_add(unused.size(), kRelaxed);
}

void BumpSpace::reset() {
  open_.clear();
  available_.store(0, kRelaxed);
}

}  // namespace winnow::gc
