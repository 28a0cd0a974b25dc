// The interpreter: direct-threaded code over the register form, in one function.
//
// `r` points at the running frame's registers and `pc` at its instruction. A Java call pushes a frame and jumps; it
// does not recurse in C++. Before anything that may reach a safepoint, SAVE publishes both in the activation.
#include "vm/interpreter/interpreter.h"

#include <algorithm>

#include "gc/api/access.h"
#include "threads/locking.h"
#include "vm/compiler/compiler.h"
#include "vm/interpreter/handler_table.h"
#include "vm/interpreter/quickening.h"
#include "vm/interpreter/steps.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arithmetic.h"
#include "vm/runtime/dispatch.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/operations.h"

namespace winnow::vm {
namespace {

using enum BasicType;
using steps::class_operand;
using When = Liveness::When;

Method& method_of(Value* registers) { return *FrameHeader::of(registers).method; }
RegisterForm& form_at(Value* registers) { return *method_of(registers).form.load(kRelaxed); }

Method* selector_of(const Instruction* call) { return from_low_address<Method>(call->arguments().selector); }

// Threads race on a counter, and may lose counts.
bool count_down(const Instruction* pc) {
  Atomic<int32_t>& counter = atomic_at<int32_t>(reinterpret_cast<uintptr_t>(&pc->x));
  const int32_t left = counter.load(kRelaxed);
  if (left <= 0) return true;
  counter.store(left - 1, kRelaxed);
  return false;
}

// Registers and native frames share one budget.
const Value* register_limit(const JavaThread& thread) {
  const auto native_bytes_left =
      static_cast<ptrdiff_t>(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - thread.stack_limit());
  return thread.register_stack + native_bytes_left / static_cast<ptrdiff_t>(sizeof(Value));
}

void overflow_stack(JavaThread& thread) {
  const HandleScope scope(thread);
  raise_stack_overflow(thread);
}

// Gives a method that has bytecode its first real entry.
const Instruction* enter_first_time(JavaThread& thread, Method& method) {
  const Instruction* entry = handlers.entry(Stub::kNative);
  if (method.builtin.load(kRelaxed) == nullptr) {
    const RegisterForm* form = form_of(method);
    if (form == nullptr) {
      const HandleScope scope(thread);
      raise(thread, "java/lang/InternalError", "{} is too large with its subroutines inlined", method.qualified_name());
      return nullptr;
    }
    entry = interpreted_entry(*form);
  }
  const Instruction* untranslated = handlers.entry(Stub::kTranslate);
  method.interpreter_entry.compare_exchange(untranslated, entry, kAcqRel);
  return entry;
}

// clang-format off
#define OFFSET_OF(label) static_cast<int32_t>(static_cast<char*>(&&label) - static_cast<char*>(&&origin))
#define RUN_HANDLER(offset) goto* (static_cast<char*>(&&origin) + (offset))
#define DISPATCH() RUN_HANDLER(atomic_at<int32_t>(reinterpret_cast<uintptr_t>(&pc->handler)).load(kAcquire))
#define JUMP(distance) do { pc += (distance); DISPATCH(); } while (false)
#define NEXT() JUMP(1)

// Defines a handler. Run in sequence, these statements enter each handler in the table and skip its body.
#define HANDLER(...) NUMBERED_HANDLER(__COUNTER__, __VA_ARGS__)
#define NUMBERED_HANDLER(number, ...) LABELLED_HANDLER(number, __VA_ARGS__)
#define LABELLED_HANDLER(number, ...) \
  define_handler(OFFSET_OF(handler_##number), __VA_ARGS__); if (false) handler_##number:

#define SAVE(moment) (activation.registers = r, activation.pc = pc, activation.when = When::moment)
#define CHECK_EXCEPTION() if (thread.has_exception()) [[unlikely]] goto unwind
#define SLOW_PATH(...) do { SAVE(kBefore); __VA_ARGS__; CHECK_EXCEPTION(); } while (false)
#define FAIL_IF(condition) if (condition) [[unlikely]] goto check_failed
#define POLL() if (thread.poll_requested()) [[unlikely]] goto answer_poll

// What a handler does, given its key: an operation, a type and a variant.
#define KEY(op, type, variant) Op::op, type, Variant::variant
#define DO_STEP(...) FAIL_IF(!(steps::step<KEY(__VA_ARGS__)>(thread, r, pc))); ++pc
#define STEP(...) DO_STEP(__VA_ARGS__); DISPATCH()
// Each outcome has its own indirect jump, so that the processor predicts them apart.
#define BRANCH(...) if (steps::is_taken<KEY(__VA_ARGS__)>(r, pc)) JUMP(pc->x); NEXT()
#define LOOP(op, type, variant) \
  if (Op::op == Op::kGoto) pc += pc->x; \
  POLL(); \
  if (Variant::variant == Variant::kCounting && count_down(pc)) [[unlikely]] goto hot_loop; \
  NEXT()
#define GOTO(...) JUMP(pc->x)
#define RETURN(op, type, variant) \
  const Value result = register_type(type) == kInt ? Value::of(narrow(type, r[pc->a].as<int32_t>())) : r[pc->a]; \
  POP_FRAME(); \
  if (type != kVoid) r[pc->a] = result; \
  JUMP(2)
#define SINGLE(action, ...) HANDLER(KEY(__VA_ARGS__)) { action(__VA_ARGS__); }

#define PLAIN(op, type) SINGLE(STEP, op, type, kPlain)
#define INTEGER(action, op) SINGLE(action, op, kInt, kPlain) SINGLE(action, op, kInt, kImmediate) \
                            SINGLE(action, op, kLong, kPlain) SINGLE(action, op, kLong, kImmediate)
#define NUMERIC(op) INTEGER(STEP, op) PLAIN(op, kFloat) PLAIN(op, kDouble)
#define CONVERT(from, to) SINGLE(STEP, kConvert, k##to, kFrom##from)
#define LOADS(type) PLAIN(kGetField, type) PLAIN(kGetStatic, type) PLAIN(kArrayLoad, type)
#define FIELD_STORES(type) PLAIN(kPutField, type) SINGLE(STEP, kPutField, type, kSpecial) \
                           PLAIN(kPutStatic, type) SINGLE(STEP, kPutStatic, type, kSpecial)
#define STORES(type) FIELD_STORES(type) PLAIN(kArrayStore, type)

// A superinstruction runs a step and then the next instruction, which stays in place for jumps to it. The firsts
// and the seconds are those that came most often in the bundled applications.
#define FUSED(first, action, ...) \
  HANDLER(HandlerTable::Pair{handlers(KEY first), handlers(KEY(__VA_ARGS__))}) { DO_STEP first; action(__VA_ARGS__); }
#define FUSED_CALL(first, stub) \
  HANDLER(HandlerTable::Pair{handlers(KEY first), handlers(Stub::stub)}) { DO_STEP first; goto stub##_handler; }
#define FUSE(...) FUSE_FIRST((__VA_ARGS__))
#define FUSE_FIRST(first) \
  FUSED(first, STEP, kMove, kVoid, kPlain) FUSED(first, STEP, kAdd, kInt, kImmediate) \
  FUSED(first, STEP, kAdd, kInt, kPlain) FUSED(first, STEP, kAnd, kInt, kImmediate) \
  FUSED(first, STEP, kMul, kDouble, kPlain) FUSED(first, STEP, kAdd, kDouble, kPlain) \
  FUSED(first, STEP, kGetField, kInt, kPlain) FUSED(first, STEP, kGetField, kReference, kPlain) \
  FUSED(first, STEP, kPutField, kInt, kPlain) FUSED(first, STEP, kArrayLength, kVoid, kPlain) \
  FUSED(first, STEP, kArrayLoad, kInt, kPlain) FUSED(first, STEP, kArrayLoad, kByte, kPlain) \
  FUSED(first, STEP, kArrayLoad, kReference, kPlain) \
  FUSED(first, BRANCH, kIfEq, kInt, kImmediate) FUSED(first, BRANCH, kIfNe, kInt, kImmediate) \
  FUSED(first, BRANCH, kIfEq, kLong, kImmediate) FUSED(first, BRANCH, kIfNe, kLong, kImmediate) \
  FUSED(first, BRANCH, kIfEq, kInt, kPlain) FUSED(first, BRANCH, kIfNe, kInt, kPlain) \
  FUSED(first, BRANCH, kIfLt, kInt, kPlain) FUSED(first, BRANCH, kIfGe, kInt, kPlain) \
  FUSED(first, GOTO, kGoto, kVoid, kPlain) FUSED(first, LOOP, kGoto, kVoid, kBackEdge) \
  FUSED(first, LOOP, kGoto, kVoid, kCounting) FUSED(first, RETURN, kReturn, kLong, kPlain) \
  FUSED_CALL(first, kCallStatic) FUSED_CALL(first, kCallVirtual) FUSED_CALL(first, kCallInterface)

// Pushes a frame for `target` and enters it; an appendix may follow. Arguments are copied in pairs, whether or not
// both exist.
#define CALL(target, ...) do { \
    Method* const callee = (target); \
    const Arguments& arguments = pc->arguments(); \
    const uint32_t distance = arguments.callee_offset; \
    Value* const frame = r + distance; \
    frame[0] = r[arguments.inline_registers[0]]; \
    frame[1] = r[arguments.inline_registers[1]]; \
    if (arguments.count > 2) { \
      if (arguments.count <= Arguments::kInline) { \
        frame[2] = r[arguments.inline_registers[2]]; \
        frame[3] = r[arguments.inline_registers[3]]; \
      } else { \
        for (unsigned i = 2; i < arguments.count; ++i) frame[i] = r[arguments.registers()[i]]; \
      } \
    } \
    __VA_OPT__(frame[arguments.count] = (__VA_ARGS__);) \
    if (frame > limit) [[unlikely]] goto stack_overflow; \
    FrameHeader::of(frame) = {pc, callee, distance}; \
    r = frame; \
    pc = callee->interpreter_entry.load(kAcquire); \
    POLL(); \
    DISPATCH(); \
  } while (false)
#define RECEIVER() r[pc->arguments().inline_registers[0]].object()
#define DISPATCHED_CALL(stub, lookup) \
  HANDLER(Stub::stub) stub##_handler: { \
    FAIL_IF(RECEIVER() == nullptr); \
    Class& receiver = class_of(RECEIVER()); \
    const CallCache cache = CallCache::of(pc); \
    if (cache.receiver == low_address(&receiver)) CALL(cache.target); \
    Method* target = (lookup); \
    if (target == nullptr || (target != cache.target && !cache.is_megamorphic()) || cache.has_one_class()) [[unlikely]] { \
      goto record_call; \
    } \
    CALL(target); \
  }

#define POP_FRAME() (pc = FrameHeader::of(r).call, r -= FrameHeader::of(r).caller_distance)
// A method without a result leaves the caller's registers alone.
#define FINISH_CALL(value) do { if (pc->type != kVoid) r[pc->a] = (value); JUMP(2); } while (false)

template <class... Key>
[[gnu::noinline]] void define_handler(int32_t offset, Key... key) { handlers(key...) = offset; }

// Runs the activation's frames. Given one without an instruction, it fills in the handler table.
[[gnu::noinline]] Value run(Activation& activation) {
  JavaThread& thread = activation.thread;
  const Value* const limit = register_limit(thread);
  Value* r = nullptr;
  const Instruction* pc = nullptr;
  const void* code = nullptr;
  if (activation.pc != nullptr) goto resume;

origin:
  PLAIN(kMove, kVoid) PLAIN(kConstant, kVoid) PLAIN(kLoadConstant, kVoid) PLAIN(kLoadConstant, kLong)
  HANDLER(Op::kOwnMirror) { r[pc->a] = Value::of(gc::load_root(thread, method_of(r).holder->mirror_cell)); NEXT(); }

  NUMERIC(kAdd) NUMERIC(kSub) NUMERIC(kMul) NUMERIC(kDiv) NUMERIC(kRem)
  INTEGER(STEP, kAnd) INTEGER(STEP, kOr) INTEGER(STEP, kXor)
  INTEGER(STEP, kShl) INTEGER(STEP, kShr) INTEGER(STEP, kUshr)
  PLAIN(kNegate, kInt) PLAIN(kNegate, kLong) PLAIN(kNegate, kFloat) PLAIN(kNegate, kDouble)
  PLAIN(kCompare, kLong) PLAIN(kCompare, kFloat) PLAIN(kCompare, kDouble)
  CONVERT(Int, Byte) CONVERT(Int, Char) CONVERT(Int, Short)
  CONVERT(Int, Long) CONVERT(Int, Float) CONVERT(Int, Double)
  CONVERT(Long, Int) CONVERT(Long, Float) CONVERT(Long, Double)
  CONVERT(Float, Int) CONVERT(Float, Long) CONVERT(Float, Double)
  CONVERT(Double, Int) CONVERT(Double, Long) CONVERT(Double, Float)

  // Control.

  INTEGER(BRANCH, kIfEq) INTEGER(BRANCH, kIfNe) INTEGER(BRANCH, kIfLt)
  INTEGER(BRANCH, kIfGe) INTEGER(BRANCH, kIfGt) INTEGER(BRANCH, kIfLe)
  SINGLE(GOTO, kGoto, kVoid, kPlain)
  HANDLER(Op::kSwitch) { JUMP(from_low_address<SwitchTable>(pc->x)->jump_for(r[pc->a].as<int32_t>())); }
  HANDLER(Op::kSwitch, kVoid, Variant::kDense) {
    const auto* table = from_low_address<SwitchTable>(pc->x);
    const uint32_t index = r[pc->a].as<uint32_t>() - table->cases()[0].key;
    JUMP(index < table->count ? table->cases()[index].jump : table->default_jump);
  }

  SINGLE(LOOP, kLoop, kVoid, kPlain) SINGLE(LOOP, kLoop, kVoid, kCounting)
  SINGLE(LOOP, kGoto, kVoid, kBackEdge) SINGLE(LOOP, kGoto, kVoid, kCounting)

  HANDLER(Op::kThrow) {
    FAIL_IF(r[pc->a].object() == nullptr);
    thread.exception = r[pc->a].object();
    goto unwind;
  }
  HANDLER(Op::kCatch) { r[pc->a] = Value::of(thread.take_exception()); ++pc; POLL(); DISPATCH(); }

  // Objects.

  LOADS(kByte) LOADS(kChar) LOADS(kShort) LOADS(kInt) LOADS(kLong) LOADS(kReference)
  FIELD_STORES(kBoolean) STORES(kByte) STORES(kShort) STORES(kInt) STORES(kLong) STORES(kReference)
  SINGLE(STEP, kGetField, kReference, kSpecial)
  PLAIN(kArrayLength, kVoid) PLAIN(kCheckCast, kVoid) PLAIN(kInstanceOf, kVoid)

  HANDLER(Op::kNew) {
    if (Object* memory = gc::allocate_fast(thread, class_operand(pc).base_size)) [[likely]] {
      r[pc->a] = Value::of(with_header(memory, class_operand(pc)));
      NEXT();
    }
    Object* object = nullptr;
    SLOW_PATH(object = operations::new_instance(thread, &class_operand(pc)));
    r[pc->a] = Value::of(object);
    NEXT();
  }
  HANDLER(Op::kNewArray) {
    Object* array = nullptr;
    SLOW_PATH(array = operations::new_array(thread, &class_operand(pc), r[pc->b].as<int32_t>()));
    r[pc->a] = Value::of(array);
    NEXT();
  }
  HANDLER(Op::kNewMultiArray) {
    for (unsigned i = 0; i < pc->arguments().count; ++i) thread.outgoing[i] = r[pc->arguments().registers()[i]];
    Object* array = nullptr;
    SLOW_PATH(array = operations::new_multi_array(thread, &class_operand(pc), pc->arguments().count));
    FINISH_CALL(Value::of(array));
  }
  HANDLER(Op::kConstructed) {
    if (class_of(r[pc->a].object()).has_finalizer) [[unlikely]] SLOW_PATH(operations::register_finalizer(thread, r[pc->a].object()));
    NEXT();
  }

  HANDLER(Op::kLock) { FAIL_IF(r[pc->a].object() == nullptr); SLOW_PATH(lock(thread, r[pc->a].object())); NEXT(); }
  HANDLER(Op::kUnlock) {
    FAIL_IF(r[pc->a].object() == nullptr);
    SLOW_PATH(operations::unlock(thread, r[pc->a].object()));
    NEXT();
  }

  HANDLER(Op::kCountLocks) { r[pc->a] = Value::of(operations::count_locks(thread)); NEXT(); }
  HANDLER(Op::kRequireLock) {
    SLOW_PATH(operations::require_lock(thread, r[pc->a].object(), r[pc->b].as<int32_t>()));
    NEXT();
  }
  HANDLER(Op::kDropLocks) { SLOW_PATH(operations::drop_locks(thread, r[pc->a].as<int32_t>())); NEXT(); }

  HANDLER(Stub::kLink) {
    if (is_type_test(pc->op) && r[pc->op == Op::kCheckCast ? pc->a : pc->b].object() == nullptr) {
      r[pc->a] = {};
      NEXT();
    }
    int32_t handler = 0;
    SLOW_PATH(handler = quicken(thread, form_at(r), pc));
    RUN_HANDLER(handler);
  }

  // Calls and returns.

  HANDLER(Stub::kCallStatic) kCallStatic_handler: { CALL(selector_of(pc)); }
  HANDLER(Stub::kCallDirect) { FAIL_IF(RECEIVER() == nullptr); CALL(selector_of(pc)); }
  DISPATCHED_CALL(kCallVirtual, &*receiver.vtable()[selector_of(pc)->vtable_index])
  DISPATCHED_CALL(kCallInterface, DispatchTable::of(receiver).find(selector_of(pc)))
  if (false) record_call: {
    Method* target = nullptr;
    SLOW_PATH(target = operations::dispatch(thread, &class_of(RECEIVER()), selector_of(pc)));
    record_call(pc, class_of(RECEIVER()), *target);
    CALL(target);
  }
  HANDLER(Stub::kCallWithAppendix) {
    FAIL_IF(has_receiver(pc->op) && RECEIVER() == nullptr);
    CALL(selector_of(pc), Value::of(steps::load_root(thread, pc->low)));
  }

  SINGLE(RETURN, kReturn, kVoid, kPlain) SINGLE(RETURN, kReturn, kLong, kPlain)
  SINGLE(RETURN, kReturn, kBoolean, kPlain) SINGLE(RETURN, kReturn, kByte, kPlain)
  SINGLE(RETURN, kReturn, kChar, kPlain) SINGLE(RETURN, kReturn, kShort, kPlain)
  HANDLER(Stub::kExit) { return r[0]; }

  // Entries to a method.

  HANDLER(Op::kEnter) {
    if (count_down(pc)) [[unlikely]] {
      SAVE(kBefore);
      note_hot_method(thread, form_at(r));
      if (method_of(r).interpreter_entry.load(kAcquire) == handlers.entry(Stub::kCompiled)) goto enter_compiled;
    }
    NEXT();
  }
  HANDLER(Stub::kTranslate) {
    SAVE(kBefore);
    pc = enter_first_time(thread, method_of(r));
    if (pc == nullptr) goto unwind_caller;
    DISPATCH();
  }
  HANDLER(Stub::kNative) {
    SAVE(kBefore);
    const Value result = operations::run_native(thread, method_of(r), r);
    POP_FRAME();
    CHECK_EXCEPTION();
    FINISH_CALL(result);
  }
  HANDLER(Stub::kAbstract) {
    {
      // The error belongs to the caller.
      const Class& receiver = class_of(r[0].object());
      const Method& missing = method_of(r);
      POP_FRAME();
      SAVE(kThrowing);
      const HandleScope scope(thread);
      raise_abstract_method(thread, &receiver, missing);
    }
    goto unwind;
  }
  HANDLER(Stub::kLinker) {
    SAVE(kBefore);
    Method* target = operations::linker_target(thread, method_of(r), r);
    if (target == nullptr) goto unwind_caller;
    FrameHeader::of(r).method = target;
    pc = target->interpreter_entry.load(kAcquire);
    DISPATCH();
  }
  HANDLER(Stub::kCompiled) { goto enter_compiled; }

  FUSE(kMove, kVoid, kPlain) FUSE(kConstant, kVoid, kPlain)
  FUSE(kAdd, kInt, kImmediate) FUSE(kAdd, kInt, kPlain) FUSE(kMul, kDouble, kPlain) FUSE(kAdd, kDouble, kPlain)
  FUSE(kGetField, kInt, kPlain) FUSE(kGetField, kReference, kPlain) FUSE(kGetField, kByte, kPlain)
  FUSE(kGetField, kLong, kPlain) FUSE(kGetStatic, kByte, kPlain) FUSE(kPutField, kInt, kPlain)
  FUSE(kArrayLoad, kInt, kPlain) FUSE(kArrayLoad, kByte, kPlain) FUSE(kArrayLoad, kReference, kPlain)
  FUSE(kArrayLength, kVoid, kPlain) FUSE(kCheckCast, kVoid, kPlain)
  return {};

hot_loop:
  SAVE(kBefore);
  code = note_hot_loop(thread, form_at(r), pc);
  if (code == nullptr) NEXT();
  goto run_compiled;

enter_compiled:
  code = method_of(r).compiled_entry.load(kAcquire);
run_compiled: {
    Value* const frame = r;
    POP_FRAME();
    SAVE(kDuring);
    const Value result = call_compiled(thread, method_of(frame), code, frame);
    activation.compiled_top = nullptr;
    if (activation.must_resume) [[unlikely]] goto resume;
    CHECK_EXCEPTION();
    FINISH_CALL(result);
  }

resume:
  activation.must_resume = false;
  r = activation.registers;
  pc = activation.pc;
  CHECK_EXCEPTION();
  DISPATCH();

answer_poll:
  SAVE(kBefore);
  thread.answer_poll();
  DISPATCH();

stack_overflow:
  SAVE(kBefore);
  overflow_stack(thread);
  goto unwind;

check_failed:
  SAVE(kBefore);
  operations::raise_failed_check(thread, form_at(r), pc, r);
  goto unwind;

unwind_caller:
  POP_FRAME();
unwind:
  if (FrameHeader::of(r).method == nullptr) return {};
  SAVE(kThrowing);
  pc = operations::find_handler(thread, form_at(r), pc);
  if (pc == nullptr) goto unwind_caller;
  DISPATCH();
}
// clang-format on

// False if the stack is full.
bool push_call(Activation& activation, Method& method) {
  JavaThread& thread = activation.thread;
  if (activation.registers > register_limit(thread)) [[unlikely]] {
    overflow_stack(thread);
    return false;
  }
  activation.push(method, method.interpreter_entry.load(kAcquire));
  for (unsigned i = 0; i < method.argument_count; ++i) activation.registers[i] = thread.outgoing[i];
  thread.poll();
  return true;
}

}  // namespace

void initialize_interpreter() {
  Activation activation(JavaThread::current(), nullptr);
  run(activation);
  handlers.make_entries();
}

Value interpret_call(JavaThread& thread, Method& method) {
  Activation activation(thread, handlers.exit_call());
  return push_call(activation, method) ? run(activation) : Value{};
}

Value call_native_method(JavaThread& thread, Method& method) {
  Activation activation(thread, handlers.exit_call());
  return push_call(activation, method) ? operations::run_native(thread, method, activation.registers) : Value{};
}

Value interpret_frames(JavaThread& thread, FunctionRef<void(Activation&)> push_frames) {
  Activation activation(thread, handlers.exit_call());
  push_frames(activation);
  return run(activation);
}

}  // namespace winnow::vm
