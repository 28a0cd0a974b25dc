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
#include "vm/jdk/builtins.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arithmetic.h"
#include "vm/runtime/dispatch.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/operations.h"

namespace winnow::vm {
namespace {

using enum BasicType;
using When = Liveness::When;

// Every load acquires, which is free on x86-64, so volatile loads need no handlers of their own.
template <BasicType kType>
[[gnu::always_inline]] inline Value load(JavaThread& thread, Object* holder, size_t offset) {
  if constexpr (kType == kReference)
    return Value::of(gc::load(thread, holder, offset));
  else
    return Value::of(atomic_at<TypeOf<kType>>(holder->address() + offset).load(kAcquire));
}

template <BasicType kType, bool kIsVolatile = false>
[[gnu::always_inline]] inline void store(JavaThread& thread, Object* holder, size_t offset, Value value) {
  if constexpr (kType == kReference) {
    gc::store(thread, holder, offset, value.object());
    if (kIsVolatile) fence(kSeqCst);
  } else {
    const auto bits = value.as<TypeOf<kType>>();
    atomic_at<TypeOf<kType>>(holder->address() + offset)
        .store(kType == kBoolean ? bits & 1 : bits, kIsVolatile ? kSeqCst : kRelaxed);
  }
}

template <BasicType kType>
size_t element_offset(uint32_t index) {
  return array_base_offset(kType) + (size_t{index} << size_shift(kType));
}

bool is_bad_index(const Object* array, uint32_t index) {
  return array == nullptr || index >= static_cast<uint32_t>(array->length());
}

template <BasicType kType>
bool may_store(const Object* array, Value& value) {
  if constexpr (kType == kByte) {
    if (class_of(array).component->primitive_type == kBoolean) value.bits &= 1;
  } else if constexpr (kType == kReference) {
    return value.object() == nullptr || is_subtype(class_of(value.object()), *class_of(array).component);
  }
  return true;
}

Method& method_of(Value* registers) { return *FrameHeader::of(registers).method; }
RegisterForm& form_at(Value* registers) { return *method_of(registers).form.load(kRelaxed); }
Class& class_operand(const Instruction* pc) { return *from_low_address<Class>(pc->high); }
Method* selector_of(const Instruction* call) { return from_low_address<Method>(call->arguments().selector); }
gc::RootCell* cell_at(uint32_t address) { return from_low_address<gc::RootCell>(address); }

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
  if (find_builtin(method) == nullptr) {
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

#define BINARY(op, type) \
  HANDLER(Op::op, type) { \
    using T = TypeOf<type>; \
    FAIL_IF(Op::op >= Op::kDiv && std::is_integral_v<T> && r[pc->c].as<T>() == 0); \
    r[pc->a] = Value::of(compute(Op::op, r[pc->b].as<T>(), r[pc->c].as<T>())); \
    NEXT(); \
  }
#define BINARY_IMMEDIATE(op, type) \
  HANDLER(Op::op, type, Variant::kImmediate) { \
    r[pc->a] = Value::of(compute<TypeOf<type>>(Op::op, r[pc->b].as<TypeOf<type>>(), pc->x)); \
    NEXT(); \
  }
#define INTEGER_BINARY(op) BINARY(op, kInt) BINARY(op, kLong) BINARY_IMMEDIATE(op, kInt) BINARY_IMMEDIATE(op, kLong)
#define NUMERIC_BINARY(op) INTEGER_BINARY(op) BINARY(op, kFloat) BINARY(op, kDouble)

#define NEGATE(type) HANDLER(Op::kNegate, type) { r[pc->a] = Value::of(negate(r[pc->b].as<TypeOf<type>>())); NEXT(); }
#define COMPARE(type) \
  HANDLER(Op::kCompare, type) { \
    r[pc->a] = Value::of(three_way(r[pc->b].as<TypeOf<type>>(), r[pc->c].as<TypeOf<type>>(), pc->x)); \
    NEXT(); \
  }
#define CONVERT(from, to) \
  HANDLER(Op::kConvert, k##to, Variant::kFrom##from) { \
    r[pc->a] = Value::of(convert<TypeOf<k##to>>(r[pc->b].as<TypeOf<k##from>>())); \
    NEXT(); \
  }

// Each outcome has its own indirect jump, so that the processor predicts them apart.
#define BRANCH_IF(condition) if (condition) JUMP(pc->x); NEXT()
#define TYPED_BRANCH(op, type) \
  HANDLER(Op::op, type) { BRANCH_IF(holds(Op::op, r[pc->a].as<TypeOf<type>>(), r[pc->b].as<TypeOf<type>>())); } \
  HANDLER(Op::op, type, Variant::kImmediate) { \
    BRANCH_IF(holds<TypeOf<type>>(Op::op, r[pc->a].as<TypeOf<type>>(), static_cast<int16_t>(pc->c))); \
  }
#define BRANCH(op) TYPED_BRANCH(op, kInt) TYPED_BRANCH(op, kLong)

#define LOADS(type) \
  HANDLER(Op::kGetField, type) { \
    Object* holder = r[pc->b].object(); \
    FAIL_IF(holder == nullptr); \
    r[pc->a] = load<type>(thread, holder, pc->high); \
    NEXT(); \
  } \
  HANDLER(Op::kGetStatic, type) { \
    r[pc->a] = load<type>(thread, gc::load_root(thread, cell_at(pc->low)), pc->high); \
    NEXT(); \
  } \
  HANDLER(Op::kArrayLoad, type) { \
    Object* array = r[pc->b].object(); \
    const auto index = r[pc->c].as<uint32_t>(); \
    FAIL_IF(is_bad_index(array, index)); \
    r[pc->a] = load<type>(thread, array, element_offset<type>(index)); \
    NEXT(); \
  }
#define FIELD_STORES(type, variant) \
  HANDLER(Op::kPutField, type, Variant::variant) { \
    Object* holder = r[pc->b].object(); \
    FAIL_IF(holder == nullptr); \
    store<type, Variant::variant == Variant::kSpecial>(thread, holder, pc->high, r[pc->a]); \
    NEXT(); \
  } \
  HANDLER(Op::kPutStatic, type, Variant::variant) { \
    Object* mirror = gc::load_root(thread, cell_at(pc->low)); \
    store<type, Variant::variant == Variant::kSpecial>(thread, mirror, pc->high, r[pc->a]); \
    NEXT(); \
  }
#define STORES(type) FIELD_STORES(type, kPlain) FIELD_STORES(type, kSpecial)
#define ARRAY_STORE(type) \
  HANDLER(Op::kArrayStore, type) { \
    Object* array = r[pc->b].object(); \
    const auto index = r[pc->c].as<uint32_t>(); \
    Value value = r[pc->a]; \
    FAIL_IF(is_bad_index(array, index) || !may_store<type>(array, value)); \
    store<type>(thread, array, element_offset<type>(index), value); \
    NEXT(); \
  }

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
  HANDLER(Stub::stub) { \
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
#define RETURN(value) do { const Value result = (value); POP_FRAME(); r[pc->a] = result; JUMP(2); } while (false)
#define NARROW_RETURN(type) HANDLER(Op::kReturn, type) { RETURN(Value::of(narrow(type, r[pc->a].as<int32_t>()))); }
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
  HANDLER(Op::kMove) { r[pc->a] = r[pc->b]; NEXT(); }
  HANDLER(Op::kConstant) { r[pc->a].bits = pc->wide; NEXT(); }
  HANDLER(Op::kOwnMirror) { r[pc->a] = Value::of(gc::load_root(thread, method_of(r).holder->mirror_cell)); NEXT(); }
  HANDLER(Op::kLoadConstant) { r[pc->a] = Value::of(gc::load_root(thread, cell_at(pc->high))); NEXT(); }
  HANDLER(Op::kLoadConstant, kLong) { r[pc->a] = *from_low_address<Value>(pc->high); NEXT(); }

  NUMERIC_BINARY(kAdd) NUMERIC_BINARY(kSub) NUMERIC_BINARY(kMul) NUMERIC_BINARY(kDiv) NUMERIC_BINARY(kRem)
  INTEGER_BINARY(kAnd) INTEGER_BINARY(kOr) INTEGER_BINARY(kXor)
  INTEGER_BINARY(kShl) INTEGER_BINARY(kShr) INTEGER_BINARY(kUshr)
  NEGATE(kInt) NEGATE(kLong) NEGATE(kFloat) NEGATE(kDouble)
  COMPARE(kLong) COMPARE(kFloat) COMPARE(kDouble)
  CONVERT(Int, Byte) CONVERT(Int, Char) CONVERT(Int, Short)
  CONVERT(Int, Long) CONVERT(Int, Float) CONVERT(Int, Double)
  CONVERT(Long, Int) CONVERT(Long, Float) CONVERT(Long, Double)
  CONVERT(Float, Int) CONVERT(Float, Long) CONVERT(Float, Double)
  CONVERT(Double, Int) CONVERT(Double, Long) CONVERT(Double, Float)

  // Control.

  BRANCH(kIfEq) BRANCH(kIfNe) BRANCH(kIfLt) BRANCH(kIfGe) BRANCH(kIfGt) BRANCH(kIfLe)
  HANDLER(Op::kGoto) { JUMP(pc->x); }
  HANDLER(Op::kSwitch) { JUMP(from_low_address<SwitchTable>(pc->x)->jump_for(r[pc->a].as<int32_t>())); }
  HANDLER(Op::kSwitch, kVoid, Variant::kDense) {
    const auto* table = from_low_address<SwitchTable>(pc->x);
    const uint32_t index = r[pc->a].as<uint32_t>() - table->cases()[0].key;
    JUMP(index < table->count ? table->cases()[index].jump : table->default_jump);
  }

  HANDLER(Op::kLoop) { POLL(); NEXT(); }
  HANDLER(Op::kGoto, kVoid, Variant::kBackEdge) { pc += pc->x; POLL(); NEXT(); }
  HANDLER(Op::kLoop, kVoid, Variant::kCounting) {
    POLL();
    if (count_down(pc)) [[unlikely]] goto hot_loop;
    NEXT();
  }
  HANDLER(Op::kGoto, kVoid, Variant::kCounting) {
    pc += pc->x;
    POLL();
    if (count_down(pc)) [[unlikely]] goto hot_loop;
    NEXT();
  }

  HANDLER(Op::kThrow) {
    FAIL_IF(r[pc->a].object() == nullptr);
    thread.exception = r[pc->a].object();
    goto unwind;
  }
  HANDLER(Op::kCatch) { r[pc->a] = Value::of(thread.take_exception()); ++pc; POLL(); DISPATCH(); }

  // Objects.

  LOADS(kByte) LOADS(kChar) LOADS(kShort) LOADS(kInt) LOADS(kLong) LOADS(kReference)
  STORES(kBoolean) STORES(kByte) STORES(kShort) STORES(kInt) STORES(kLong) STORES(kReference)
  ARRAY_STORE(kByte) ARRAY_STORE(kShort) ARRAY_STORE(kInt) ARRAY_STORE(kLong) ARRAY_STORE(kReference)
  HANDLER(Op::kGetField, kReference, Variant::kSpecial) {
    FAIL_IF(r[pc->b].object() == nullptr);
    r[pc->a] = Value::of(gc::load_weak(thread, r[pc->b].object(), pc->high));
    NEXT();
  }
  HANDLER(Op::kArrayLength) {
    FAIL_IF(r[pc->b].object() == nullptr);
    r[pc->a] = Value::of(r[pc->b].object()->length());
    NEXT();
  }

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

  HANDLER(Op::kCheckCast) {
    FAIL_IF(r[pc->a].object() != nullptr && !is_subtype(class_of(r[pc->a].object()), class_operand(pc)));
    NEXT();
  }
  HANDLER(Op::kInstanceOf) { r[pc->a] = Value::of(is_instance(r[pc->b].object(), class_operand(pc))); NEXT(); }
  HANDLER(Op::kLock) { FAIL_IF(r[pc->a].object() == nullptr); SLOW_PATH(lock(thread, r[pc->a].object())); NEXT(); }
  HANDLER(Op::kUnlock) {
    FAIL_IF(r[pc->a].object() == nullptr);
    SLOW_PATH(operations::unlock(thread, r[pc->a].object()));
    NEXT();
  }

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

  HANDLER(Stub::kCallStatic) { CALL(selector_of(pc)); }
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
    CALL(selector_of(pc), Value::of(gc::load_root(thread, cell_at(pc->low))));
  }

  HANDLER(Op::kReturn) { POP_FRAME(); JUMP(2); }
  HANDLER(Op::kReturn, kLong) { RETURN(r[pc->a]); }
  NARROW_RETURN(kBoolean) NARROW_RETURN(kByte) NARROW_RETURN(kChar) NARROW_RETURN(kShort)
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
