#include <algorithm>
#include <map>

#include "gc/api/barrier_set.h"
#include "support/check.h"
#include "vm/compiler/backend.h"
#include "vm/compiler/builder/graph_builder.h"
#include "vm/register_form/liveness.h"
#include "vm/runtime/arithmetic.h"
#include "vm/runtime/operations.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;
using When = Liveness::When;

// A switch with fewer cases, or one that fills less of its range, becomes a search.
constexpr size_t kFewestTableCases = 5;
constexpr int64_t kMostTableEntriesPerCase = 6;

void throw_exception(JavaThread& thread, Object* exception) { thread.exception = exception; }

template <class T>
uint64_t remainder_of_bits(Value left, Value right) {
  return Value::of(compute(Op::kRem, left.as<T>(), right.as<T>())).bits;
}

}  // namespace

void GraphBuilder::build(RegisterForm& form, const Instruction* loop) {
  start(new_block(nullptr));
  state_.registers.resize(form.register_count);
  const Instruction* first = loop != nullptr ? loop : form.instructions.data();
  if (loop != nullptr) {
    Node* frame = add(Opcode::kParameter, kLong, {}, kInterpreterFrameParameter);
    form.liveness().for_each_live(loop, When::kBefore, [&](Register live, BasicType type) {
      reg(live) =
          access(Opcode::kLoad, type, type == kReference ? kLong : type, {frame, live * int64_t{sizeof(Value)}});
    });
  } else {
    for_each_argument(*form.method, [&](Register index, BasicType type) {
      if (index < kRegisterArguments)
        reg(index) = add(Opcode::kParameter, type == kReference ? type : kLong, {}, index);
    });
    for_each_argument(*form.method, [&](Register index, BasicType type) {
      reg(index) = index < kRegisterArguments ? from_bits(type, reg(index)) : load_outgoing(index, type);
    });
    if (!form.method->is_static()) reg(0)->is_never_null = true;
  }
  parse(form, FlowGraph(form, first));
  graph_.put_in_order();
}

// An argument or a result crosses a call as the 64 bits of a Value.
Node* GraphBuilder::from_bits(BasicType type, Node* bits) {
  return type == kInt ? convert(kInt, bits) : bitcast(type, bits);
}

std::vector<GraphBuilder::Edge> GraphBuilder::parse(RegisterForm& form, const FlowGraph& flow) {
  const InlineScope* scope =
      graph_.create(InlineScope{&form, frame_ != nullptr ? frame_->scope : nullptr,
                                frame_ != nullptr ? frame_->pc : nullptr, static_cast<uint32_t>(graph_.scopes.size())});
  graph_.scopes.push_back(scope);
  instructions_parsed_ += flow.instruction_count;
  Frame frame{scope, form, flow, frame_, current(), std::vector<Target>(flow.blocks.size())};
  frame_ = &frame;
  const Method& method = *form.method;
  const bool has_receiver = !method.is_static() && flow.blocks[0].first == form.instructions.data();
  // The verifier does not see to it that an object implements an interface.
  if (has_receiver && !method.holder->is_interface()) learn_type(reg(0), *method.holder, false);
  frame.targets[0].edges.push_back({suspend(), std::move(state_)});

  for (frame.block = 0; frame.block < flow.blocks.size(); ++frame.block) {
    if (!start_flow_block(frame.block)) continue;
    const FlowBlock& block = flow.blocks[frame.block];
    for (frame.pc = block.first; frame.pc != block.end && current() != nullptr; frame.pc = frame.pc->next()) {
      compiling_thread_.poll();
      translate(frame.pc);
    }
    if (current() == nullptr) continue;
    if (block.ends_unlinked) {
      terminate(Opcode::kExit, {}, frame_state(FrameState::kResume));
    } else {
      go_to(block.end, suspend());
    }
  }
  frame_ = frame.caller;
  return std::move(frame.returns);
}

bool GraphBuilder::start_flow_block(uint32_t index) {
  Target& target = frame_->targets[index];
  if (target.edges.empty()) return false;
  const FlowBlock& block = frame_->flow.blocks[index];
  if (target.edges.size() > 1) {
    std::vector<Node*> live(frame_->form.register_count);
    frame_->form.liveness().for_each_live(block.first, When::kBefore, [&](Register each, BasicType) {
      live[each] = target.edges.front().state.registers[each];
    });
    target.edges.front().state.registers = std::move(live);
  }
  merge_edges(target.edges);
  if (block.is_loop_header) start_loop(block, target);
  return true;
}

// A register that is null on the first edge is dead.
void GraphBuilder::merge_edges(std::vector<Edge>& edges) {
  state_ = std::move(edges.front().state);
  if (edges.size() == 1) return start(edges.front().block);

  std::vector<Block*> blocks(edges.size());
  std::ranges::transform(edges, blocks.begin(), &Edge::block);
  merge(blocks);
  const std::span<const Edge> others = std::span(edges).subspan(1);
  std::vector<Node*> values;
  for (size_t index = 0; index < state_.registers.size(); ++index) {
    if (reg(index) == nullptr) continue;
    values.assign(1, reg(index));
    for (const Edge& edge : others) values.push_back(edge.state.registers[index]);
    reg(index) = merge_values(values);
  }
  for (const Edge& edge : others) {
    const Memory& other = edge.state.memory;
    std::erase_if(state_.memory.fields,
                  [&](const KnownField& known) { return !std::ranges::contains(other.fields, known); });
    if (other.fresh_object != state_.memory.fresh_object) state_.memory.fresh_object = nullptr;
  }
  edges.clear();
}

void GraphBuilder::start_loop(const FlowBlock& header, Target& target) {
  // A check that has been hoisted resumes just past the kLoop, which might enter the same code again.
  frame_->pc = header.first + 1;
  const bool may_hoist_checks = header.first->op == Op::kLoop && !is_marked(frame_->form, header.first);
  add(Opcode::kLoopEntry, kVoid, {}, 0, may_hoist_checks ? frame_state(FrameState::kResume) : nullptr);
  Block* before = suspend();
  merge({&before, 1}, header.is_irreducible ? frame_->entry : before);
  target.loop_header = current();
  state_.memory = {};
  frame_->form.liveness().for_each_live(header.first, When::kBefore, [&](Register live, BasicType) {
    if (!header.assigned[live] && !header.is_irreducible) return;
    reg(live) = add_phi({&reg(live), 1});
    target.phi_registers.push_back(live);
  });
}

void GraphBuilder::go_to(const Instruction* pc, Block* from) {
  if (from == nullptr) return;
  const uint32_t index = frame_->flow.index_of(pc);
  Target& target = frame_->targets[index];
  if (index > frame_->block) {
    target.edges.push_back({from, state_});
  } else if (target.loop_header != nullptr) {
    jump(graph_, from, target.loop_header);
    for (size_t i = 0; i < target.phi_registers.size(); ++i) {
      graph_.append_input(target.loop_header->phis[i], reg(target.phi_registers[i]));
    }
  } else {
    // Folding has removed the first way into an irreducible loop.
    const Instruction* jump_pc = std::exchange(frame_->pc, pc);
    start(from);
    terminate(Opcode::kExit, {}, frame_state(FrameState::kResume));
    frame_->pc = jump_pc;
  }
}

// Frame states.

FrameState* GraphBuilder::frame_state(FrameState::Purpose purpose) {
  return capture(*frame_, state_.registers, purpose, purpose == FrameState::kResume ? When::kBefore : When::kThrowing);
}

FrameState* GraphBuilder::capture(Frame& frame, Nodes registers, FrameState::Purpose purpose, When when) {
  const bool has_handler = !frame.form.catch_clauses(frame.pc).empty();
  std::vector<FrameState::Binding> bindings;
  const auto bind = [&](Register live, BasicType) {
    if (when != When::kThrowing || !std::ranges::contains(bindings, live, &FrameState::Binding::where)) {
      bindings.push_back({live, registers[live]});
    }
  };
  if (when != When::kThrowing || has_handler) frame.form.liveness().for_each_live(frame.pc, when, bind);
  // A call fails only for want of a receiver, and an unbound register is null.
  if (purpose == FrameState::kFail && !has_arguments(frame.pc->op)) frame.form.for_each_use(frame.pc, bind);

  FrameState* caller = nullptr;
  if (frame.caller != nullptr) {
    const bool may_return = when != When::kThrowing || has_handler;
    FrameState*& cached = frame.caller->suspended_states[may_return ? 1 : 0];
    if (cached == nullptr) {
      cached = capture(*frame.caller, frame.caller->suspended_registers, FrameState::kThrow,
                       may_return ? When::kDuring : When::kThrowing);
    }
    caller = cached;
  }
  const std::span<FrameState::Binding> stored = graph_.allocate<FrameState::Binding>(bindings.size());
  std::ranges::copy(bindings, stored.begin());
  return graph_.create(FrameState{frame.scope, frame.pc, caller, stored, purpose,
                                  has_handler || (caller != nullptr && caller->has_handler)});
}

bool GraphBuilder::require(Test test, FrameState::Purpose purpose) {
  test = simplify(test);
  const std::optional<bool> outcome = decide(test);
  if (!outcome) {
    guard(test, frame_state(purpose));
  } else if (!*outcome) {
    terminate(Opcode::kExit, {}, frame_state(purpose));
  }
  return outcome.value_or(true);
}

// A node that may reach a safepoint.
Node* GraphBuilder::may_throw(Opcode opcode, BasicType type, std::initializer_list<Node*> inputs, const void* value) {
  state_.memory.fresh_object = nullptr;
  return add(opcode, type, inputs, reinterpret_cast<int64_t>(value), frame_state(FrameState::kThrow));
}

// Instructions.

void GraphBuilder::translate(const Instruction* pc) {
  RegisterForm& form = frame_->form;
  if (Class* needed = needs_linking(pc->op) ? class_to_initialize(form, pc) : nullptr) ensure_initialized(*needed);
  const auto field = [&] { return linked<Field>(form, pc); };
  const auto type = [&] { return linked<Class>(form, pc); };
  if (is_type_test(pc->op) && type() == nullptr) {
    require(is_null(reg(pc->op == Op::kCheckCast ? pc->a : pc->b)), FrameState::kResume);
    if (pc->op == Op::kInstanceOf) reg(pc->a) = int_constant(0);
    return;
  }
  switch (pc->op) {
    case Op::kMove: reg(pc->a) = reg(pc->b); return;
    case Op::kConstant: reg(pc->a) = constant(pc->type, static_cast<int64_t>(pc->wide)); return;
    case Op::kOwnMirror: reg(pc->a) = root_constant(form.method->holder->mirror_cell); return;
    case Op::kLoadConstant:
      reg(pc->a) = pc->type == kReference ? root_constant(linked<gc::RootCell>(form, pc))
                                          : constant(register_type(pc->type), linked<Value>(form, pc)->as<int64_t>());
      return;
    case Op::kAdd... Op::kConvert: return translate_arithmetic(pc);

    case Op::kIfEq... Op::kIfLe: return translate_branch(pc);
    case Op::kGoto: return go_to(pc->target(), suspend());
    case Op::kSwitch: {
      const auto* table = from_low_address<SwitchTable>(pc->x);
      return translate_switch(reg(pc->a), {table->cases(), table->count}, pc + table->default_jump);
    }
    case Op::kReturn: return translate_return(pc);
    case Op::kEnter:
      if (frame_->caller == nullptr) may_throw(Opcode::kStackCheck, kVoid, {});
      return;
    case Op::kLoop: may_throw(Opcode::kPoll, kVoid, {}); return;
    case Op::kThrow:
      if (!require_not_null(reg(pc->a))) return;
      call_runtime(throw_exception, kVoid, {reg(pc->a)});
      terminate(Opcode::kUnreachable);
      return;

    case Op::kArrayLength:
      if (require_not_null(reg(pc->b))) reg(pc->a) = array_length(reg(pc->b));
      return;
    case Op::kArrayLoad: return translate_array_load(pc);
    case Op::kArrayStore: return translate_array_store(pc);
    case Op::kGetField:
      if (require_not_null(reg(pc->b))) reg(pc->a) = get_field(reg(pc->b), *field());
      return;
    case Op::kPutField:
      if (require_not_null(reg(pc->b))) put_field(reg(pc->b), *field(), reg(pc->a));
      return;
    case Op::kGetStatic: reg(pc->a) = get_field(root_constant(field()->holder->mirror_cell), *field()); return;
    case Op::kPutStatic: return put_field(root_constant(field()->holder->mirror_cell), *field(), reg(pc->a));
    case Op::kLock:
    case Op::kUnlock: {
      if (!require_not_null(reg(pc->a))) return;
      const bool locks = pc->op == Op::kLock;
      add(locks ? Opcode::kLock : Opcode::kUnlock, kVoid, {reg(pc->a)},
          reinterpret_cast<int64_t>(exact_class(reg(pc->a))),
          frame_state(locks ? FrameState::kResume : FrameState::kThrow));
      state_.memory = {};
      return;
    }

    case Op::kCountLocks: reg(pc->a) = call_runtime(operations::count_locks, kInt, {}); return;
    case Op::kRequireLock: call_runtime(operations::require_lock, kVoid, {reg(pc->a), reg(pc->b)}); return;
    case Op::kDropLocks: call_runtime(operations::drop_locks, kVoid, {reg(pc->a)}); return;

    case Op::kNew: reg(pc->a) = new_instance(*type()); return;
    case Op::kNewArray: reg(pc->a) = new_array(*type(), reg(pc->b)); return;
    case Op::kConstructed: return register_finalizer(reg(pc->a));
    case Op::kCheckCast: return check_cast(reg(pc->a), *type());
    case Op::kInstanceOf: reg(pc->a) = instance_of(reg(pc->b), *type()); return;
    case Op::kNewMultiArray... Op::kInvokeDynamic: return translate_call(pc);
    default: WINNOW_FATAL("the compiler has reached a handler in {}", form.method->qualified_name());
  }
}

void GraphBuilder::translate_arithmetic(const Instruction* pc) {
  Node* left = reg(pc->b);
  if (pc->op == Op::kConvert) {
    reg(pc->a) = convert(pc->type, left);
  } else if (pc->op == Op::kNegate) {
    reg(pc->a) = is_floating_point(pc->type) ? pure(Opcode::kNegate, pc->type, {left})
                                             : binary(Op::kSub, constant(pc->type, 0), left);
  } else if (pc->op == Op::kCompare) {
    reg(pc->a) = pure(Opcode::kCompare, kInt, {left, reg(pc->c)}, pc->x);
  } else if (pc->c == kImmediate) {
    reg(pc->a) = binary(pc->op, left, pc->x);
  } else if (pc->op == Op::kRem && is_floating_point(pc->type)) {
    const auto function = pc->type == kFloat ? remainder_of_bits<float> : remainder_of_bits<double>;
    Node* call = call_leaf(function, kLong, {left, reg(pc->c)});
    call->alias = kNoMemory;
    reg(pc->a) = bitcast(pc->type, call);
  } else if (!pc->can_throw() || require(is_not_zero(reg(pc->c)))) {
    reg(pc->a) = binary(pc->op, left, reg(pc->c));
  }
}

void GraphBuilder::translate_branch(const Instruction* pc) {
  const auto condition = static_cast<Condition>(static_cast<int>(pc->op) - static_cast<int>(Op::kIfEq));
  Node* right = pc->b == kImmediate ? constant(pc->type, static_cast<int16_t>(pc->c)) : reg(pc->b);
  const Arms arms = branch({condition, reg(pc->a), right});
  go_to(pc->target(), arms.if_true);
  go_to(pc->next(), arms.if_false);
}

void GraphBuilder::translate_switch(Node* key, std::span<const SwitchTable::Case> cases, const Instruction* otherwise) {
  const Instruction* pc = frame_->pc;
  const auto go_to_if = [&](Test test, const Instruction* to) {
    const Arms arms = branch(test);
    go_to(to, arms.if_true);
    if (arms.if_false != nullptr) start(arms.if_false);
    return arms.if_false != nullptr;
  };
  if (cases.size() < kFewestTableCases || key->is_constant()) {
    for (const SwitchTable::Case& each : cases) {
      if (!go_to_if({Condition::kEqual, key, int_constant(each.key)}, pc + each.jump)) return;
    }
    return go_to(otherwise, suspend());
  }

  const int64_t range = int64_t{cases.back().key} - cases.front().key + 1;
  if (range > kMostTableEntriesPerCase * std::ssize(cases)) {
    const size_t half = cases.size() / 2;
    const Arms arms = branch({Condition::kLess, key, int_constant(cases[half].key)});
    for (const auto& [arm, part] :
         {std::pair(arms.if_true, cases.first(half)), std::pair(arms.if_false, cases.subspan(half))}) {
      if (arm == nullptr) continue;
      start(arm);
      translate_switch(key, part, otherwise);
    }
    return;
  }

  Node* index = binary(Op::kSub, key, cases.front().key);
  if (!go_to_if({Condition::kAboveOrEqual, index, int_constant(static_cast<int32_t>(range))}, otherwise)) return;
  Block* from = current();
  terminate(Opcode::kSwitch, {index});
  std::vector<const Instruction*> destinations(range, otherwise);
  for (const SwitchTable::Case& each : cases) destinations[int64_t{each.key} - cases.front().key] = pc + each.jump;
  std::map<const Instruction*, uint32_t> successors;
  for (const Instruction* to : destinations) {
    const auto [found, is_new] = successors.try_emplace(to, successors.size());
    if (is_new) go_to(to, add_successor(from));
    from->cases.push_back(found->second);
  }
}

void GraphBuilder::translate_return(const Instruction* pc) {
  Node* result = pc->type != kVoid ? convert(pc->type, reg(pc->a)) : nullptr;
  if (frame_->caller == nullptr) {
    terminate(Opcode::kReturn, {result});
  } else {
    frame_->returns.push_back({suspend(), {{result}, std::move(state_.memory)}});
  }
}

}  // namespace winnow::vm::jit
