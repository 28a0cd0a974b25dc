// What the instructions of a family do, for the analyses that treat a whole family alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/descriptor.h"

namespace winnow::vm {

constexpr bool is_between(uint8_t opcode, unsigned first, unsigned last) { return opcode >= first && opcode <= last; }

// For an instruction that takes and leaves only primitives of fixed types: the types that it pops, bottom first, a
// colon, and the type that it pushes. lshl gives "JI:J". Empty for any other instruction.
std::string_view primitive_stack_effect(uint8_t opcode);

// A load, a store or an iinc, in its short, usual or wide form.
struct LocalAccess {
  unsigned index;
  BasicType type;
  bool is_store = false;
  bool is_increment = false;
};
std::optional<LocalAccess> local_access(const uint8_t* instruction);

// A load from an array or a store to one. kByte stands for booleans too.
struct ElementAccess {
  BasicType type;
  bool is_store;
};
std::optional<ElementAccess> element_access(uint8_t opcode);

// From dup to dup2_x2: how many words are copied, and how many more the copy goes under.
struct Duplication {
  int count, skipped;
};
constexpr Duplication duplication(uint8_t opcode) {
  return {1 + (opcode - JVM_OPC_dup) / 3, (opcode - JVM_OPC_dup) % 3};
}

}  // namespace winnow::vm
