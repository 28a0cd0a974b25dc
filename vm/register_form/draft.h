// A register form while it is being written: blocks in the order that the translator reaches them.
#pragma once

#include <cstdint>
#include <vector>

#include "vm/register_form/register_form.h"

namespace winnow::vm {

// Jumps, switch tables and catch clauses name blocks by index until `finish` lays the blocks out.
struct Draft {
  struct Entry {
    Instruction instruction;
    uint16_t bci;
    uint16_t catch_list;
  };
  struct Block {
    uint32_t order;  // blocks are laid out by this, and then by index
    uint32_t first = 0, end = 0;
  };

  Instruction& emit(Op op, BasicType type, Register a = 0, Register b = 0, Register c = 0, int32_t x = 0) {
    Instruction instruction{.handler = 0, .op = op, .type = type, .a = a, .wide = 0};
    instruction.b = b;
    instruction.c = c;
    instruction.x = x;
    return entries.emplace_back(Entry{instruction, bci, 0}).instruction;
  }
  Register new_register() { return register_count++; }

  RegisterForm* finish(Method& method);

  std::vector<Entry> entries;
  std::vector<Block> blocks;
  std::vector<std::vector<CatchClause>> catch_lists{{}};
  uint32_t register_count = 0;
  uint16_t bci = 0;  // of the bytecode being translated
};

}  // namespace winnow::vm
