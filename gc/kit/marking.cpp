#include "gc/kit/marking.h"

#include "gc/kit/tracing_loop.h"

namespace winnow::gc {
namespace {

// An entry is an object that may or may not be marked.
template <MarkingScope kScope>
struct MarkingVisitor {
  static Step step(const Slot* /*slot*/, Object* target) { return {reinterpret_cast<uintptr_t>(target), target}; }

  // No young object goes on the stack, since it may move before a concurrent trace comes back to it.
  [[gnu::always_inline]] bool wants(const Slot* /*slot*/, const Object* target) const {
    if constexpr (kScope == MarkingScope::kWholeHeap) return target != Slot::decode_not_null(0);
    const BlockKind kind = kinds[target];
    return kind != BlockKind::kFree && kind != BlockKind::kYoung;
  }

  static Object* target(uintptr_t entry) { return Object::at(entry); }

  [[gnu::always_inline]] void prefetch(const Object* object) const {
    prefetch_object(object->address());
    __builtin_prefetch(&map.word(object->address()), 1);
  }

  [[gnu::always_inline]] Claimed visit(Step step) const {
    if (map.test(step.entry)) return {};
    const Shape& shape = shape_of(step.target->header());
    return map.mark(step.entry, step.target->size(shape), alone) ? Claimed{step.target, &shape} : Claimed{};
  }

  const LiveMap& map;
  BlockKinds kinds;
  bool alone;
};

}  // namespace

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
