// A trace that marks objects where they are, but copies those in candidate blocks for as long as it has room.
//
// Workers claim an object in a candidate block as an Evacuation's do, by one compare-and-swap that either forwards it
// or sets kKeptBit. Only the winner marks it, at its new address. An object that is already marked is not traced.
#pragma once

#include "gc/kit/evacuation.h"

namespace winnow::gc {

class OpportunisticTrace final : public Trace {
 public:
  // No object that starts in a candidate is marked. Copies take up to `room` bytes of free blocks.
  OpportunisticTrace(const Environment& environment, WorkerPool& pool, TraceRules rules, Blocks& blocks,
                     const LiveMap& map, std::vector<uintptr_t> candidates, size_t room);

  // Call it after `trace_weak`. Returns the blocks that hold the copies.
  std::vector<uintptr_t> finish(WorkerPool& pool);

 private:
  class Worker;

  bool may_die(const Object* object) const override { return !map_.test(object->address()); }
  Object* survivor(Object* object) const override;

  Blocks& blocks_;
  const LiveMap& map_;
  std::vector<uintptr_t> candidates_;
  BumpSpace copies_;  // its blocks are kYoung until the end, so that no worker visits a copy
};

}  // namespace winnow::gc
