// Where new objects go. Most are *young*: a cycle takes them for alive, and does not trace them. But a thread whose
// roots are still to be scanned may hide an unmarked object in whatever it allocates, so it allocates old objects.
#pragma once

#include <vector>

#include "gc/collectors/concurrent_copy/stage.h"
#include "gc/kit/nursery.h"

namespace winnow::gc {

// Any thread may call its methods.
class Allocator {
 public:
  // `young` sets the budget.
  Allocator(Blocks& blocks, Nursery& young) : blocks_(blocks), young_(young), old_(blocks, BlockKind::kOld) {
    old_.set_budget(SIZE_MAX);
  }

  Span acquire(const Thread& thread, size_t least, size_t most) {
    const Locked locked(mutex_);
    if (young_.budget() == 0) return {};
    if (is_all_old_ || stage_of(thread) == Stage::kSnooping) return old_.acquire(least, most);
    const Span span = young_.acquire(least, most);
    if (lists_spans_ && !span.empty()) spans_.push_back(span);
    return span;
  }

  // All that has been allocated becomes old, and so is what comes next.
  void make_all_old() {
    std::vector<uintptr_t> small_blocks;
    std::vector<LargeObject> large_objects;
    {
      const Locked locked(mutex_);
      is_all_old_ = true;
      young_.take(small_blocks, large_objects);
    }
    for (const uintptr_t block : small_blocks) blocks_.set_kind(block_at(block), BlockKind::kOld);
    for (const LargeObject& object : large_objects) blocks_.set_kind(object.blocks, BlockKind::kOld);
  }

  // Threads that do not snoop allocate young objects again. If `lists_spans`, their buffers are listed from now on.
  void open_young(bool lists_spans) {
    const Locked locked(mutex_);
    is_all_old_ = false;
    lists_spans_ = lists_spans;
    spans_.clear();
  }

  // No thread snoops any more.
  void close_old() {
    std::vector<uintptr_t> small_blocks;
    std::vector<LargeObject> large_objects;
    const Locked locked(mutex_);
    old_.take(small_blocks, large_objects);
  }

  // Ends the list.
  std::vector<Span> take_spans() {
    const Locked locked(mutex_);
    lists_spans_ = false;
    return std::exchange(spans_, {});
  }

 private:
  Blocks& blocks_;
  Mutex mutex_;  // guards the rest
  Nursery& young_;
  Nursery old_;
  bool is_all_old_ = false;
  bool lists_spans_ = false;
  std::vector<Span> spans_;
};

}  // namespace winnow::gc
