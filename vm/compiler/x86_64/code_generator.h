// Machine code for a lowered graph.
//
//   control.cpp       the order of blocks, branches, exits and calls
//   instructions.cpp  arithmetic and memory
//
// A frame is its spill slots and a return address. There is no frame pointer: the return address names the code,
// which knows its frame's size.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "vm/compiler/x86_64/register_allocator.h"

namespace winnow::vm::jit {

class CodeGenerator : private Assembler {
 public:
  CodeGenerator(Graph& graph, CompiledCode& code);
  bool generate();

 private:
  using InstId = asmjit::InstId;

  // A way out of a branch: moves, and then a jump.
  struct Way {
    std::vector<Move> moves;
    const Block* target;
  };

  // control.cpp
  void emit_block(const Block* block);
  void emit_node(Node* node);
  const Block* next_block() const;
  void follow(Way way, bool may_fall_through);
  Way way_through(const Block* successor);
  void emit_branch(const Node* node);
  void emit_switch(const Node* node);
  void adjust_stack(InstId instruction);
  x86::CondCode compare(const Node* node);
  uint32_t describe(Node* node, bool with_roots);
  void add_site(uint32_t description, uint32_t past = 0) {
    code_.sites.push_back({static_cast<uint32_t>(offset() + past), description});
  }
  void emit_guard(Node* node);
  void emit_poll(Node* node);
  void pass_arguments(Node* call, std::span<const Reg> regs, RegSet clobbered);
  void emit_call(Node* node);
  void emit_leaf_call(Node* node);
  void emit_preserving_call(Node* node);

  // instructions.cpp
  void emit_instruction(Node* node);
  x86::Mem address(const Node* node);
  void mark_null_check(Node* access);
  void emit_load(Node* node);
  void emit_store(Node* node);
  void emit_atomic(const Node* node);
  void emit_integer_binary(const Node* node);
  void emit_shift(const Node* node);
  void emit_in_rax_and_rdx(const Node* node);
  void emit_float_operation(const Node* node);
  void emit_three_way_compare(const Node* node);
  void emit_convert(const Node* node);
  void emit_float_to_integer(const Node* node);
  void emit_select(const Node* node);
  void emit_coding(const Node* node);
  void emit_bit_operation(const Node* node);
  asmjit::Operand float_operand(const Node* value);

  static bool is_wide(const Node* value) { return value->type != BasicType::kInt; }
  static bool is_immediate(const Node* value) { return value->is_constant() && std::in_range<int32_t>(value->value); }

  Graph& graph_;
  CompiledCode& code_;
  RegisterAllocator registers_;
  std::vector<Label> labels_;         // by block
  std::vector<const Block*> layout_;  // the blocks that are yet to be emitted, last first
  std::vector<bool> is_done_;         // by block
  std::vector<Label> past_polls_;     // by block: for a loop that starts with its poll
  std::vector<size_t> stack_adjustments_;
  std::vector<std::function<void()>> out_of_line_;

  // A load or a masking that the next node does as part of its comparison, and the memory or register that it reads.
  Node* folded_ = nullptr;
  asmjit::Operand folded_operand_;
};

}  // namespace winnow::vm::jit
