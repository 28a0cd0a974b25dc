// One pass over a method's code. method_checker.cpp follows the flow of control, instructions.cpp types the
// instructions, and constant_instructions.cpp those of them that name a constant.
#pragma once

#include <optional>

#include "vm/classfile/instruction_facts.h"
#include "vm/classfile/verifier/stack_map.h"

namespace winnow::vm::verifier {

class MethodChecker {
 public:
  MethodChecker(const ClassFile& file, TypeSystem& types)
      : file_(file), constants_(file.constants()), types_(types), frame_(types) {}

  // Throws a Rejection.
  void check(const ParsedMethod& method);
  uint32_t bci() const { return bci_; }

 private:
  struct Handler {
    uint32_t start, end, target;
    Type caught;
    uint32_t checked_version;  // of the frame
  };

  // method_checker.cpp
  void find_instructions();
  void set_arguments();
  void read_handlers();
  void check_local_variable_ranges() const;
  bool is_boundary(size_t bci) const { return bci == starts_.size() || starts_[bci]; }
  void check_handlers();
  const StackMap::Entry& entry_at(int64_t target) const;
  void branch(int32_t offset);

  // instructions.cpp
  void check_instruction();
  void apply(std::string_view effect);
  void access_local(LocalAccess local);
  void access_array(ElementAccess access);
  void check_switch();
  void check_return(uint8_t opcode);

  // constant_instructions.cpp
  void require_constant(uint16_t index, bool is_right_kind) const;
  Type class_operand();
  void load_constant(uint16_t index, bool is_wide);
  void access_field(uint8_t opcode);
  void invoke(uint8_t opcode);
  void check_invoke_operands(uint8_t opcode, const MemberReference& method) const;
  void check_special_target(Type target, bool is_interface_method);
  void invoke_constructor(Type target, const MemberReference& constructor);
  void check_protected(Type named, const MemberReference& member, Type receiver);
  void create(uint8_t opcode);

  const uint8_t* operands() const { return &method_->code[bci_] + 1; }

  const ClassFile& file_;
  ConstantPool constants_;
  TypeSystem& types_;
  Frame frame_;
  std::vector<Type> parameters_;

  const ParsedMethod* method_ = nullptr;
  std::optional<Type> result_;
  std::vector<bool> starts_;
  std::vector<Handler> handlers_;
  std::optional<StackMap> stack_map_;
  uint32_t bci_ = 0;
  bool falls_through_ = true;
};

}  // namespace winnow::vm::verifier
