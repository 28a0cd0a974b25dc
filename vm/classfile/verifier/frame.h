// The types of a method's local variables and operand stack before one instruction.
#pragma once

#include <vector>

#include "vm/classfile/verifier/types.h"

namespace winnow::vm::verifier {

// A long or a double is pushed, popped, loaded and stored whole. Each method throws a Rejection if it is misused.
class Frame {
 public:
  explicit Frame(TypeSystem& types) : types_(types) {}

  // Starts a method, with no local variable set.
  void reset(uint16_t max_locals, uint16_t max_stack);

  void push(Type type);
  // Gives the type that was there.
  Type pop(Type expected);
  Type pop_reference();
  // The pop, dup and swap instructions: `count` words, and the `skipped` ones under them, must hold whole values.
  void discard(size_t count);
  void duplicate(size_t count, size_t skipped);
  void swap();

  Type load(size_t index, Type expected) const;
  Type load_reference(size_t index) const;
  void store(size_t index, Type type);
  Type local(size_t index) const { return index < locals.size() ? locals[index] : Type::kTop; }

  // After a constructor's call.
  void replace(Type uninitialized, Type initialized);

  std::vector<Type> locals;  // those past its end are top
  std::vector<Type> stack;
  bool is_this_uninitialized = false;
  uint32_t version = 0;  // changes whenever `locals` or that flag may have

 private:
  void require_whole_values(size_t from_top, size_t count) const;
  void require_local(size_t index) const;
  [[noreturn]] void reject_operand(size_t index, std::string_view expected) const;
  [[noreturn]] void reject_local(size_t index, std::string_view expected) const;

  TypeSystem& types_;
  size_t max_locals_ = 0;
  size_t max_stack_ = 0;
};

}  // namespace winnow::vm::verifier
