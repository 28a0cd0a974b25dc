#include "gc/collectors/immix/line_space.h"

#include <algorithm>

namespace winnow::gc {
namespace {

constexpr size_t kLinesPerBlock = kBlockSize / kLineSize;
// A thread claims this many buffers' worth of lines at once, and finds their holes without a lock.
constexpr size_t kBuffersPerClaim = 4;
// A medium object that overflows takes no more than this, so that the small ones after it go back to the holes.
constexpr size_t kOverflowBufferSize = 4 * kKiB;

Span& claimed_lines(Thread& thread) { return reinterpret_cast<Span&>(thread.collector_words[kFirstFreeThreadWord]); }

}  // namespace

void LineSpace::retire(Thread& thread) { claimed_lines(thread) = {}; }

Span LineSpace::acquire(Thread& thread, size_t least, size_t most) {
  Span& claimed = claimed_lines(thread);
  Span span;
  // Overflow allocation: rather than skip holes for a medium object, put it in a free block.
  if (least > kLineSize && next_hole(claimed, least).size() < least) {
    span = acquire_fresh(least, std::clamp(kOverflowBufferSize, least, most));
  }
  if (span.empty() && least <= kLargestSmallObject) span = acquire_hole(claimed, least, most);
  if (span.empty()) span = acquire_fresh(least, most);
  used_.fetch_add(span.size(), kRelaxed);
  return span;
}

Span LineSpace::next_hole(Span& claimed, size_t most) const {
  while (!claimed.empty() && lines.is_marked(claimed.start)) claimed.start += kLineSize;
  const uintptr_t limit = std::min(claimed.end, claimed.start + most);
  uintptr_t end = claimed.start;
  while (end < limit && !lines.is_marked(end)) end = align_down(end, kLineSize) + kLineSize;
  return {claimed.start, std::min(end, limit)};
}

Span LineSpace::acquire_hole(Span& claimed, size_t least, size_t most) {
  for (;;) {
    if (claimed.empty()) claimed = claim_recyclable_lines(align_up(kBuffersPerClaim * most, kLineSize));
    if (claimed.empty()) return {};
    const Span hole = next_hole(claimed, most);
    claimed.start = hole.end;
    if (hole.size() >= least) return hole;
  }
}

Span LineSpace::claim_recyclable_lines(size_t bytes) {
  const Locked locked(mutex_);
  if (unclaimed_.empty() && next_recyclable_ < recyclable_.size()) {
    unclaimed_ = block_at(recyclable_[next_recyclable_++]);
  }
  return unclaimed_.take(std::min(bytes, unclaimed_.size()));
}

Span LineSpace::acquire_fresh(size_t least, size_t most) {
  const Locked locked(mutex_);
  const bool is_large = least > kLargestSmallObject;
  if (is_large || fresh_rest_.size() < least) {
    Span run = align_up(least, kBlockSize) <= budget_ ? blocks_.allocate(least, BlockKind::kOld) : Span{};
    if (run.empty()) return {};
    budget_ -= run.size();
    for (uintptr_t block = run.start; block < run.end; block += kBlockSize)
      (is_large ? large_ : fresh_).push_back(block);
    if (is_large) return run.take(least);
    fresh_rest_ = run;
  }
  return fresh_rest_.take(std::min(most, fresh_rest_.size()));
}

std::vector<uintptr_t> LineSpace::blocks_in_allocation() const {
  std::vector<uintptr_t> blocks = recyclable_;
  blocks.append_range(fresh_);
  blocks.append_range(large_);
  return blocks;
}

std::vector<uintptr_t> LineSpace::defragmentation_candidates(size_t room) const {
  std::vector<uintptr_t> candidates;
  for (const uintptr_t block : recyclable_) {
    if (census_[block].holes > 1 && census_[block].live_bytes < kBlockSize / 2) candidates.push_back(block);
  }
  // The most holes go for each byte that is copied.
  std::ranges::sort(candidates, {},
                    [this](uintptr_t block) { return census_[block].live_bytes / census_[block].holes; });
  size_t count = 0;
  for (size_t live = 0; count < candidates.size() && (live += census_[candidates[count]].live_bytes) <= room;) ++count;
  candidates.resize(count);
  return candidates;
}

LineSpace::Census LineSpace::take_census(uintptr_t block) const {
  Census census{static_cast<uint32_t>(map_.live_bytes(block)), 0, 0};
  if (census.live_bytes == 0 || census.live_bytes == kBlockSize) return census;
  bool was_free = false;
  for (uintptr_t line = block; line < block + kBlockSize; line += kLineSize) {
    const bool is_free = !lines.is_marked(line);
    census.free_lines += is_free ? 1 : 0;
    census.holes += is_free && !was_free ? 1 : 0;
    was_free = is_free;
  }
  return census;
}

void LineSpace::sweep(WorkerPool& pool, const std::vector<uintptr_t>& blocks) {
  pool.for_each(blocks.size(), 256, [&](size_t index) { census_[blocks[index]] = take_census(blocks[index]); });
  for (const uintptr_t block : blocks) {
    if (census_[block].live_bytes == 0) blocks_.release(block_at(block));
  }
  recyclable_.clear();
  live_bytes_ = 0;
  size_t marked_lines = 0;
  for (const uintptr_t block : blocks_.old_blocks()) {
    live_bytes_ += census_[block].live_bytes;
    marked_lines += kLinesPerBlock - census_[block].free_lines;
    if (census_[block].free_lines != 0) recyclable_.push_back(block);
  }
  used_.store(marked_lines * kLineSize, kRelaxed);
  next_recyclable_ = 0;
  unclaimed_ = fresh_rest_ = {};
  fresh_.clear();
  large_.clear();
}

}  // namespace winnow::gc
