// A space in which objects never move: segregated free lists, refilled by sweeping.
#pragma once

#include <array>
#include <vector>

#include "gc/kit/live_map.h"
#include "gc/kit/space.h"

namespace winnow::gc {

// Each size class has a shared stack of lists, and one list for each worker, so the lock is taken once for a whole
// list of chunks. A chunk lies within one block.
class FreeListSpace final : public Space {
 public:
  FreeListSpace(Blocks& blocks, unsigned workers) : blocks_(blocks), caches_(workers) {}

  // A request for one object gets the best fit. A request for a buffer gets the largest chunk, so that what is
  // promoted together stays together. A new block is the last resort.
  Span acquire(size_t least, size_t most, unsigned worker) override;
  void give_back(Span unused, unsigned worker) override;
  void reset() override;
  size_t available() const override { return available_.load(kRelaxed); }

  // Frees what is unmarked in a block that is on no list, and clears its marks. Threads may sweep at once.
  void sweep(uintptr_t block, const LiveMap& map);

  // These need a stopped world.
  void share_workers_lists();
  void set_kind_of_new_blocks(BlockKind kind) { kind_ = kind; }

 private:
  static constexpr unsigned kClasses = 64;

  struct Chunk {
    Chunk* next;
    size_t size;
  };
  struct List {
    Chunk* first = nullptr;
    size_t bytes = 0;
  };
  struct alignas(kCacheLineSize) Lists {
    void push(Span chunk);
    Span pop(unsigned size_class);

    uint64_t filled = 0;  // a bit for each class
    std::array<List, kClasses> by_class{};
  };

  // Moves a shared list of one of these classes to the worker, if there is one.
  void refill(Lists& cache, uint64_t classes, bool largest);
  void share(Lists& lists);

  Blocks& blocks_;
  BlockKind kind_ = BlockKind::kOld;
  std::vector<Lists> caches_;

  Mutex mutex_;
  uint64_t filled_ = 0;
  std::array<std::vector<List>, kClasses> shared_;
  Atomic<size_t> available_;  // in the shared lists
};

}  // namespace winnow::gc
