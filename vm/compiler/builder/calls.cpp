#include <algorithm>

#include "support/options.h"
#include "vm/compiler/backend.h"
#include "vm/compiler/builder/graph_builder.h"
#include "vm/compiler/compiler.h"
#include "vm/interpreter/quickening.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/method_handles.h"
#include "vm/runtime/dispatch.h"
#include "vm/runtime/operations.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;

Option<bool> inlining{"Inline", true, "Inline calls in compiled code"};

// In instructions of the register form that have run.
constexpr uint32_t kTrivialCallee = 8;
constexpr uint32_t kSmallCallee = 20;
constexpr uint32_t kHotCallee = 40;
constexpr uint32_t kHotCalleeInLoop = 90;
constexpr uint32_t kCompilationBudget = 600;
constexpr uint32_t kCompilationLimit = 6000;  // even for methods that ask to be inlined
constexpr uint32_t kMostLevels = 9;
constexpr uint32_t kMostForcedLevels = 60;

constexpr int64_t kOutgoing = offsetof(JavaThread, outgoing);

bool is_hot(const RegisterForm& form) {
  const int32_t calls_left = atomic_at<int32_t>(reinterpret_cast<uintptr_t>(&form.instructions[0].x)).load(kRelaxed);
  return form.compilation.load(kRelaxed) != nullptr || calls_left < calls_before_compiling() / 2;
}

}  // namespace

void GraphBuilder::translate_call(const Instruction* pc) {
  std::vector<Node*> arguments;
  for (const Register each : std::span(pc->arguments().registers(), pc->arguments().count))
    arguments.push_back(reg(each));
  Node* result = nullptr;
  if (pc->op == Op::kNewMultiArray) {
    pass_in_memory(arguments, 0);
    result = call_runtime(operations::new_multi_array, kReference,
                          {metadata(linked<Class>(frame_->form, pc)), int_constant(pc->arguments().count)});
  } else if (!has_receiver(pc->op) || require_not_null(arguments[0])) {
    const CallLink& link = *linked<CallLink>(frame_->form, pc);
    if (link.appendix != nullptr) arguments.push_back(root_constant(link.appendix));
    result = link.dispatch == CallLink::kDirect ? call_direct(*link.method, arguments)
                                                : call_dispatched(*link.method, arguments, true);
  }
  if (current() != nullptr && pc->type != kVoid) reg(pc->a) = result;
}

void GraphBuilder::pass_in_memory(Nodes arguments, size_t first) {
  for (size_t i = first; i < arguments.size(); ++i) {
    store(kLong, {thread(), kOutgoing + static_cast<int64_t>(i * sizeof(Value))}, arguments[i]);
  }
}

// Speculates that the receiver is like those that the interpreter has seen. If it is not, the interpreter makes
// the call and widens the profile, so the next compilation does better.
Node* GraphBuilder::call_dispatched(Method& selector, Nodes arguments, bool is_profiled) {
  Node* receiver = arguments[0];
  const bool is_interface = selector.holder->is_interface();
  if (const Class* exact = exact_class(receiver)) {
    Method* target = nullptr;
    if (is_interface) {
      target = DispatchTable::of(*exact).find(&selector);
    } else if (is_subtype(*exact, *selector.holder)) {  // if not, this code cannot be reached
      target = exact->vtable()[selector.vtable_index];
    }
    if (target != nullptr) return call_direct(*target, arguments);
  } else if (const CallCache cache = is_profiled ? CallCache::of(frame_->pc) : CallCache{}; cache.has_one_class()) {
    Class& seen = *from_low_address<Class>(cache.receiver);
    dependencies_.add_from_profile(seen);
    if (!require({Condition::kEqual, load_class(receiver), metadata(&seen)}, FrameState::kResume)) return nullptr;
    learn_type(receiver, seen, true);
    return call_direct(*cache.target, arguments);
  } else if (cache.has_one_target() && inlining_limit(*cache.target) > 0) {
    dependencies_.add_from_profile(*cache.target->holder);
    if (!require({Condition::kEqual, look_up_target(selector, receiver), metadata(cache.target)}, FrameState::kResume))
      return nullptr;
    return call_direct(*cache.target, arguments);
  }
  return emit_call(look_up_target(selector, receiver), arguments);
}

Node* GraphBuilder::look_up_target(Method& selector, Node* receiver) {
  Node* type = load_class(receiver);
  if (selector.holder->is_interface()) return may_throw(Opcode::kInterfaceTarget, kInt, {type}, &selector);
  return load_immutable(kInt,
                        {type, static_cast<int64_t>(sizeof(Class) + selector.vtable_index * sizeof(Low<Method>))});
}

// With a constant method handle every step folds, and the call is as direct as any other.
Node* GraphBuilder::call_linker(Method& linker, Nodes arguments) {
  Node* member = arguments.back();
  if (linker.linker == Linker::kInvokeBasic) {
    member = get_field(get_field(arguments[0], method_handle_form.field()), lambda_form_entry.field());
  } else {
    arguments = arguments.first(arguments.size() - 1);
  }
  Node* target = get_field(member, member_name_target.field());
  const bool is_dispatched = linker.linker == Linker::kLinkToVirtual || linker.linker == Linker::kLinkToInterface;
  const bool needs_receiver = is_dispatched || linker.linker == Linker::kLinkToSpecial;
  if (needs_receiver && !require(!is_null(arguments[0]), FrameState::kResume)) return nullptr;

  if (!target->is_constant()) {
    if (is_dispatched) target = call_runtime(operations::dispatch, kInt, {load_class(arguments[0]), target});
    return emit_call(target, arguments);
  }
  Method& method = *target->pointer<Method>();
  dependencies_.add(*method.holder);
  const bool is_bound = !method.holder->is_interface() && method.vtable_index == Method::kNoVtableIndex;
  return is_dispatched && !is_bound ? call_dispatched(method, arguments, false) : call_direct(method, arguments);
}

Node* GraphBuilder::call_direct(Method& method, Nodes arguments) {
  dependencies_.add(*method.holder);
  if (method.linker != Linker::kNone) return call_linker(method, arguments);
  if (Node* result = nullptr; try_intrinsic(method, arguments, result)) return result;

  if (const Builtin attempt = attempt_of(method)) return call_after_attempt(attempt, method, arguments);
  if (const Builtin function = method.builtin.load(kRelaxed)) {
    if (!is_leaf_builtin(method)) return emit_call(metadata(&method), arguments);
    pass_in_memory(arguments, 0);
    state_.memory.fields.clear();
    state_.memory.fresh_object = nullptr;  // the builtin may publish it
    const BasicType type = frame_->pc->type == kVoid || frame_->pc->type == kReference ? frame_->pc->type : kLong;
    return call_result(call_leaf(function, type, {thread(), binary(Op::kAdd, thread(), kOutgoing)}));
  }

  if (const uint32_t limit = inlining_limit(method)) {
    RegisterForm& form = *method.form.load(kAcquire);
    const FlowGraph flow(form, form.instructions.data());
    if (flow.instruction_count <= limit && flow.can_return) return inline_call(form, flow, arguments);
  }
  return emit_call(metadata(&method), arguments);
}

Node* GraphBuilder::call_after_attempt(Builtin attempt, Method& method, Nodes arguments) {
  pass_in_memory(arguments, 0);
  Node* bits = call_leaf(attempt, kLong, {thread(), binary(Op::kAdd, thread(), kOutgoing)});
  Join done;
  arrive_if({Condition::kNotEqual, bits, long_constant(kAttemptGaveUp.as<int64_t>())}, done,
            frame_->pc->type != kVoid ? call_result(bits) : nullptr, Rarely::kFalse);
  // Reading the arguments back spares the common path from keeping them.
  std::vector<Node*> again;
  for_each_argument(method, [&](Register index, BasicType type) { again.push_back(load_outgoing(index, type)); });
  return finish(done, emit_call(metadata(&method), again));
}

Node* GraphBuilder::load_outgoing(Register index, BasicType type) {
  return access(Opcode::kLoad, type, type == kReference ? kLong : type,
                {thread(), kOutgoing + static_cast<int64_t>(index * sizeof(Value))});
}

Node* GraphBuilder::emit_call(Node* method, Nodes arguments) {
  pass_in_memory(arguments, kRegisterArguments);
  std::vector<Node*> inputs{method};
  inputs.insert(inputs.end(), arguments.begin(),
                arguments.begin() + std::min<ptrdiff_t>(std::ssize(arguments), kRegisterArguments));
  const BasicType type = frame_->pc->type == kVoid || frame_->pc->type == kReference ? frame_->pc->type : kLong;
  Node* call = append(graph_.new_node(Opcode::kCall, type, inputs));
  call->state = frame_state(FrameState::kThrow);
  state_.memory = {};
  return call_result(call);
}

Node* GraphBuilder::call_result(Node* bits) {
  return bits->type == kVoid ? nullptr : from_bits(register_type(frame_->pc->type), bits);
}

// The most instructions that the method may have and be inlined here; zero if it may not be.
uint32_t GraphBuilder::inlining_limit(Method& method) {
  const RegisterForm* form = method.form.load(kAcquire);
  if (!*inlining || form == nullptr || method.dont_inline || instructions_parsed_ > kCompilationLimit) return 0;
  uint32_t levels = 0;
  uint32_t forced_levels = 0;
  uint32_t recursions = 0;
  bool is_in_loop = false;
  for (const Frame* frame = frame_; frame != nullptr; frame = frame->caller) {
    ++(frame->form.method->force_inline ? forced_levels : levels);
    recursions += &frame->form == form ? 1 : 0;
    is_in_loop |= frame->flow.blocks[frame->block].loop_depth > 0;
  }
  if (method.force_inline)
    return forced_levels < kMostForcedLevels && (recursions == 0 || method.is_lambda_form) ? kCompilationLimit : 0;

  uint32_t limit = kTrivialCallee;
  if (instructions_parsed_ < kCompilationBudget && levels < kMostLevels) {
    limit = !is_hot(*form) ? kSmallCallee : is_in_loop ? kHotCalleeInLoop : kHotCallee;
  }
  // Most of a method may never have run, but not nearly all of it.
  return recursions > 1 || levels > 2 * kMostLevels || form->instructions.size() > 5 * limit ? 0 : limit;
}

Node* GraphBuilder::inline_call(RegisterForm& form, const FlowGraph& flow, Nodes arguments) {
  Frame& caller = *frame_;
  std::vector<Node*> registers(form.register_count);
  std::ranges::copy(arguments, registers.begin());
  caller.suspended_registers = std::exchange(state_.registers, std::move(registers));
  std::ranges::fill(caller.suspended_states, nullptr);

  std::vector<Edge> returns = parse(form, flow);
  if (returns.empty()) return nullptr;
  merge_edges(returns);
  Node* result = reg(0);
  state_.registers = std::move(caller.suspended_registers);
  return result;
}

}  // namespace winnow::vm::jit
