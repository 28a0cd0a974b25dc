// Only a safepoint lets anything read a thread's lock stack. So a *brief* critical section, which reaches none,
// leaves the stack alone, and its unlock learns from a register whether it has anything to do. A side exit from inside
// the section pushes the entry instead.
#include <algorithm>
#include <vector>

#include "vm/compiler/passes/passes.h"

namespace winnow::vm::jit {
namespace {

// It keeps the pass linear.
constexpr size_t kMostBlocks = 32;

bool is_side_exit(const Node* node) {
  return node->opcode == Opcode::kGuard || node->opcode == Opcode::kCheckCast || node->opcode == Opcode::kCheckStore ||
         node->opcode == Opcode::kExit;
}

class Section {
 public:
  Section(Block* block, size_t index) : lock_(block->nodes[index]) {
    is_brief_ = follow(block, index + 1);
    for (size_t next = 0; is_brief_ && next < entered_.size(); ++next) {
      is_brief_ = entered_.size() <= kMostBlocks && follow(entered_[next], 0);
    }
    // Nothing else may lead into it.
    const auto leads_on = [&](const Block* each) { return std::ranges::contains(left_holding_, each); };
    for (const Block* each : entered_) is_brief_ = is_brief_ && std::ranges::all_of(each->predecessors, leads_on);
  }

  void mark_if_brief(Graph& graph) {
    if (!is_brief_) return;
    lock_->is_brief = true;
    lock_->type = BasicType::kLong;
    for (Node* unlock : unlocks_) {
      unlock->is_brief = true;
      graph.append_input(unlock, lock_);
    }
    for (Node* exit : exits_) {
      exit->state = graph.create(*exit->state);
      exit->state->holds_brief_lock = true;
    }
  }

 private:
  // False at a safepoint, or at a way out of the method.
  bool follow(Block* block, size_t first) {
    for (Node* node : std::span(block->nodes).subspan(first)) {
      if (node->opcode == Opcode::kUnlock && resolved(node->inputs[0]) == resolved(lock_->inputs[0])) {
        unlocks_.push_back(node);
        return true;
      }
      if (is_side_exit(node)) {
        exits_.push_back(node);
      } else if (node->state != nullptr || node->opcode == Opcode::kReturn) {
        return false;
      }
    }
    left_holding_.push_back(block);
    for (Block* successor : block->successors) {
      if (!std::ranges::contains(entered_, successor)) entered_.push_back(successor);
    }
    return true;
  }

  Node* lock_;
  bool is_brief_;
  std::vector<Block*> entered_;       // with the lock held
  std::vector<Block*> left_holding_;  // it
  std::vector<Node*> unlocks_;
  std::vector<Node*> exits_;
};

}  // namespace

void mark_brief_locks(Graph& graph) {
  for (Block* block : graph.blocks) {
    for (size_t index = 0; index < block->nodes.size(); ++index) {
      if (block->nodes[index]->opcode == Opcode::kLock) Section(block, index).mark_if_brief(graph);
    }
  }
}

}  // namespace winnow::vm::jit
