#include <algorithm>
#include <cstdio>
#include <utility>

#include "support/check.h"
#include "support/options.h"
#include "vm/compiler/code/compiled_frames.h"
#include "vm/compiler/x86_64/code_generator.h"

namespace winnow::vm::jit {
namespace {

namespace Inst = x86::Inst;

Option<std::string> print_assembly{"PrintAssemblyOf", "",
                                   "Print the machine code of the methods whose qualified name contains this text"};

// A larger frame could step over the stack's reserve.
constexpr uint32_t kMostFrameSlots = 8192;

x86::CondCode condition_code(Condition condition) {
  using enum x86::CondCode;
  constexpr x86::CondCode kCodes[] = {kE, kNE, kL, kGE, kG, kLE, kB, kAE, kA, kBE};
  return kCodes[std::to_underlying(condition)];
}

bool can_fold_into(const Node* load, const Node* user) {
  if (load->opcode != Opcode::kLoad || load->use_count != 1 || is_floating_point(load->type) ||
      size_shift(load->memory) < 2)
    return false;
  if (user->opcode != Opcode::kGuard && user->opcode != Opcode::kBranch) return false;
  const bool has_own_width = (load->memory == BasicType::kInt) == (user->inputs[0]->type == BasicType::kInt);
  return has_own_width && (user->inputs[0] == load || user->inputs[1] == load);
}

// Whether `user` only asks if the bits that `mask` picks are all zero.
bool is_bit_test(const Node* mask, const Node* user) {
  if (mask->opcode != Opcode::kBinary || mask->arithmetic != Op::kAnd || mask->use_count != 1) return false;
  if (user->opcode != Opcode::kGuard && user->opcode != Opcode::kBranch) return false;
  return user->condition <= Condition::kNotEqual && user->inputs[0] == mask && user->inputs[1]->is_constant() &&
         user->inputs[1]->value == 0;
}

}  // namespace

bool generate_code(Graph& graph, CompiledCode& code) { return CodeGenerator(graph, code).generate(); }

CodeGenerator::CodeGenerator(Graph& graph, CompiledCode& code)
    : graph_(graph),
      code_(code),
      registers_(graph, *this),
      layout_(graph.blocks.rbegin(), graph.blocks.rend()),
      is_done_(graph.blocks.size()),
      past_polls_(graph.blocks.size()) {
  for (size_t i = 0; i < graph.blocks.size(); ++i) labels_.push_back(newLabel());
  std::ranges::stable_partition(layout_, &Block::is_cold);
}

bool CodeGenerator::generate() {
  asmjit::FileLogger printer(stdout);
  if (!(*print_assembly).empty() && code_.method().qualified_name().contains(*print_assembly)) {
    setLogger(&printer);
    commentf("%s", code_.method().qualified_name().c_str());
  }

  adjust_stack(Inst::kIdSub);
  while (!layout_.empty()) {
    const Block* block = layout_.back();
    layout_.pop_back();
    if (is_done_[block->order]) continue;
    // Only in an irreducible loop can a block come before every way into it.
    if (registers_.is_reached(block)) {
      emit_block(block);
    } else {
      layout_.insert(layout_.begin(), block);
    }
  }
  for (const std::function<void()>& emit_piece : out_of_line_) emit_piece();
  resetLogger();

  // An odd number, with the return address, keeps the stack aligned to 16 bytes.
  code_.frame_slots = registers_.slot_count() | 1;
  if (code_.frame_slots > kMostFrameSlots) return false;
  for (const size_t end : stack_adjustments_) overwrite_last_word(end, code_.frame_slots * 8);
  code_.instructions = install(&code_);
  return !code_.instructions.empty();
}

void CodeGenerator::adjust_stack(InstId instruction) {
  long_().emit(instruction, x86::rsp, 0);
  stack_adjustments_.push_back(offset());
}

void CodeGenerator::emit_block(const Block* block) {
  is_done_[block->order] = true;

  bind(labels_[block->order]);
  registers_.start_block(block);
  bool is_in_barrier = false;
  for (size_t i = 0; i < block->nodes.size(); ++i) {
    Node* node = block->nodes[i];
    registers_.advance();
    if (logger() != nullptr && node->is_barrier != is_in_barrier)
      comment(node->is_barrier ? "; barrier" : "; end of barrier");
    is_in_barrier = node->is_barrier;
    if (node != block->terminator() && can_fold_into(node, block->nodes[i + 1])) {
      folded_ = node;
      folded_operand_ = address(node);
      continue;
    }
    if (node != block->terminator() && is_bit_test(node, block->nodes[i + 1]) && is_immediate(node->inputs[1])) {
      folded_ = node;
      folded_operand_ = gp(registers_.use(node->inputs[0]), is_wide(node));
      continue;
    }
    emit_node(node);
    registers_.release();
  }
}

void CodeGenerator::emit_node(Node* node) {
  switch (node->opcode) {
    case Opcode::kParameter: return registers_.define_in(node, kJavaArguments[node->value]);
    case Opcode::kGuard: return emit_guard(node);
    case Opcode::kPoll:
    case Opcode::kStackCheck: return emit_poll(node);
    case Opcode::kCall: return emit_call(node);
    case Opcode::kCallLeaf: return node->block->is_cold ? emit_preserving_call(node) : emit_leaf_call(node);
    case Opcode::kCallRuntime: return emit_preserving_call(node);
    case Opcode::kExit: call_stub(preserving_stubs.side_exit); return add_site(describe(node, false));
    case Opcode::kJump: return follow({registers_.moves_for_jump(node->block), node->block->successors[0]}, true);
    case Opcode::kBranch: return emit_branch(node);
    case Opcode::kSwitch: return emit_switch(node);
    case Opcode::kReturn:
      if (node->inputs[0] != nullptr) move(registers_.locate(node->inputs[0]), in(kRax));
      adjust_stack(Inst::kIdAdd);
      ret();
      return;
    case Opcode::kUnreachable: int3(); return;
    default: return emit_instruction(node);
  }
}

// Branches.

const Block* CodeGenerator::next_block() const {
  const auto next =
      std::find_if(layout_.rbegin(), layout_.rend(), [&](const Block* block) { return !is_done_[block->order]; });
  return next != layout_.rend() ? *next : nullptr;
}

void CodeGenerator::follow(Way way, bool may_fall_through) {
  move_in_parallel(std::move(way.moves));
  if (may_fall_through && way.target == next_block()) return;
  // A back edge makes its header's poll, and so needs no jump of its own.
  if (const Label& past_poll = past_polls_[way.target->order]; past_poll.isValid()) {
    cmp(x86::rsp, in_thread(offsetof(JavaThread, poll_word)));
    jae(past_poll);
  }
  jmp(labels_[way.target->order]);
}

// A successor that only jumps on is skipped, unless it is cold and has work to do or would fix its target's entry.
CodeGenerator::Way CodeGenerator::way_through(const Block* successor) {
  if (successor->nodes.size() == 1 && successor->terminator()->opcode == Opcode::kJump) {
    const Block* target = successor->successors[0];
    if (!successor->is_cold || target->is_cold || registers_.is_reached(target)) {
      Way way{registers_.moves_for_jump(successor), target};
      is_done_[successor->order] = way.moves.empty() || !successor->is_cold;
      if (is_done_[successor->order]) return way;
    }
  }
  registers_.inherit(successor);
  return {{}, successor};
}

x86::CondCode CodeGenerator::compare(const Node* node) {
  const Node* left = node->inputs[0];
  const Node* right = node->inputs[1];
  Node* folded = std::exchange(folded_, nullptr);
  if (folded != nullptr && folded->opcode == Opcode::kBinary) {
    emit(Inst::kIdTest, folded_operand_, asmjit::Imm(folded->inputs[1]->value));
    return condition_code(node->condition);
  }
  if (is_floating_point(left->type)) {
    const x86::Xmm first = xmm(registers_.use(left));
    const bool is_float = left->type == BasicType::kFloat;
    if (node->condition > Condition::kNotEqual) {
      emit(is_float ? Inst::kIdVucomiss : Inst::kIdVucomisd, first, float_operand(right));
      return condition_code(node->condition);
    }
    // No one flag tells equal from unordered, but a mask does.
    emit(is_float ? Inst::kIdVcmpss : Inst::kIdVcmpsd, xmm(kFloatScratch), first, float_operand(right),
         x86::CmpImm::kEQ);
    vmovd(gp(kScratch, false), xmm(kFloatScratch));
    test(gp(kScratch, false), gp(kScratch, false));
    return condition_code(!node->condition);
  }
  const auto operand = [&](const Node* value, bool may_be_immediate) -> asmjit::Operand {
    if (value == folded) return folded_operand_;
    if (may_be_immediate && is_immediate(value)) return asmjit::Imm(value->value);
    return gp(registers_.use(value), is_wide(left));
  };
  const asmjit::Operand first = operand(left, false);
  const asmjit::Operand second = operand(right, true);
  if (folded != nullptr) mark_null_check(folded);
  if (first.isReg() && second.isImm() && right->value == 0) {
    emit(Inst::kIdTest, first, first);
  } else {
    emit(Inst::kIdCmp, first, second);
  }
  return condition_code(node->condition);
}

void CodeGenerator::emit_branch(const Node* node) {
  x86::CondCode condition = compare(node);
  registers_.release();
  Way taken = way_through(node->block->successors[0]);
  Way other = way_through(node->block->successors[1]);
  // The conditional jump should need no moves, and the other way should fall through.
  if (taken.moves.empty() == other.moves.empty() ? taken.target == next_block() : other.moves.empty()) {
    std::swap(taken, other);
    condition = x86::negateCond(condition);
  }
  if (taken.moves.empty()) {
    j(condition, labels_[taken.target->order]);
  } else {
    const Label skip = newLabel();
    j(x86::negateCond(condition), skip);
    follow(std::move(taken), false);
    bind(skip);
  }
  follow(std::move(other), true);
}

void CodeGenerator::emit_switch(const Node* node) {
  const Block* block = node->block;
  const Label table = newLabel();
  mov(gp(kScratch, false), x86::dword_ptr_abs(0, gp(registers_.use(node->inputs[0])), 2));
  refer_to(table);
  jmp(gp(kScratch));
  for (const Block* successor : block->successors) registers_.inherit(successor);
  out_of_line_.emplace_back([=, this] {
    align(asmjit::AlignMode::kData, 4);
    bind(table);
    for (const uint32_t successor : block->cases) {
      embedUInt32(0);
      refer_to(labels_[block->successors[successor]->order]);
    }
  });
}

// Exits and calls.

uint32_t CodeGenerator::describe(Node* node, bool with_roots) {
  return code_.describe_site(*node->state, with_roots ? registers_.roots(node) : std::vector<Location>(),
                             [&](const Node* value) { return registers_.locate(value); });
}

void CodeGenerator::emit_guard(Node* node) {
  const Label exit = newLabel();
  j(x86::negateCond(compare(node)), exit);
  out_of_line_.emplace_back([exit, site = describe(node, false), this] {
    bind(exit);
    call_stub(preserving_stubs.side_exit);
    add_site(site);
  });
}

void CodeGenerator::emit_poll(Node* node) {
  const Label slow = newLabel();
  const Label done = newLabel();
  cmp(x86::rsp, in_thread(offsetof(JavaThread, poll_word)));
  jb(slow);
  if (node == node->block->nodes.front() && registers_.is_loop_header(node->block)) {
    if (!node->block->is_cold) align(asmjit::AlignMode::kCode, 16);
    past_polls_[node->block->order] = done;
  }
  bind(done);
  const auto function = reinterpret_cast<uint64_t>(node->opcode == Opcode::kPoll ? answer_poll : check_stack);
  const void* stub = preserving_stubs.runtime[registers_.uses_float_registers()];
  out_of_line_.emplace_back([=, site = describe(node, true), this] {
    bind(slow);
    mov(gp(kScratch), function);
    call_stub(stub);
    add_site(site);
    jmp(done);
  });
}

void CodeGenerator::pass_arguments(Node* call, std::span<const Reg> regs, RegSet clobbered) {
  registers_.spill(clobbered, call);
  std::vector<Move> moves(call->inputs.size());
  for (size_t i = 0; i < moves.size(); ++i) moves[i] = {registers_.locate(call->inputs[i]), in(regs[i])};
  move_in_parallel(std::move(moves));
  registers_.forget(clobbered);
}

void CodeGenerator::emit_call(Node* node) {
  pass_arguments(node, kCallInputs, kGeneralRegs | kFloatRegs);
  call(x86::qword_ptr(x86::rax, offsetof(Method, compiled_entry)));
  add_site(describe(node, true));
  if (node->type != BasicType::kVoid) registers_.define_in(node, kRax);
}

void CodeGenerator::emit_leaf_call(Node* node) {
  pass_arguments(node, kCArguments, (kGeneralRegs | kFloatRegs) & ~kCalleeSavedInC);
  mov(x86::rax, node->value);
  call(x86::rax);
  if (node->type != BasicType::kVoid) registers_.define_in(node, kRax);
}

// It costs more than a plain call, and leaves the code around it as if there were none.
void CodeGenerator::emit_preserving_call(Node* node) {
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    store(registers_.locate(node->inputs[i]), in_thread(offsetof(JavaThread, runtime_arguments) + i * sizeof(Value)));
  }
  mov(gp(kScratch), node->value);
  const bool is_leaf = node->opcode == Opcode::kCallLeaf;
  call_stub((is_leaf ? preserving_stubs.leaf : preserving_stubs.runtime)[registers_.uses_float_registers()]);
  if (!is_leaf) add_site(describe(node, true));
  if (node->use_count != 0) move(in(kScratch), in(registers_.define(node)));
}

}  // namespace winnow::vm::jit
