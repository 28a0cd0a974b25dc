#include "vm/compiler/builder/flow_graph.h"

#include <algorithm>
#include <utility>

#include "vm/register_form/linking.h"

namespace winnow::vm::jit {
namespace {

bool ends_block(Op op) { return is_conditional(op) || !falls_through(op); }

bool has_never_run(const RegisterForm& form, const Instruction* pc) {
  if (!needs_linking(pc->op) || is_type_test(pc->op)) return false;
  if (linked<void>(form, pc) == nullptr) return true;
  return pc->op == Op::kInvokeDynamic && linked<CallLink>(form, pc)->method == nullptr;
}

}  // namespace

FlowGraph::FlowGraph(const RegisterForm& form, const Instruction* start)
    : form_(form), block_at_(form.instructions.size()) {
  find_blocks(start);
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    const auto is_back_edge = [index](uint32_t predecessor) { return predecessor >= index; };
    if (std::ranges::any_of(blocks[index].predecessors, is_back_edge)) find_loop(index);
  }
}

void FlowGraph::find_blocks(const Instruction* start) {
  std::vector<bool> is_target(form_.instructions.size());
  is_target[form_.index_of(start)] = true;
  for (const Instruction* pc = form_.instructions.data(); form_.contains(pc); pc = pc->next()) {
    if (ends_block(pc->op))
      for_each_successor(pc, [&](const Instruction* to) { is_target[form_.index_of(to)] = true; });
  }

  // Depth first, later successors first, so that the reverse postorder follows the source.
  struct Visit {
    FlowBlock block;
    std::vector<const Instruction*> successors;
    size_t left;
  };
  std::vector<Visit> stack;
  std::vector<Visit> finished;
  std::vector<bool> seen(form_.instructions.size());
  const auto enter = [&](const Instruction* first) {
    seen[form_.index_of(first)] = true;
    Visit& visit = stack.emplace_back();
    const Instruction* last = nullptr;
    const Instruction* pc = first;
    while (last == nullptr || !(ends_block(last->op) || is_target[form_.index_of(pc)])) {
      visit.block.ends_unlinked = has_never_run(form_, pc);
      if (visit.block.ends_unlinked) break;
      last = std::exchange(pc, pc->next());
      ++instruction_count;
      can_return |= last->op == Op::kReturn;
    }
    visit.block.first = first;
    visit.block.end = pc;
    if (!visit.block.ends_unlinked)
      for_each_successor(last, [&](const Instruction* to) { visit.successors.push_back(to); });
    std::ranges::sort(visit.successors);
    visit.left = visit.successors.size();
  };
  for (enter(start); !stack.empty();) {
    Visit& top = stack.back();
    if (top.left == 0) {
      finished.push_back(std::move(top));
      stack.pop_back();
    } else if (const Instruction* next = top.successors[--top.left]; !seen[form_.index_of(next)]) {
      enter(next);
    }
  }

  std::ranges::reverse(finished);
  for (Visit& visit : finished) {
    block_at_[form_.index_of(visit.block.first)] = blocks.size();
    blocks.push_back(std::move(visit.block));
  }
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    for (const Instruction* to : finished[index].successors) blocks[index_of(to)].predecessors.push_back(index);
  }
}

// The loop's body is what reaches a back edge without passing the header. If that includes a block from before the
// header, the header does not dominate the loop.
void FlowGraph::find_loop(uint32_t header) {
  FlowBlock& head = blocks[header];
  head.is_loop_header = true;
  head.assigned.resize(form_.register_count);
  std::vector<bool> in_loop(blocks.size());
  for (std::vector<uint32_t> pending{header}; !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (in_loop[index]) continue;
    in_loop[index] = true;
    ++blocks[index].loop_depth;
    for (const Instruction* pc = blocks[index].first; pc != blocks[index].end; pc = pc->next()) {
      if (defines_register(*pc)) head.assigned[pc->a] = true;
    }
    for (const uint32_t predecessor : blocks[index].predecessors) {
      if (predecessor >= header) {
        pending.push_back(predecessor);
      } else if (index != header) {
        head.is_irreducible = true;
      }
    }
  }
}

}  // namespace winnow::vm::jit
