// The operand stack during translation. It holds descriptions of values, so loads of locals, constants and the
// dup instructions emit nothing. Between blocks, the operand at depth d is in the d-th temporary register.
#pragma once

#include <cstdint>
#include <vector>

#include "vm/register_form/draft.h"

namespace winnow::vm {

struct Operand {
  BasicType type;  // a register type; kVoid for a subroutine's return address, which is only ever a constant
  Register where;  // kImmediate for a constant
  uint64_t bits = 0;

  bool is_constant() const { return where == kImmediate; }
  bool is_return_address() const { return type == BasicType::kVoid; }
};

class OperandStack {
 public:
  explicit OperandStack(Draft& draft) : draft_(draft) {}

  const std::vector<Operand>& operands() const { return operands_; }
  void start_block(const std::vector<Operand>& operands);

  void push(Operand operand) { operands_.push_back(operand); }
  // Pushes the result of the instruction that is about to be emitted, and returns its register.
  Register push_result(BasicType type);
  Operand pop();
  Operand& peek(size_t depth = 0) { return operands_[operands_.size() - 1 - depth]; }
  // The register of the operand at this depth from the top; a constant is loaded into one.
  Register load(size_t depth = 0);
  void drop(size_t count) { operands_.resize(operands_.size() - count); }

  // The untyped stack instructions. They count in the class file's slots.
  void drop_slots(unsigned slots) { drop(count_operands(0, slots)); }
  void duplicate(unsigned slots, unsigned slots_to_skip);

  // Call it before `local` is overwritten.
  void release(Register local);
  // Pops into a local, where possible by redirecting the instruction that made the value.
  void store(Register local);

  // Puts all but the `kept` operands on top where the next block expects them, and leaves the kept ones intact.
  void flush(size_t kept);

 private:
  Register temporary(size_t index);
  Register free_temporary(size_t preferred);
  size_t references_to(Register where) const;
  size_t count_operands(size_t depth, unsigned slots);
  Instruction* last_definition_of(Register where);
  void move(Register to, const Operand& from);
  void rename(Register from, Register to);

  Draft& draft_;
  std::vector<Operand> operands_;
  std::vector<Register> temporaries_;
  size_t block_start_ = 0;
};

}  // namespace winnow::vm
