// Counts the marks in each old block, and chooses the blocks to evacuate. It runs before the flip, so that the pause
// has nothing to do for each block. Its counts may therefore miss the last few marks.
#pragma once

#include <vector>

#include "gc/kit/live_map.h"

namespace winnow::gc {

class Census {
 public:
  Census(Blocks& blocks, const LiveMap& map) : blocks_(blocks), map_(map) {}

  struct Choice {
    std::vector<uintptr_t> blocks;
    size_t live_bytes = 0;
  };

  void clear() {
    sparse_.clear();
    empty_.clear();
    live_bytes_ = sparse_bytes_ = 0;
  }

  void count(uintptr_t block) {
    const size_t live = map_.live_bytes(block);
    live_bytes_ += live;
    if (live == 0) {
      empty_.push_back(block);
    } else if (live <= kMostLiveBytes && can_empty(block)) {
      sparse_.emplace_back(live, block);
      sparse_bytes_ += live;
    }
  }

  size_t live_bytes() const { return live_bytes_; }
  // What emptying all sparse blocks would copy.
  size_t wanted_room() const { return sparse_bytes_; }
  size_t empty_bytes() const { return empty_.size() * kBlockSize; }

  // The sparsest blocks whose objects fit in `room`, if that would gain more than `least_gain`.
  Choice choose(size_t room, size_t least_gain) {
    std::ranges::sort(sparse_);
    Choice choice;
    for (const auto& [bytes, block] : sparse_) {
      if (choice.live_bytes + bytes > room) break;
      choice.live_bytes += bytes;
      choice.blocks.push_back(block);
    }
    return choice.blocks.size() * kBlockSize - choice.live_bytes > least_gain ? choice : Choice{};
  }

  // The marks are final. Frees the blocks that are still empty, and drops them from `old_blocks`.
  void free_empty_blocks(std::vector<uintptr_t>& old_blocks) {
    std::erase_if(empty_, [this](uintptr_t block) { return map_.next_set(block_at(block)) != block + kBlockSize; });
    std::ranges::sort(empty_);
    for (const uintptr_t block : empty_) blocks_.release(block_at(block));
    std::erase_if(old_blocks, [this](uintptr_t block) { return std::ranges::binary_search(empty_, block); });
  }

 private:
  // A block is worth evacuating if no more than this is alive.
  static constexpr size_t kMostLiveBytes = kBlockSize / 4 * 3;

  // A large object never moves.
  bool can_empty(uintptr_t block) const {
    if (blocks_.is_pinned(block)) return false;
    if (!map_.overhang(block).empty()) return map_.overhang(block).size() <= kLargestSmallObject;
    const Object* first = Object::at(block);
    return !map_.test(block) || first->size(shape_of(first->header())) <= kLargestSmallObject;
  }

  Blocks& blocks_;
  const LiveMap& map_;
  std::vector<std::pair<size_t, uintptr_t>> sparse_;  // live bytes, and block
  std::vector<uintptr_t> empty_;
  size_t live_bytes_ = 0;
  size_t sparse_bytes_ = 0;
};

}  // namespace winnow::gc
