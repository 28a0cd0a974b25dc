// Blocks that are divided into lines. Mutators bump through the runs of unmarked lines, the *holes*, of partly free
// blocks before they take free blocks.
#pragma once

#include <vector>

#include "gc/kit/live_map.h"
#include "gc/kit/worker_pool.h"
#include "memory/fast_path.h"

namespace winnow::gc {

constexpr unsigned kLineShift = 8;
constexpr size_t kLineSize = size_t{1} << kLineShift;

// A LiveMap has a bit for every word of a live object, so 32 of its bits are an exact line mark. The tracer marks no
// lines, and the allocator need not skip the line after a small object.
struct LineMarks {
  LineMarks(const LiveMap& map, Span heap)
      : table(reinterpret_cast<uintptr_t>(&map.word(heap.start)) - (heap.start >> kLineShift << 2)) {}

  template <class Ops, class Word>
  Word of(Ops& ops, Word address) const {
    return ops.load32((address >> kLineShift << 2) + table);
  }
  bool is_marked(uintptr_t address) const {
    DirectOps ops(nullptr);
    return of(ops, address) != 0;
  }

  uintptr_t table;
};

class LineSpace {
 public:
  LineSpace(Blocks& blocks, const LiveMap& map)
      : lines(map, blocks.heap()), blocks_(blocks), map_(map), census_(blocks.heap()) {}

  // As Collector::acquire.
  Span acquire(Thread& thread, size_t least, size_t most);
  // The bytes in marked lines, and those acquired since.
  size_t used() const { return used_.load(kRelaxed); }
  // Gives up the lines that the thread has claimed.
  static void retire(Thread& thread);

  // The rest need a stopped world.

  // The free blocks that were taken for small objects since the last sweep.
  const std::vector<uintptr_t>& fresh_blocks() const { return fresh_; }
  // Those, and every other block that may hold a new object.
  std::vector<uintptr_t> blocks_in_allocation() const;
  // The most fragmented blocks, as of the last sweep, whose live objects together fit in `room`.
  std::vector<uintptr_t> defragmentation_candidates(size_t room) const;

  // Frees those of the blocks that have no mark, and finds the holes in the others. Each block that is in use and not
  // among them is still full.
  void sweep(WorkerPool& pool, const std::vector<uintptr_t>& blocks);
  size_t live_bytes() const { return live_bytes_; }
  // Mutators may take this many bytes of free blocks.
  void set_budget(size_t bytes) { budget_ = bytes; }

  const LineMarks lines;

 private:
  struct Census {
    uint32_t live_bytes;
    uint16_t free_lines;
    uint16_t holes;
  };

  Census take_census(uintptr_t block) const;
  // Moves `claimed` on to its next hole, and returns that, cut to `most`.
  Span next_hole(Span& claimed, size_t most) const;
  Span acquire_hole(Span& claimed, size_t least, size_t most);
  Span claim_recyclable_lines(size_t bytes);
  Span acquire_fresh(size_t least, size_t most);

  Blocks& blocks_;
  const LiveMap& map_;
  SideTable<Census, kBlockShift> census_;
  size_t live_bytes_ = 0;
  Atomic<size_t> used_;

  Mutex mutex_;
  std::vector<uintptr_t> recyclable_;  // in address order
  size_t next_recyclable_ = 0;
  Span unclaimed_;  // of a recyclable block
  std::vector<uintptr_t> fresh_;
  std::vector<uintptr_t> large_;
  Span fresh_rest_;
  size_t budget_ = 0;
};

}  // namespace winnow::gc
