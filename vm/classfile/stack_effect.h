#pragma once

#include <cstdint>
#include <string_view>

namespace winnow::vm {

// For an instruction that takes and leaves only primitives of fixed types: the types that it pops, bottom first, a
// colon, and the type that it pushes. lshl gives "JI:J". Empty for any other instruction.
std::string_view primitive_stack_effect(uint8_t opcode);

}  // namespace winnow::vm
