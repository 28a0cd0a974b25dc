// What a TracingLoop does to an object that is marked where it is.
#pragma once

#include "gc/kit/marking.h"
#include "gc/kit/tracing_loop.h"

namespace winnow::gc {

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

}  // namespace winnow::gc
