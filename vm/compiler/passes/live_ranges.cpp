#include "vm/compiler/passes/live_ranges.h"

#include <algorithm>
#include <numeric>

namespace winnow::vm::jit {

// A phi's input is used at the end of the predecessor that supplies it.
template <class Visit>
void LiveRanges::for_each_use(const Graph& graph, Visit visit) {
  for (const Block* block : graph.blocks) {
    uint32_t position = of(block).extent.first;
    const auto note = [&](Node* value, bool is_operand) {
      if (!value->is_floating()) visit(value, Use{block, position, is_operand && !block->is_cold});
    };
    for (Node* node : block->nodes) {
      ++position;
      node->for_each_input([&](Node* value) { note(value, true); });
      node->for_each_state_value([&](Node* value) { note(value, false); });
    }
    if (block->terminator()->opcode != Opcode::kJump) continue;
    const Block* next = block->successors[0];
    const size_t index = next->phis.empty() ? 0 : next->index_of_predecessor(block);
    for (const Node* phi : next->phis) note(phi->inputs[index], true);
  }
}

LiveRanges::LiveRanges(const Graph& graph)
    : blocks_(graph.blocks.size()), hulls_(graph.node_count()), first_use_(graph.node_count() + 2) {
  std::vector<Node*> values(graph.node_count());
  uint32_t position = 0;
  for (Block* block : graph.blocks) {
    blocks_[block->order].extent = {position, static_cast<uint32_t>(position + block->nodes.size())};
    for (const auto* list : {&block->phis, &block->nodes}) {
      for (Node* node : *list) {
        node->block = block;
        values[node->id] = node;
        hulls_[node->id].include(list == &block->phis ? position : ++position);
      }
    }
    ++position;
  }

  // A counting sort, in which each value's cursor ends up as the start of the next value's uses.
  for_each_use(graph, [&](const Node* value, Use) { ++first_use_[value->id + 2]; });
  std::partial_sum(first_use_.begin(), first_use_.end(), first_use_.begin());
  uses_.resize(first_use_.back());
  for_each_use(graph, [&](const Node* value, Use use) { uses_[first_use_[value->id + 1]++] = use; });

  for (Node* value : values) {
    if (value != nullptr) extend_to_uses(value);
  }
  find_loops(graph);
}

// A value is live on each path from its definition to a use.
void LiveRanges::extend_to_uses(Node* value) {
  Interval& hull = hulls_[value->id];
  if (value->opcode == Opcode::kPhi) {
    for (const Block* predecessor : value->block->predecessors) hull.include(of(predecessor).extent.last);
  }
  for (const Use& use : uses_of(value)) {
    hull.include(use.position);
    if (use.block != value->block) pending_.push_back(use.block);
  }
  while (!pending_.empty()) {
    const Block* block = pending_.back();
    pending_.pop_back();
    BlockRange& range = blocks_[block->order];
    if (!range.live_in.empty() && range.live_in.back() == value) continue;
    range.live_in.push_back(value);
    hull.include(range.extent.first);
    for (const Block* predecessor : block->predecessors) {
      hull.include(of(predecessor).extent.last);
      if (predecessor != value->block) pending_.push_back(predecessor);
    }
  }
}

// A loop is taken to be the blocks from its header to its last back edge, which is good enough to guide spilling.
void LiveRanges::find_loops(const Graph& graph) {
  std::vector<uint32_t> calls;
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes) {
      const bool is_call = node->opcode == Opcode::kCall || node->opcode == Opcode::kCallLeaf;
      if (is_call && !block->is_cold) calls.push_back(hull(node).first);
    }
  }
  std::vector<Loop> open{{{0, kNever}}};
  for (const Block* block : graph.blocks) {
    BlockRange& range = blocks_[block->order];
    while (open.back().extent.last < range.extent.first) open.pop_back();
    Loop loop{range.extent};
    for (const Block* predecessor : block->predecessors) {
      if (predecessor->order < block->order) continue;
      range.is_loop_header = true;
      loop.extent.include(of(predecessor).extent.last);
    }
    if (range.is_loop_header) {
      const auto call = std::ranges::lower_bound(calls, loop.extent.first);
      if (call != calls.end() && *call <= loop.extent.last) loop.first_call = *call;
      open.push_back(loop);
    }
    range.loop = open.back();
  }
}

bool LiveRanges::is_live_in(const Block* block, const Node* value) const {
  return std::ranges::binary_search(of(block).live_in, value->id, {}, &Node::id);
}

uint32_t LiveRanges::next_use(const Node* value, uint32_t position) const {
  const std::span<const Use> uses = uses_of(value);
  const auto found = std::find_if(std::ranges::lower_bound(uses, position, {}, &Use::position), uses.end(),
                                  [](const Use& use) { return use.wants_register; });
  return found != uses.end() ? found->position : kNever;
}

}  // namespace winnow::vm::jit
