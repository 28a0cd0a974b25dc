#include "gc/verify/heap_walk.h"

#include <fmt/core.h>

#include <deque>
#include <unordered_set>

#include "gc/kit/pending_references.h"
#include "gc/kit/root_storage.h"
#include "gc/kit/slots.h"
#include "gc/kit/thread_roots.h"

namespace winnow::gc {
namespace {

const char* cell_name(RootSet::Kind kind) {
  switch (kind) {
    case RootSet::Kind::kStrong: return "a strong root cell";
    case RootSet::Kind::kWeak: return "a weak root cell";
    default: return "a class loader's root cell";
  }
}

}  // namespace

Object* Edge::read() const { return slot != nullptr ? read_slot(slot) : cell != nullptr ? read_cell(*cell) : plain; }

std::string describe(const Edge& edge, const Host& host) {
  if (edge.slot == nullptr) return edge.root_name;
  const Shape& shape = edge.holder->shape();
  const auto offset = edge.address() - edge.holder->address();
  if (shape.kind == ShapeKind::kReferenceArray) {
    return fmt::format("{}[{}]", host.shape_name(shape), (offset - shape.base_size) / sizeof(Slot));
  }
  return fmt::format("{}.{}", host.shape_name(shape), host.field_name(*edge.holder, offset));
}

void HeapWalk::run(const StoppedWorld& world, FunctionRef<Object*(const Edge&)> follow,
                   FunctionRef<void(const Edge&)> note_null) {
  bool stable = true;
  std::deque<Object*> queue;
  const auto visit = [&](Edge edge) {
    edge.is_stable = stable;
    if (edge.read() == nullptr) return stable && edge.slot != nullptr ? note_null(edge) : void();
    Object* target = follow(edge);
    if (target != nullptr && !has_seen(target) && seen_.set(target->address())) queue.push_back(target);
  };

  std::unordered_set<const RootStorage*> visited_sets;
  const auto visit_set = [&](const RootStorage* set) {
    if (!visited_sets.insert(set).second) return;
    set->for_each_chunk([&](RootChunk& chunk) {
      for (RootCell& cell : chunk.cells) visit({.cell = &cell, .root_name = cell_name(set->kind())});
    });
  };

  // A collection may clear a referent, and set `next`.
  const ReferenceLayout layout = host_.reference_layout();
  std::vector<Edge> postponed;
  const auto drain = [&] {
    for (; !queue.empty(); queue.pop_front()) {
      Object* object = queue.front();
      const Shape& shape = object->shape();
      if (void* owner = shape.owner) visit_set(static_cast<const RootStorage*>(owner));
      const bool has_unstable_slots = stable && shape.kind == ShapeKind::kReference;
      for_each_slot(object, shape, layout.referent, [&](Slot* slot) {
        const Edge edge{.holder = object, .slot = slot};
        const bool wait =
            has_unstable_slots && (slot == object->slot(layout.referent) || slot == object->slot(layout.next));
        wait ? postponed.push_back(edge) : visit(edge);
      });
    }
  };

  world.for_each_thread([&](Thread& thread) {
    update_thread_roots(host_, thread, [&](Object* object) {
      visit({.plain = object, .root_name = "a thread's frame, handle or lock"});
      return object;
    });
  });
  const std::vector<RootStorage*> sets = all_root_sets();
  for (const RootStorage* set : sets) {
    if (set->kind() == RootSet::Kind::kStrong) visit_set(set);
  }
  drain();

  stable = false;
  for (const Edge& edge : postponed) visit(edge);
  for (const RootStorage* set : sets) visit_set(set);
  for (Object* reference : pending_references().roots()) visit({.plain = reference, .root_name = "the pending queue"});
  drain();
}

}  // namespace winnow::gc
