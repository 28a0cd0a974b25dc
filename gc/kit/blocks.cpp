#include "gc/kit/blocks.h"

#include <algorithm>

#include "support/check.h"
#include "support/counter.h"

namespace winnow::gc {
namespace {

Counter local_blocks{"gc.numa.local_blocks"};
Counter remote_blocks{"gc.numa.remote_blocks"};

// The table starts at address zero, so that null needs no test.
size_t table_size(Span heap) { return (heap.end >> kBlockShift) + 1; }

}  // namespace

Blocks::Blocks(const Environment& environment)
    : heap_(environment.heap),
      pre_touch_(environment.settings.pre_touch),
      pins_(heap_),
      lowest_free_(heap_.start),
      lowest_free_on_(numa_node_count(), heap_.start),
      capacity_end_(heap_.start + environment.settings.initial_heap),
      resident_end_(heap_.start + (pre_touch_ ? environment.settings.initial_heap : 0)),
      high_water_(heap_.start) {
  // In the low space, its address fits in an instruction.
  if (heap_base == 0) kinds_.table = low_address(allocate_low(table_size(heap_)));
  if (kinds_.table == 0) {
    kinds_.table = high_table_.emplace(table_size(heap_)).span().start;
  }
}

Blocks::~Blocks() {
  if (!high_table_) free_low(reinterpret_cast<void*>(kinds_.table), table_size(heap_));
}

void Blocks::set_kind(Span blocks, BlockKind kind) {
  for (uintptr_t block = blocks.start; block < blocks.end; block += kBlockSize) {
    kinds_.entry(block).store(static_cast<uint8_t>(kind), kRelaxed);
  }
}

Span Blocks::lowest_run(size_t bytes) {
  while (kinds_[lowest_free_] != BlockKind::kFree) lowest_free_ += kBlockSize;
  Span run{lowest_free_, lowest_free_};
  while (run.size() < bytes) {
    if (run.start + bytes > heap_.end) return {};
    const bool is_free = kinds_[run.end] == BlockKind::kFree;
    run.end += kBlockSize;
    if (!is_free) run.start = run.end;
  }
  return run;
}

Span Blocks::lowest_block_on(unsigned node) {
  uintptr_t& block = lowest_free_on_[node];
  while (block < capacity_end_ && (kinds_[block] != BlockKind::kFree || stripes_.node_of(block) != node)) {
    block += kBlockSize;
  }
  (block < capacity_end_ ? local_blocks : remote_blocks).add();
  return block < capacity_end_ ? block_at(block) : lowest_run(kBlockSize);
}

void Blocks::note_free(uintptr_t block) {
  lowest_free_ = std::min(lowest_free_, block);
  for (uintptr_t& lowest : lowest_free_on_) lowest = std::min(lowest, block);
}

Span Blocks::allocate(size_t bytes, BlockKind kind) {
  bytes = align_up(bytes, kBlockSize);
  const Locked locked(mutex_);
  if (bytes > heap_.size() - used()) return {};
  const bool has_choice = bytes == kBlockSize && lowest_free_on_.size() > 1;
  const Span run = has_choice ? lowest_block_on(current_numa_node()) : lowest_run(bytes);
  if (run.empty()) return {};
  set_kind(run, kind);
  used_.store(used() + bytes, kRelaxed);
  high_water_.store(std::max(extent().end, run.end), kRelaxed);
  resident_end_ = std::max(resident_end_, run.end);
  return run;
}

void Blocks::release(Span blocks) {
  const Locked locked(mutex_);
  set_kind(blocks, BlockKind::kFree);
  used_.store(used() - blocks.size(), kRelaxed);
  note_free(blocks.start);
}

void Blocks::reset(const std::vector<Span>& occupied) {
  const Locked locked(mutex_);
  set_kind(extent(), BlockKind::kFree);
  size_t used = 0;
  for (const Span span : occupied) {
    for (uintptr_t block = block_of(span.start); block < span.end; block += kBlockSize) {
      if (kinds_[block] == BlockKind::kFree) used += kBlockSize;
      set_kind(block_at(block), BlockKind::kOld);
    }
  }
  used_.store(used, kRelaxed);
  note_free(heap_.start);
}

void Blocks::resize(size_t bytes) {
  const Locked locked(mutex_);
  capacity_end_ = heap_.start + bytes;
  if (pre_touch_ && resident_end_ < heap_.start + bytes) {
    touch_pages({resident_end_, heap_.start + bytes});
    resident_end_ = heap_.start + bytes;
  }
  // The lowest free blocks are the next to be used, so they are the ones to keep.
  uintptr_t block = heap_.start;
  for (size_t kept = used(); kept < bytes && block < resident_end_; block += kBlockSize) {
    if (kinds_[block] == BlockKind::kFree) kept += kBlockSize;
  }
  while (block < resident_end_) {
    Span run{block, block};
    while (run.end < resident_end_ && kinds_[run.end] == BlockKind::kFree) run.end += kBlockSize;
    if (!run.empty()) discard_pages(run);
    if (run.end == resident_end_) resident_end_ = run.start;
    block = run.end + kBlockSize;
  }
}

std::vector<uintptr_t> Blocks::old_blocks() const {
  std::vector<uintptr_t> found;
  for (uintptr_t block = heap_.start; block < extent().end; block += kBlockSize) {
    if (kinds_[block] == BlockKind::kOld || kinds_[block] == BlockKind::kWatched) found.push_back(block);
  }
  return found;
}

}  // namespace winnow::gc
