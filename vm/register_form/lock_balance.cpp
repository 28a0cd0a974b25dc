#include "vm/register_form/lock_balance.h"

#include <algorithm>
#include <vector>

namespace winnow::vm {

bool has_balanced_locks(const RegisterForm& form) {
  const auto is_locking = [](const Instruction& each) { return each.op == Op::kLock || each.op == Op::kUnlock; };
  if (std::ranges::none_of(form.instructions, is_locking)) return true;

  constexpr int kUnreached = -1;
  std::vector<int> held_before(form.instructions.size(), kUnreached);
  std::vector<const Instruction*> pending;
  bool is_balanced = true;
  const auto reach = [&](const Instruction* pc, int held) {
    int& known = held_before[form.index_of(pc)];
    if (known == kUnreached) {
      known = held;
      pending.push_back(pc);
    }
    is_balanced &= known == held;
  };

  reach(form.instructions.data(), 0);
  while (is_balanced && !pending.empty()) {
    const Instruction* pc = pending.back();
    pending.pop_back();
    const int held = held_before[form.index_of(pc)];
    if (pc->op == Op::kUnlock && held == 0) return false;

    const std::span<const CatchClause> clauses = form.catch_clauses(pc);
    for (const CatchClause& clause : clauses) reach(&form.instructions[clause.handler], held);
    const bool catches_all = !clauses.empty() && clauses.back().class_index == 0;
    // The unlock that ends a synchronized method has no handler, and needs none.
    const bool may_leave = pc->op == Op::kReturn || (pc->can_throw() && pc->op != Op::kUnlock && !catches_all);
    if (may_leave && held != 0) return false;

    const int after = held + (pc->op == Op::kLock ? 1 : pc->op == Op::kUnlock ? -1 : 0);
    for_each_successor(pc, [&](const Instruction* next) { reach(next, after); });
  }
  return is_balanced;
}

}  // namespace winnow::vm
