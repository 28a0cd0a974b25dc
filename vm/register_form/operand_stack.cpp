#include "vm/register_form/operand_stack.h"

#include <algorithm>

namespace winnow::vm {

void OperandStack::start_block(const std::vector<Operand>& operands) {
  operands_ = operands;
  block_start_ = draft_.entries.size();
}

Register OperandStack::temporary(size_t index) {
  while (temporaries_.size() <= index) temporaries_.push_back(draft_.new_register());
  return temporaries_[index];
}

size_t OperandStack::references_to(Register where) const {
  return std::ranges::count(operands_, where, &Operand::where);
}

Register OperandStack::free_temporary(size_t preferred) {
  while (references_to(temporary(preferred)) != 0) ++preferred;
  return temporary(preferred);
}

Register OperandStack::push_result(BasicType type) {
  const Register result = free_temporary(operands_.size());
  push({register_type(type), result});
  return result;
}

Operand OperandStack::pop() {
  const Operand top = operands_.back();
  operands_.pop_back();
  return top;
}

void OperandStack::move(Register to, const Operand& from) {
  if (from.is_constant()) {
    draft_.emit(Op::kConstant, from.type, to).wide = from.bits;
  } else {
    draft_.emit(Op::kMove, from.type, to, from.where);
  }
}

void OperandStack::rename(Register from, Register to) {
  for (Operand& operand : operands_) {
    if (operand.where == from) operand.where = to;
  }
}

Register OperandStack::load(size_t depth) {
  Operand& operand = peek(depth);
  if (operand.is_constant()) {
    const Register where = free_temporary(operands_.size() - 1 - depth);
    move(where, operand);
    operand.where = where;
  }
  return operand.where;
}

size_t OperandStack::count_operands(size_t depth, unsigned slots) {
  size_t count = 0;
  for (unsigned taken = 0; taken < slots; ++count) taken += is_wide(peek(depth + count).type) ? 2 : 1;
  return count;
}

void OperandStack::duplicate(unsigned slots, unsigned slots_to_skip) {
  const size_t copied = count_operands(0, slots);
  const size_t skipped = count_operands(copied, slots_to_skip);
  for (size_t i = 0; i < copied; ++i) {
    const Operand copy = peek(i);
    operands_.insert(operands_.end() - static_cast<ptrdiff_t>(copied + skipped + i), copy);
  }
}

void OperandStack::release(Register local) {
  const auto alias = std::ranges::find(operands_, local, &Operand::where);
  if (alias == operands_.end()) return;
  const Register copy = free_temporary(alias - operands_.begin());
  move(copy, *alias);
  rename(local, copy);
}

Instruction* OperandStack::last_definition_of(Register where) {
  if (draft_.entries.size() == block_start_ || !std::ranges::contains(temporaries_, where)) return nullptr;
  const bool is_call = draft_.entries.back().instruction.op == Op::kArguments;
  Instruction& last = draft_.entries[draft_.entries.size() - (is_call ? 2 : 1)].instruction;
  return defines_register(last) && last.a == where ? &last : nullptr;
}

void OperandStack::store(Register local) {
  if (peek().where != local) {
    release(local);
    const Operand value = peek();
    if (Instruction* producer = last_definition_of(value.where)) {
      producer->a = local;
      rename(value.where, local);
    } else {
      move(local, value);
    }
  }
  pop();
}

void OperandStack::flush(size_t kept) {
  for (size_t depth = 0; depth + kept < operands_.size(); ++depth) {
    Operand& operand = operands_[depth];
    const Register home = temporary(depth);
    if (operand.where == home || operand.is_return_address()) continue;
    // Whatever is in the way goes above every home.
    const auto occupant = std::ranges::find(operands_, home, &Operand::where);
    if (occupant != operands_.end()) {
      const Register refuge = free_temporary(operands_.size());
      move(refuge, *occupant);
      rename(home, refuge);
    }
    move(home, operand);
    operand.where = home;
  }
}

}  // namespace winnow::vm
