#include "gc/verify/heap_walk.h"

#include <fmt/core.h>

#include <deque>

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

void HeapWalk::run(const StoppedWorld& world, FunctionRef<Object*(const Edge&)> follow) {
  std::deque<Object*> queue;
  const auto visit = [&](const Edge& edge) {
    if (edge.read() == nullptr) return;
    Object* target = follow(edge);
    if (target != nullptr && !has_seen(target) && seen_.set(target->address())) queue.push_back(target);
  };

  world.for_each_thread([&](Thread& thread) {
    update_thread_roots(host_, thread, [&](Object* object) {
      visit({.plain = object, .root_name = "a thread's frame, handle or lock"});
      return object;
    });
  });
  for (RootStorage* set : all_root_sets()) {
    set->for_each_chunk([&](RootChunk& chunk) {
      for (RootCell& cell : chunk.cells) visit({.cell = &cell, .root_name = cell_name(set->kind())});
    });
  }
  for (Object* reference : pending_references().roots()) visit({.plain = reference, .root_name = "the pending queue"});

  const uint32_t referent = host_.reference_layout().referent;
  for (; !queue.empty(); queue.pop_front()) {
    Object* object = queue.front();
    for_each_slot(object, object->shape(), referent, [&](Slot* slot) { visit({.holder = object, .slot = slot}); });
  }
}

}  // namespace winnow::gc
