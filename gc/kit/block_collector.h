// The parts that every collector over Blocks has.
#pragma once

#include "gc/kit/compaction.h"
#include "gc/kit/evacuation.h"
#include "gc/kit/heap_sizer.h"

namespace winnow::gc {

class BlockCollector : public Collector {
 public:
  Span acquire(size_t least, size_t most) override {
    // Not in the first pause, and not in a program that is too short to need one.
    if (nursery_.used() > nursery_.budget() / 2) pool_.start();
    return nursery_.acquire(least, most);
  }
  size_t max_bytes() const override { return environment_.settings.max_heap; }

  bool try_pin(Object* object) override {
    blocks_.pin(object);
    return true;
  }
  void unpin(Object* object) override { blocks_.unpin(object); }
  bool is_allocated(uintptr_t address) const override { return blocks_.kinds()[address] != BlockKind::kFree; }

 protected:
  BlockCollector(const Environment& environment, BlockKind new_blocks)
      : environment_(environment),
        pool_(environment.settings.parallel_threads),
        blocks_(environment),
        kept_(environment.heap),
        nursery_(blocks_, new_blocks),
        sizer_(environment.settings, blocks_),
        free_after_collection_(environment.settings.max_heap) {}

  TraceRules rules(RootScope roots, Effort effort) const {
    return trace_rules(environment_.settings, roots, effort, free_after_collection_);
  }

  // Marks the whole heap in `map`, which is clear, compacts it, and sizes it to hold `wanted` bytes more.
  Compacted mark_and_compact(Pause& pause, Effort effort, size_t wanted, const LiveMap& map);

  // Lets mutators allocate `budget` bytes, unless it is time for an allocation to fail.
  void open_nursery(size_t budget, Effort effort) {
    free_after_collection_ = max_bytes() - std::min(max_bytes(), blocks_.used());
    nursery_.set_budget(sizer_.is_thrashing() ? 0 : budget);
    if (effort == Effort::kLastDitch) sizer_.forgive();
  }

  const Environment& environment_;
  WorkerPool pool_;
  Blocks blocks_;
  KeptObjects kept_;
  Nursery nursery_;
  HeapSizer sizer_;

 private:
  size_t free_after_collection_;
};

}  // namespace winnow::gc
