#include "gc/kit/marking.h"

#include "gc/kit/marking_visitor.h"

namespace winnow::gc {

template <MarkingScope kScope>
class Marking::Worker final : public TraceWorker {
 public:
  explicit Worker(Marking& marking) : TraceWorker(marking), marking_(marking) {}

  Object* trace_root(Object* object) override {
    if (marking_.may_die(object)) stack.push(object->address());
    return object;
  }
  void trace_slot(Slot* slot) override {
    stack.make_room();
    stack.top = push_slot(visitor(), stack.top, slot, slot);
  }
  void update_weak_slot(Slot* /*slot*/, Object* /*survivor*/) override {}
  size_t drain(size_t steps) override { return TracingLoop(*this, visitor(), marking_.unloads_classes()).run(steps); }

 private:
  MarkingVisitor<kScope> visitor() const { return {marking_.map_, marking_.kinds_, alone}; }

  Marking& marking_;
};

Marking::Marking(const Environment& environment, WorkerPool& pool, TraceRules rules, const Blocks& blocks,
                 const LiveMap& map, MarkingScope scope)
    : Trace(environment, pool, rules), kinds_(blocks.kinds()), map_(map), scope_(scope) {
  for (unsigned index = 0; index < pool.size(); ++index) {
    if (scope == MarkingScope::kWholeHeap) {
      workers_.push_back(std::make_unique<Worker<MarkingScope::kWholeHeap>>(*this));
    } else {
      workers_.push_back(std::make_unique<Worker<MarkingScope::kOldOnly>>(*this));
    }
  }
}

}  // namespace winnow::gc
