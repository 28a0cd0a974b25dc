#include "vm/compiler/builder/dependencies.h"

#include <algorithm>

namespace winnow::vm::jit {

void Dependencies::add(const Class& type) {
  if (type.loader->is_permanent() || std::ranges::contains(mortals_, type.loader, &Mortal::loader)) return;
  mortals_.push_back({type.loader, thread_.handle(mirror_of(thread_, type))});
}

void Dependencies::add_from_profile(const Class& type) {
  add(type);
  if (owner_->is_permanent() && !type.loader->is_permanent()) owner_ = type.loader;
}

gc::RootCell* Dependencies::add_root(Object* object) { return cells_.emplace_back(owner_->add_root(thread_, object)); }

void Dependencies::make_roots(Graph& graph) {
  for (const Mortal& mortal : mortals_) {
    if (mortal.loader != owner_) add_root(mortal.mirror.get());
  }
  const auto give_cell = [&](Node* used) {
    if (used->opcode == Opcode::kObject && used->value == 0) used->value = low_address(add_root(used->object.get()));
  };
  for (const Block* block : graph.blocks) {
    for (Node* phi : block->phis) phi->for_each_input(give_cell);
    for (Node* node : block->nodes) node->for_each_use(give_cell);
  }
}

void Dependencies::release_roots() {
  for (gc::RootCell* cell : cells_) owner_->roots().release(cell);
}

}  // namespace winnow::vm::jit
