#include <algorithm>
#include <optional>

#include "vm/compiler/ir/graph_writer.h"
#include "vm/compiler/passes/passes.h"

namespace winnow::vm::jit {
namespace {

// Puts an empty block on the edge to one arm of a branch, so that the arm can take more predecessors.
Block* open_arm(Graph& graph, Block* branching, size_t arm) {
  Block* target = branching->successors[arm];
  Block* edge = graph.new_block();
  edge->order = branching->order;
  edge->predecessors = {branching};
  branching->successors[arm] = edge;
  target->predecessors.clear();
  GraphWriter::jump(graph, edge, target);
  return target;
}

bool only_branches_on_phi(const Block* block) {
  const Node* branch = block->terminator();
  if (block->nodes.size() != 1 || branch->opcode != Opcode::kBranch || block->phis.size() != 1) return false;
  const auto is_later = [&](const Block* predecessor) { return predecessor->order >= block->order; };
  return branch->inputs[0] == block->phis[0] && block->phis[0]->use_count == 1 && branch->inputs[1]->is_constant() &&
         std::ranges::none_of(block->predecessors, is_later);
}

bool only_jumps(const Block* block) {
  return block->nodes.size() == 1 && block->terminator()->opcode == Opcode::kJump && !block->is_cold;
}

}  // namespace

void thread_jumps(Graph& graph) {
  GraphWriter folder(graph, false);
  for (Block* block : std::vector(graph.blocks)) {
    if (!only_branches_on_phi(block)) continue;
    const Node* branch = block->terminator();
    Block* arms[2] = {};
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      const std::optional<bool> outcome =
          folder.decide({branch->condition, block->phis[0]->inputs[i], branch->inputs[1]});
      if (!outcome) continue;
      const size_t arm = *outcome ? 0 : 1;
      if (arms[arm] == nullptr) arms[arm] = open_arm(graph, block, arm);
      Block* from = block->predecessors[i];
      block->remove_predecessor(i);
      from->successors.clear();
      Graph::connect(from, arms[arm]);
    }
  }
  graph.put_in_order();
}

void make_selects(Graph& graph) {
  for (Block* block : graph.blocks) {
    Node* branch = block->terminator();
    if (branch->opcode != Opcode::kBranch || !std::ranges::all_of(block->successors, only_jumps)) continue;
    Block* if_true = block->successors[0];
    Block* if_false = block->successors[1];
    Block* merge = if_true->successors[0];
    if (merge != if_false->successors[0] || merge->phis.size() != 1 || is_floating_point(merge->phis[0]->type))
      continue;

    Node* phi = merge->phis[0];
    const size_t kept = merge->index_of_predecessor(if_true);
    const size_t dropped = merge->index_of_predecessor(if_false);
    Node* const inputs[] = {branch->inputs[0], branch->inputs[1], phi->inputs[kept], phi->inputs[dropped]};
    Node* select = graph.new_node(Opcode::kSelect, phi->type, inputs);
    select->condition = branch->condition;
    select->block = block;
    block->nodes.back() = select;
    phi->inputs[kept] = select;
    block->successors.clear();
    if_true->predecessors.clear();
    GraphWriter::jump(graph, block, if_true);
  }
  graph.put_in_order();
}

void mark_cold_blocks(Graph& graph) {
  for (size_t index = graph.blocks.size(); index-- > 0;) {
    Block* block = graph.blocks[index];
    block->is_cold |= !block->successors.empty() && std::ranges::all_of(block->successors, &Block::is_cold);
  }
  for (Block* block : std::span(graph.blocks).subspan(1)) {
    block->is_cold |= std::ranges::all_of(
        block->predecessors, [&](const Block* from) { return from->is_cold || from->order >= block->order; });
  }
}

}  // namespace winnow::vm::jit
