#include "vm/compiler/ir/graph.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace winnow::vm::jit {

size_t Block::index_of_predecessor(const Block* predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

void Block::remove_predecessor(size_t index) {
  predecessors.erase(predecessors.begin() + static_cast<ptrdiff_t>(index));
  for (Node* phi : phis) {
    std::shift_left(phi->inputs.begin() + static_cast<ptrdiff_t>(index), phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    Block*& deeper = a->depth > b->depth ? a : b;
    deeper = deeper->dominator;
  }
  return a;
}

Node* Graph::new_node(Opcode opcode, BasicType type, std::span<Node* const> inputs) {
  Node* node = new (allocate<Node>(1).data()) Node;
  node->opcode = opcode;
  node->type = type;
  node->id = node_count_++;
  node->inputs =
      allocate<Node*>(opcode == Opcode::kPhi ? std::bit_ceil(inputs.size()) : inputs.size()).first(inputs.size());
  std::ranges::copy(inputs, node->inputs.begin());
  return node;
}

Block* Graph::new_block() { return blocks.emplace_back(&block_storage_.emplace_back(&arena_)); }

// A phi's capacity is the next power of two.
void Graph::append_input(Node* node, Node* input) {
  const size_t count = node->inputs.size();
  Node** storage = node->inputs.data();
  if (std::has_single_bit(count)) {
    storage = allocate<Node*>(2 * count).data();
    std::ranges::copy(node->inputs, storage);
  }
  storage[count] = input;
  node->inputs = {storage, count + 1};
}

void Graph::connect(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

void Graph::put_in_order() {
  std::ranges::stable_sort(blocks, {}, &Block::order);
  constexpr uint32_t kUnreached = UINT32_MAX;
  for (Block* block : blocks) block->order = kUnreached;
  blocks.front()->order = 0;
  for (std::vector<Block*> pending{blocks.front()}; !pending.empty();) {
    const Block* block = pending.back();
    pending.pop_back();
    for (Block* successor : block->successors) {
      if (std::exchange(successor->order, 0) == kUnreached) pending.push_back(successor);
    }
  }
  std::erase_if(blocks, [](const Block* block) { return block->order == kUnreached; });

  uint32_t next = 0;
  for (Block* block : blocks) {
    block->order = next++;
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      if (block->predecessors[i]->order == kUnreached) block->remove_predecessor(i);
    }
  }
}

}  // namespace winnow::vm::jit
