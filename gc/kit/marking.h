// A trace that marks objects in a LiveMap and moves none. It writes no header, so mutators may run meanwhile.
//
// Marks need no ordering: a mark only chooses who scans an object, and slots are loaded with acquire.
#pragma once

#include "gc/kit/live_map.h"
#include "gc/kit/trace.h"

namespace winnow::gc {

enum class MarkingScope : uint8_t {
  kWholeHeap,
  kOldOnly,  // young objects count as alive, and are not traced through
};

class Marking final : public Trace {
 public:
  // The map is clear.
  Marking(const Environment& environment, WorkerPool& pool, TraceRules rules, const Blocks& blocks, const LiveMap& map,
          MarkingScope scope);

 private:
  template <MarkingScope kScope>
  class Worker;

  bool may_die(const Object* object) const override {
    return scope_ == MarkingScope::kWholeHeap || kinds_[object] != BlockKind::kYoung;
  }
  Object* survivor(Object* object) const override {
    return !may_die(object) || map_.test(object->address()) ? object : nullptr;
  }

  const BlockKinds kinds_;
  const LiveMap& map_;
  const MarkingScope scope_;
};

}  // namespace winnow::gc
