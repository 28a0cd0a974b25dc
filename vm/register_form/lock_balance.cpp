#include "vm/register_form/lock_balance.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace winnow::vm {
namespace {

// It keeps the analysis linear.
constexpr unsigned kDeepestNesting = 16;

// What is known before an instruction.
struct State {
  const Instruction* innermost = nullptr;  // the kLock of the newest lock held
  // At a kLock: the register in which the method keeps the object, and through which it must unlock.
  Register keeper = 0;

  bool operator==(const State&) const = default;
};

class LockBalance {
 public:
  explicit LockBalance(const RegisterForm& form) : form_(form), states_(form.instructions.size()) {}

  bool holds() {
    reach(nullptr, form_.instructions.data(), nullptr);
    while (paths_agree_ && !pending_.empty()) {
      const Instruction* pc = pending_.back();
      pending_.pop_back();
      if (!follow(pc)) return false;
    }
    return paths_agree_;
  }

 private:
  const State& before(const Instruction* pc) const { return *states_[form_.index_of(pc)]; }

  void reach(const Instruction* from, const Instruction* pc, const Instruction* innermost) {
    State state{innermost};
    if (pc->op == Op::kLock) {
      // javac copies the object to a local of its own just before it locks.
      const bool was_copied = from != nullptr && from->op == Op::kMove && from->b == pc->a;
      state.keeper = was_copied ? from->a : pc->a;
    }
    std::optional<State>& known = states_[form_.index_of(pc)];
    if (!known) {
      known = state;
      pending_.push_back(pc);
    }
    paths_agree_ &= known == state;
  }

  bool follow(const Instruction* pc) {
    const Instruction* held = before(pc).innermost;
    if (pc->op == Op::kUnlock && (held == nullptr || before(held).keeper != pc->a)) return false;
    unsigned depth = 0;
    for (const Instruction* lock = held; lock != nullptr; lock = before(lock).innermost) {
      if (++depth > kDeepestNesting || (defines_register(*pc) && pc->a == before(lock).keeper)) return false;
    }

    const std::span<const CatchClause> clauses = form_.catch_clauses(pc);
    for (const CatchClause& clause : clauses) reach(nullptr, &form_.instructions[clause.handler], held);
    const bool catches_all = !clauses.empty() && clauses.back().class_index == 0;
    // The unlock that ends a synchronized method has no handler, and needs none.
    const bool may_leave = pc->op == Op::kReturn || (pc->can_throw() && pc->op != Op::kUnlock && !catches_all);
    if (may_leave && held != nullptr) return false;

    const Instruction* after = pc->op == Op::kLock ? pc : pc->op == Op::kUnlock ? before(held).innermost : held;
    for_each_successor(pc, [&](const Instruction* next) { reach(pc, next, after); });
    return true;
  }

  const RegisterForm& form_;
  std::vector<std::optional<State>> states_;
  std::vector<const Instruction*> pending_;
  bool paths_agree_ = true;
};

}  // namespace

bool has_balanced_locks(const RegisterForm& form) {
  const auto is_locking = [](const Instruction& each) { return each.op == Op::kLock || each.op == Op::kUnlock; };
  return std::ranges::none_of(form.instructions, is_locking) || LockBalance(form).holds();
}

}  // namespace winnow::vm
