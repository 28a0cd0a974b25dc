// Loop-invariant code motion.
//
// Only blocks that run in every iteration are looked at, in order, so a load moves only after the checks that make
// it safe. A check that has moved exits at the loop's entry, where the interpreter finds out whether it matters.
#include <algorithm>
#include <vector>

#include "vm/compiler/passes/passes.h"

namespace winnow::vm::jit {
namespace {

class Loop {
 public:
  Loop(const Graph& graph, Block* header) : header_(header), contains_(graph.blocks.size()) {}

  void hoist() {
    if (!find_body()) return;
    Block* before = header_->predecessors[0];
    Node* entry = before->nodes[before->nodes.size() - 2];
    std::vector<Node*> hoisted;
    for (Block* block : always_run()) {
      bool is_stuck = false;
      std::erase_if(block->nodes, [&](Node* node) {
        if (is_stuck || !has_invariant_inputs(node)) return false;
        const bool is_check = node->opcode == Opcode::kGuard || node->opcode == Opcode::kCheckCast;
        // What follows a test that stays may rely on its outcome. An interface's target may be about to be tested.
        is_stuck = node->opcode == Opcode::kBranch || node->opcode == Opcode::kSwitch ||
                   node->opcode == Opcode::kInterfaceTarget || (is_check && entry->state == nullptr);
        if (is_stuck || !(is_check || can_move(node))) return false;
        if (is_check) node->state = entry->state;
        node->block = before;
        hoisted.push_back(node);
        return true;
      });
      if (is_stuck) break;
    }
    before->nodes.insert(before->nodes.end() - 2, hoisted.begin(), hoisted.end());
  }

 private:
  // False if the loop is irreducible, or makes calls, which would spill whatever was hoisted.
  bool find_body() {
    contains_[header_->order] = true;
    std::vector<Block*> body{header_};
    for (size_t next = 0; next < body.size(); ++next) {
      for (Block* predecessor : std::span(body[next]->predecessors).subspan(next == 0 ? 1 : 0)) {
        if (predecessor->order < header_->order) return false;
        if (!contains_[predecessor->order]) body.push_back(predecessor);
        contains_[predecessor->order] = true;
      }
      for (const Node* node : body[next]->nodes) {
        if (node->opcode == Opcode::kCall && !body[next]->is_cold) return false;
        note_effects(node);
      }
    }
    return true;
  }

  void note_effects(const Node* node) {
    switch (node->opcode) {
      case Opcode::kStore... Opcode::kWriteReference:
      case Opcode::kFence... Opcode::kSpinWait:
      case Opcode::kCallLeaf:
      case Opcode::kLock:
      case Opcode::kUnlock:
      case Opcode::kCall:
      case Opcode::kCallRuntime: written_.push_back(node->alias); break;
      default: break;
    }
  }

  // The blocks that dominate every back edge, the header first.
  std::vector<Block*> always_run() const {
    Block* last = header_->predecessors[1];
    for (Block* latch : std::span(header_->predecessors).subspan(1)) last = common_dominator(last, latch);
    std::vector<Block*> blocks;
    for (; last != nullptr && contains_[last->order]; last = last->dominator) blocks.push_back(last);
    std::ranges::reverse(blocks);
    return !blocks.empty() && blocks.front() == header_ ? blocks : std::vector<Block*>();
  }

  bool has_invariant_inputs(Node* node) const {
    bool is_invariant = true;
    node->for_each_input(
        [&](const Node* input) { is_invariant &= input->is_floating() || !contains_[input->block->order]; });
    return is_invariant;
  }

  bool can_move(const Node* node) const {
    if (node->opcode != Opcode::kLoad && node->opcode != Opcode::kLoadReference) return !node->has_effect();
    if (node->alias == kImmutableMemory) return true;
    const auto conflicts = [&](Alias written) { return written == kAnyMemory || written == node->alias; };
    return node->alias != kUncheckedMemory && node->alias != kAnyMemory && std::ranges::none_of(written_, conflicts);
  }

  Block* header_;
  std::vector<bool> contains_;  // by block
  std::vector<Alias> written_;
};

}  // namespace

void hoist_loop_invariants(Graph& graph) {
  const auto is_entry = [](const Node* node) { return node->opcode == Opcode::kLoopEntry; };
  // Inner loops first, so that what leaves one may leave the next.
  for (size_t index = graph.blocks.size(); index-- > 0;) {
    Block* block = graph.blocks[index];
    if (block->nodes.size() < 2 || !is_entry(block->nodes[block->nodes.size() - 2])) continue;
    if (block->successors[0]->predecessors.size() > 1) Loop(graph, block->successors[0]).hoist();
    std::erase_if(block->nodes, is_entry);
  }
}

}  // namespace winnow::vm::jit
