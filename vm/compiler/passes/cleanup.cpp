#include <algorithm>
#include <utility>

#include "vm/compiler/passes/passes.h"

namespace winnow::vm::jit {
namespace {

// The one value other than itself that a phi merges, or null.
Node* only_input(Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = resolved(input);
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

void remove_redundant_phis(Graph& graph) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block* block : graph.blocks) {
      changed |=
          std::erase_if(block->phis, [](Node* phi) { return (phi->replacement = only_input(phi)) != nullptr; }) != 0;
    }
  }
}

// A phi that is met again is assumed to hold, which proves it by induction.
bool is_never_negative(Node* node, std::vector<const Node*>& assumed) {
  constexpr size_t kMostPhis = 8;
  if (node->is_constant()) return node->value >= 0;
  if (node->is_array_length || (node->opcode == Opcode::kLoad && node->memory == BasicType::kChar)) return true;
  if (node->opcode == Opcode::kBinary) {
    if (node->arithmetic == Op::kAnd) return node->inputs[1]->is_constant() && node->inputs[1]->value >= 0;
    return node->cannot_overflow && is_never_negative(node->inputs[0], assumed);
  }
  if (node->opcode != Opcode::kPhi || assumed.size() > kMostPhis) return false;
  if (std::ranges::contains(assumed, node)) return true;
  assumed.push_back(node);
  return std::ranges::all_of(node->inputs, [&](Node* input) { return is_never_negative(input, assumed); });
}

}  // namespace

void remove_dead_nodes(Graph& graph) {
  remove_redundant_phis(graph);
  std::vector<Node*> pending;
  for (Block* block : graph.blocks) {
    for (Node* phi : block->phis) phi->use_count = 0;
    for (Node* node : block->nodes) {
      node->use_count = 0;
      if (node->has_effect()) pending.push_back(node);
    }
  }
  const uint32_t pass = ++graph.passes;
  const auto count_use = [&](Node*& used) {
    used = resolved(used);
    if (used->use_count++ == 0 && !used->has_effect()) pending.push_back(used);
  };
  while (!pending.empty()) {
    Node* node = pending.back();
    pending.pop_back();
    node->for_each_input(count_use);
    // A state that many nodes share counts as one use.
    for (FrameState* frame = node->state; frame != nullptr && frame->visited_in != pass; frame = frame->caller) {
      frame->visited_in = pass;
      for (FrameState::Binding& binding : frame->bindings) count_use(binding.value);
    }
  }
  const auto is_dead = [](const Node* node) { return node->use_count == 0 && !node->has_effect(); };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

void remove_bounds_checks(Graph& graph) {
  for (Block* block : graph.blocks) {
    std::erase_if(block->nodes, [](const Node* node) {
      std::vector<const Node*> assumed;
      return node->only_checks_sign && is_never_negative(node->inputs[0], assumed);
    });
  }
}

void remove_leaf_stack_check(Graph& graph) {
  for (const Block* block : graph.blocks) {
    if (std::ranges::contains(block->nodes, Opcode::kCall, &Node::opcode)) return;
  }
  std::erase_if(graph.blocks.front()->nodes, [](const Node* node) { return node->opcode == Opcode::kStackCheck; });
}

void fold_null_checks(Graph& graph) {
  constexpr int64_t kUnmappedBytes = 4096;
  for (Block* block : graph.blocks) {
    Node** check = nullptr;
    for (Node*& node : block->nodes) {
      const bool is_access = node->opcode == Opcode::kLoad || node->opcode == Opcode::kStore;
      if (is_access && check != nullptr && node->inputs[0] == (*check)->inputs[0] && node->inputs[1] == nullptr &&
          node->value >= 0 && node->value < kUnmappedBytes) {
        node->state = std::exchange(*check, nullptr)->state;
      }
      if (is_access || node->has_effect()) check = nullptr;
      if (node->opcode == Opcode::kGuard && node->condition == Condition::kNotEqual &&
          node->inputs[0]->type == BasicType::kReference && node->inputs[1]->is_constant()) {
        check = &node;
      }
    }
    std::erase(block->nodes, nullptr);
  }
}

}  // namespace winnow::vm::jit
