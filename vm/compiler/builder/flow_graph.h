// The part of a register form that is worth compiling, in blocks: what can be reached without running an
// instruction that has never been linked, and without a handler.
#pragma once

#include <cstdint>
#include <vector>

#include "vm/register_form/register_form.h"

namespace winnow::vm::jit {

struct FlowBlock {
  const Instruction* first;
  const Instruction* end;
  bool ends_unlinked = false;  // `end` has never run
  std::vector<uint32_t> predecessors;

  bool is_loop_header = false;
  bool is_irreducible = false;  // its loop has another way in
  uint32_t loop_depth = 0;
  std::vector<bool> assigned;  // a header: the registers that its loop writes
};

class FlowGraph {
 public:
  FlowGraph(const RegisterForm& form, const Instruction* start);

  // The index of the block that starts here.
  uint32_t index_of(const Instruction* pc) const { return block_at_[form_.index_of(pc)]; }

  std::vector<FlowBlock> blocks;  // in reverse postorder
  uint32_t instruction_count = 0;
  bool can_return = false;

 private:
  void find_blocks(const Instruction* start);
  void find_loop(uint32_t header);

  const RegisterForm& form_;
  std::vector<uint32_t> block_at_;
};

}  // namespace winnow::vm::jit
