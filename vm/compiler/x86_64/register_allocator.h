// Register allocation in one forward pass, while the code is emitted.
//
// A live value is in at most one register, and if that register is not *dirty*, or there is none, it is in its
// stack slot. The first edge to reach a block fixes the assignment there, and later edges move values to match.
// Cold blocks come last, so they adapt to the hot ones. When registers run out, the value whose next use is
// furthest away is spilt (Belady's rule).
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "vm/compiler/passes/live_ranges.h"
#include "vm/compiler/x86_64/assembler.h"

namespace winnow::vm::jit {

class RegisterAllocator {
 public:
  static constexpr Reg kNoReg = 0xff;

  RegisterAllocator(const Graph& graph, Assembler& assembler);

  // Blocks.
  bool is_reached(const Block* block) const { return entries_[block->order].has_value(); }
  bool is_loop_header(const Block* block) const { return ranges_.of(block).is_loop_header; }
  void start_block(const Block* block);
  // Lets a branch's or a switch's successor start with the present assignment.
  void inherit(const Block* successor) { entries_[successor->order] = now_; }
  // The moves for the jump that ends `from`, given the present assignment, which stays as it is.
  std::vector<Assembler::Move> moves_for_jump(const Block* from);

  // Nodes. The registers that `use`, `claim` and `define` return are locked until `release`.
  void advance() { ++position_; }
  void release();
  Reg use(const Node* value);
  // Empties this very register.
  void claim(Reg reg);
  // It may be that of an input which dies here, preferably `reused`.
  Reg define(const Node* node, Reg reused = kNoReg);
  // It is not an input's.
  Reg define_apart(const Node* node);
  void define_in(const Node* node, Reg reg);

  Location locate(const Node* value);
  bool uses_float_registers() const { return (occupied_ & kFloatRegs) != 0; }
  // Spills what is in these registers and is live after this node or part of its state. They stay valid as
  // arguments until `forget`.
  void spill(RegSet regs, Node* node);
  void forget(RegSet regs);
  // Where the references are that outlive this node or are part of its state.
  std::vector<Location> roots(Node* node);

  uint32_t slot_count() const { return slots_.size(); }

 private:
  struct Assignment {
    std::array<const Node*, kRegCount> values{};
    RegSet dirty = 0;
  };
  struct ValueState {
    Reg reg = kNoReg;
    Reg wanted = kNoReg;  // by a call or a return
    int32_t slot = -1;
    const Node* phi = nullptr;  // that it flows into
    uint32_t last_use = 0;      // in the current block; kNever if it is live at the end
  };

  static RegSet class_of(const Node* value) { return is_floating_point(value->type) ? kFloatRegs : kGeneralRegs; }
  ValueState& state(const Node* value) { return values_[value->id]; }
  void note_preferences(const Graph& graph);
  void find_last_uses(const Block* block);
  bool outlives(const Node* value, Node* node);
  Location slot_of(const Node* value);
  void assign(const Node* value, Reg reg, bool is_dirty);
  void vacate(Reg reg);
  void clean(Reg reg);
  Reg preference(const Node* value);
  Reg take(RegSet candidates, Reg preferred);
  uint32_t distance_to_use(const Node* value) const;
  Assignment choose_entry(const Block* block, size_t edge);

  Assembler& assembler_;
  LiveRanges ranges_;
  std::vector<ValueState> values_;
  std::vector<std::optional<Assignment>> entries_;  // by block
  std::vector<LiveRanges::Interval> slots_;         // when each is in use

  const Block* block_ = nullptr;
  uint32_t position_ = 0;
  Assignment now_;
  RegSet occupied_ = 0;
  RegSet locked_ = 0;
  std::vector<const Node*> references_;  // those that have been live in this block so far
};

}  // namespace winnow::vm::jit
