#include "vm/compiler/x86_64/register_allocator.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "support/check.h"

namespace winnow::vm::jit {
namespace {

constexpr uint32_t kNever = LiveRanges::kNever;
// Left for a loop's temporaries when its invariants are loaded ahead.
constexpr int kSpareRegisters = 3;

template <class Visit>
void for_each_reg(RegSet regs, Visit visit) {
  for (; regs != 0; regs &= regs - 1) visit(static_cast<Reg>(std::countr_zero(regs)));
}

bool is_phi_of(const Node* value, const Block* block) { return value->opcode == Opcode::kPhi && value->block == block; }

}  // namespace

RegisterAllocator::RegisterAllocator(const Graph& graph, Assembler& assembler)
    : assembler_(assembler), ranges_(graph), values_(graph.node_count()), entries_(graph.blocks.size()) {
  entries_[0].emplace();
  note_preferences(graph);
}

void RegisterAllocator::note_preferences(const Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      for (const Node* input : phi->inputs) state(input).phi = phi;
    }
    for (const Node* node : block->nodes) {
      const bool is_return = node->opcode == Opcode::kReturn && node->inputs[0] != nullptr;
      if ((node->opcode != Opcode::kCall && !is_return) || block->is_cold) continue;
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        Reg& wanted = state(node->inputs[i]).wanted;
        if (wanted == kNoReg) wanted = kCallInputs[i];
      }
    }
  }
}

// Blocks.

void RegisterAllocator::start_block(const Block* block) {
  forget(occupied_);
  block_ = block;
  position_ = ranges_.of(block).extent.first;
  find_last_uses(block);
  const Assignment& entry = *entries_[block->order];
  for (Reg reg = 0; reg < kRegCount; ++reg) {
    const Node* value = entry.values[reg];
    if (value != nullptr && (is_phi_of(value, block) || ranges_.is_live_in(block, value)))
      assign(value, reg, (entry.dirty & bit(reg)) != 0);
  }
}

void RegisterAllocator::find_last_uses(const Block* block) {
  references_.clear();
  uint32_t position = position_;
  for (const std::span<Node* const> values : {std::span(ranges_.of(block).live_in), std::span(block->phis)}) {
    for (const Node* value : values) {
      state(value).last_use = position;
      if (value->type == BasicType::kReference) references_.push_back(value);
    }
  }
  for (Node* node : block->nodes) {
    state(node).last_use = ++position;
    node->for_each_use([&](const Node* value) { state(value).last_use = position; });
  }
  for (const Block* next : block->successors) {
    for (const Node* value : ranges_.of(next).live_in) state(value).last_use = kNever;
    for (const Node* phi : next->phis) state(phi->inputs[next->index_of_predecessor(block)]).last_use = kNever;
  }
}

std::vector<Assembler::Move> RegisterAllocator::moves_for_jump(const Block* from) {
  const Block* to = from->successors[0];
  const size_t edge = to->index_of_predecessor(from);
  std::optional<Assignment>& entry = entries_[to->order];
  if (!entry) entry = choose_entry(to, edge);

  std::vector<Assembler::Move> moves;
  const auto add = [&](Location source, Location target) {
    if (source != target) moves.push_back({source, target});
  };
  const auto reg_at_entry = [&](const Node* value) {
    return static_cast<Reg>(std::ranges::find(entry->values, value) - entry->values.begin());
  };
  for (Reg reg = 0; reg < kRegCount; ++reg) {
    const Node* value = entry->values[reg];
    if (value != nullptr && !is_phi_of(value, to)) add(locate(value), Assembler::in(reg));
  }
  for (const Node* phi : to->phis) {
    const Reg reg = reg_at_entry(phi);
    add(locate(phi->inputs[edge]), reg != kRegCount ? Assembler::in(reg) : slot_of(phi));
  }
  for_each_reg(now_.dirty, [&](Reg reg) {
    const Node* value = now_.values[reg];
    if (!ranges_.is_live_in(to, value)) return;
    const Reg there = reg_at_entry(value);
    if (there == kRegCount || (entry->dirty & bit(there)) == 0) add(Assembler::in(reg), slot_of(value));
  });
  return moves;
}

RegisterAllocator::Assignment RegisterAllocator::choose_entry(const Block* block, size_t edge) {
  const LiveRanges::BlockRange& range = ranges_.of(block);
  // In a loop, a value is worth a register if it is used there before any call.
  const uint32_t horizon = range.is_loop_header ? std::min(range.loop.extent.last, range.loop.first_call) : kNever;
  const auto is_worth_register = [&](const Node* value) {
    return ranges_.next_use(value, range.extent.first) <= horizon;
  };

  Assignment entry;
  RegSet taken = 0;
  const auto put = [&](const Node* value, Reg reg, bool is_dirty) {
    entry.values[reg] = value;
    entry.dirty |= is_dirty ? bit(reg) : 0;
    taken |= bit(reg);
  };
  // A loop's invariants are stored before it starts, so that spilling them inside costs nothing.
  for_each_reg(occupied_, [&](Reg reg) {
    const Node* value = now_.values[reg];
    if (ranges_.is_live_in(block, value) && is_worth_register(value))
      put(value, reg, !range.is_loop_header && (now_.dirty & bit(reg)) != 0);
  });

  std::vector<const Node*> homeless;
  for (const Node* phi : block->phis) {
    const Node* input = phi->inputs[edge];
    const Reg reg = input->is_floating() ? kNoReg : state(input).reg;
    if (range.loop.first_call != kNever && !is_worth_register(phi)) continue;
    if (reg != kNoReg && (class_of(phi) & ~taken & bit(reg)) != 0) {
      put(phi, reg, true);
    } else {
      homeless.push_back(phi);
    }
  }
  for (const Node* phi : homeless) {
    const RegSet free = class_of(phi) & ~taken;
    const Reg preferred = preference(phi);
    if (free != 0)
      put(phi, preferred != kNoReg && (free & bit(preferred)) != 0 ? preferred : std::countr_zero(free), true);
  }

  if (!range.is_loop_header) return entry;
  for (const Node* value : range.live_in) {
    const RegSet free = class_of(value) & ~taken;
    if (state(value).reg == kNoReg && std::popcount(free) > kSpareRegisters && is_worth_register(value))
      put(value, std::countr_zero(free), false);
  }
  return entry;
}

// Registers and slots.

void RegisterAllocator::assign(const Node* value, Reg reg, bool is_dirty) {
  now_.values[reg] = value;
  now_.dirty |= is_dirty ? bit(reg) : 0;
  occupied_ |= bit(reg);
  state(value).reg = reg;
}

void RegisterAllocator::vacate(Reg reg) {
  state(now_.values[reg]).reg = kNoReg;
  now_.values[reg] = nullptr;
  now_.dirty &= ~bit(reg);
  occupied_ &= ~bit(reg);
}

void RegisterAllocator::clean(Reg reg) {
  if ((now_.dirty & bit(reg)) != 0) assembler_.move(Assembler::in(reg), slot_of(now_.values[reg]));
  now_.dirty &= ~bit(reg);
}

// Values whose lives do not overlap share a slot.
Location RegisterAllocator::slot_of(const Node* value) {
  int32_t& slot = state(value).slot;
  if (slot < 0) {
    const LiveRanges::Interval life = ranges_.hull(value);
    const auto is_apart = [&](LiveRanges::Interval used) { return used.last < life.first || life.last < used.first; };
    slot = static_cast<int32_t>(std::ranges::find_if(slots_, is_apart) - slots_.begin());
    if (slot == std::ssize(slots_)) slots_.emplace_back();
    slots_[slot].include(life.first);
    slots_[slot].include(life.last);
  }
  return {Location::kSlot, static_cast<uint64_t>(slot)};
}

Location RegisterAllocator::locate(const Node* value) {
  switch (value->opcode) {
    case Opcode::kConstant:
      return {Location::kConstant, value->type == BasicType::kInt ? static_cast<uint32_t>(value->value)
                                                                  : static_cast<uint64_t>(value->value)};
    case Opcode::kObject: return {Location::kRoot, static_cast<uint64_t>(value->value)};
    case Opcode::kThread: return Assembler::in(kThreadReg);
    default: return state(value).reg != kNoReg ? Assembler::in(state(value).reg) : slot_of(value);
  }
}

Reg RegisterAllocator::preference(const Node* value) {
  const Node* phi = state(value).phi;
  if (phi == nullptr || !is_reached(phi->block)) return state(value).wanted;
  const auto& there = entries_[phi->block->order]->values;
  const auto found = std::ranges::find(there, phi);
  return found != there.end() ? static_cast<Reg>(found - there.begin()) : kNoReg;
}

// Going round the loop is taken to be likelier than leaving it.
uint32_t RegisterAllocator::distance_to_use(const Node* value) const {
  const LiveRanges::Interval loop = ranges_.of(block_).loop.extent;
  const uint32_t next = ranges_.next_use(value, position_);
  if (next <= loop.last) return next - position_;
  const uint32_t again = ranges_.next_use(value, loop.first);
  return again <= loop.last ? loop.last - position_ + again - loop.first : std::max(next, next + kNever / 2);
}

Reg RegisterAllocator::take(RegSet candidates, Reg preferred) {
  candidates &= ~locked_;
  const RegSet free = candidates & ~occupied_;
  Reg chosen = kNoReg;
  if (free != 0) {
    chosen = preferred != kNoReg && (free & bit(preferred)) != 0 ? preferred : std::countr_zero(free);
  } else {
    uint32_t furthest = 0;
    for_each_reg(candidates, [&](Reg reg) {
      const uint32_t distance = distance_to_use(now_.values[reg]);
      if (chosen == kNoReg || distance > furthest) std::tie(chosen, furthest) = std::pair(reg, distance);
    });
    clean(chosen);
    vacate(chosen);
  }
  locked_ |= bit(chosen);
  return chosen;
}

// Nodes.

Reg RegisterAllocator::use(const Node* value) {
  const Location where = locate(value);
  if (where.kind == Location::kRegister) {
    locked_ |= bit(where.value);
    return where.value;
  }
  const Reg reg = take(class_of(value), value->is_floating() ? kNoReg : state(value).wanted);
  assembler_.move(where, Assembler::in(reg));
  if (!value->is_floating()) assign(value, reg, false);
  return reg;
}

void RegisterAllocator::claim(Reg reg) {
  locked_ |= bit(reg);
  const Node* value = now_.values[reg];
  if (value == nullptr) return;
  const RegSet free = class_of(value) & ~occupied_ & ~locked_ & ~(bit(kRax) | bit(kRdx));
  if (free == 0) clean(reg);
  const bool is_dirty = (now_.dirty & bit(reg)) != 0;
  vacate(reg);
  if (free == 0) return;
  assign(value, std::countr_zero(free), is_dirty);
  assembler_.move(Assembler::in(reg), locate(value));
}

Reg RegisterAllocator::define(const Node* node, Reg reused) {
  // Inputs that live on stay locked; temporaries and dying inputs are free to be the result.
  for_each_reg(occupied_, [&](Reg reg) {
    if (state(now_.values[reg]).last_use <= position_) vacate(reg);
  });
  locked_ &= occupied_;
  const auto is_free = [&](Reg reg) { return reg != kNoReg && (class_of(node) & ~occupied_ & bit(reg)) != 0; };
  const Reg preferred = preference(node);
  const Reg reg =
      take(class_of(node), is_free(preferred) && (state(node).phi != nullptr || !is_free(reused)) ? preferred : reused);
  define_in(node, reg);
  return reg;
}

Reg RegisterAllocator::define_apart(const Node* node) {
  const Reg reg = take(class_of(node), preference(node));
  define_in(node, reg);
  return reg;
}

void RegisterAllocator::define_in(const Node* node, Reg reg) {
  WINNOW_CHECK(now_.values[reg] == nullptr);
  assign(node, reg, true);
  if (node->type == BasicType::kReference) references_.push_back(node);
}

void RegisterAllocator::release() {
  locked_ = 0;
  for_each_reg(occupied_, [&](Reg reg) {
    if (state(now_.values[reg]).last_use <= position_) vacate(reg);
  });
}

bool RegisterAllocator::outlives(const Node* value, Node* node) {
  bool is_needed = state(value).last_use > position_;
  if (state(value).last_use == position_)
    node->for_each_state_value([&](const Node* each) { is_needed |= each == value; });
  return is_needed;
}

void RegisterAllocator::spill(RegSet regs, Node* node) {
  for_each_reg(regs & now_.dirty, [&](Reg reg) {
    if (outlives(now_.values[reg], node)) clean(reg);
  });
}

void RegisterAllocator::forget(RegSet regs) {
  for_each_reg(regs & occupied_, [&](Reg reg) { vacate(reg); });
}

// A clean register and its slot are two copies, and a collector must update both.
std::vector<Location> RegisterAllocator::roots(Node* node) {
  std::erase_if(references_, [&](const Node* value) { return !outlives(value, node); });
  std::vector<Location> roots;
  for (const Node* value : references_) {
    const Reg reg = state(value).reg;
    if (reg != kNoReg) roots.push_back(Assembler::in(reg));
    if (reg == kNoReg || (now_.dirty & bit(reg)) == 0) roots.push_back(slot_of(value));
  }
  return roots;
}

}  // namespace winnow::vm::jit
