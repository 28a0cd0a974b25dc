#include "vm/runtime/operations.h"

#include <algorithm>
#include <vector>

#include "threads/locking.h"
#include "vm/jdk/method_handles.h"
#include "vm/jni/native_call.h"
#include "vm/register_form/linking.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/resolution.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm::operations {

Object* new_instance(JavaThread& thread, const Class* type) {
  const HandleScope scope(thread);
  return vm::new_instance(thread, *type);
}

Object* new_array(JavaThread& thread, const Class* type, int32_t length) {
  const HandleScope scope(thread);
  return vm::new_array(thread, *type, length);
}

Object* new_multi_array(JavaThread& thread, const Class* type, int32_t dimensions) {
  const HandleScope scope(thread);
  std::vector<int32_t> lengths;
  for (const Value length : std::span(thread.outgoing, dimensions)) lengths.push_back(length.as<int32_t>());
  return vm::new_multi_array(thread, *type, lengths);
}

void register_finalizer(JavaThread& thread, Object* object) {
  const HandleScope scope(thread);
  vm::register_finalizer(thread, thread.handle(object));
}

void initialize(JavaThread& thread, Class* type) {
  const HandleScope scope(thread);
  vm::initialize(thread, *type);
}

void unlock(JavaThread& thread, Object* object) {
  if (winnow::unlock(thread, object)) return;
  const HandleScope scope(thread);
  raise(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

int32_t count_locks(const JavaThread& thread) { return static_cast<int32_t>(thread.locks.size()); }

void require_lock(JavaThread& thread, const Object* object, int32_t inherited) {
  const std::span own(thread.locks.base + std::min(inherited, count_locks(thread)), thread.locks.top);
  // The unlock that follows refuses null.
  if (object == nullptr || std::any_of(own.rbegin(), own.rend(), [&](auto entry) { return entry.object() == object; }))
    return;
  const HandleScope scope(thread);
  raise(thread, "java/lang/IllegalMonitorStateException");
}

void drop_locks(JavaThread& thread, int32_t inherited) {
  if (count_locks(thread) <= inherited) return;
  while (count_locks(thread) > inherited) unlock(thread, thread.locks.top[-1].object());
  const HandleScope scope(thread);
  raise(thread, "java/lang/IllegalMonitorStateException");
}

Method* dispatch(JavaThread& thread, Class* receiver, Method* resolved) {
  const HandleScope scope(thread);
  return vm::dispatch(thread, *receiver, *resolved);
}

Value run_native(JavaThread& thread, Method& method, Value* arguments) {
  const HandleScope scope(thread);
  const Builtin function = method.builtin.load(kRelaxed);
  const auto run = [&] {
    return function != nullptr ? function(thread, arguments) : call_native(thread, method, arguments);
  };
  if (!method.is_synchronized()) return run();

  const Handle locked = thread.handle(method.is_static() ? mirror_of(thread, *method.holder) : arguments[0].object());
  lock(thread, locked.get());
  const Value result = run();
  const bool is_reference = method.result_type == BasicType::kReference && !thread.has_exception();
  const Handle returned = thread.handle(is_reference ? result.object() : nullptr);
  const Handle thrown = thread.handle(thread.take_exception());
  unlock(thread, locked.get());
  if (!thread.has_exception()) thread.exception = thrown.get();
  return is_reference ? Value::of(returned.get()) : result;
}

Method* linker_target(JavaThread& thread, const Method& linker, const Value* arguments) {
  const auto target_of = [](const Object* member) {
    return from_low_address<Method>(member_name_target.in<uint32_t>(member));
  };
  if (linker.linker == Linker::kInvokeBasic) {
    return target_of(lambda_form_entry.load(thread, method_handle_form.load(thread, arguments[0].object())));
  }
  Method* target = target_of(arguments[linker.argument_count - 1].object());
  if (linker.linker == Linker::kLinkToStatic) return target;
  if (arguments[0].object() == nullptr) {
    const HandleScope scope(thread);
    raise_null_pointer(thread);
    return nullptr;
  }
  return linker.linker == Linker::kLinkToSpecial ? target : dispatch(thread, &class_of(arguments[0].object()), target);
}

void raise_failed_check(JavaThread& thread, const RegisterForm& form, const Instruction* pc, const Value* registers) {
  const HandleScope scope(thread);
  switch (pc->op) {
    case Op::kDiv:
    case Op::kRem: return raise(thread, "java/lang/ArithmeticException", "/ by zero");
    case Op::kCheckCast: return raise_class_cast(thread, class_of(registers[pc->a].object()), *linked<Class>(form, pc));
    case Op::kArrayLoad:
    case Op::kArrayStore: {
      const Object* array = registers[pc->b].object();
      const auto index = registers[pc->c].as<int32_t>();
      if (array == nullptr) break;
      if (index < 0 || index >= array->length()) return raise_array_index(thread, index, array->length());
      return raise_with_message(thread, "java/lang/ArrayStoreException",
                                class_of(registers[pc->a].object()).external_name());
    }
    default: break;
  }
  raise_null_pointer(thread);
}

const Instruction* find_handler(JavaThread& thread, const RegisterForm& form, const Instruction* pc) {
  for (const CatchClause& clause : form.catch_clauses(pc)) {
    if (clause.class_index == 0) return &form.instructions[clause.handler];
    const HandleScope scope(thread);
    const Handle thrown = thread.handle(thread.take_exception());
    // If the class cannot be resolved, that error is thrown in the exception's place.
    const Class* caught = resolve_class(thread, *form.method->holder, clause.class_index);
    if (caught == nullptr) continue;
    thread.exception = thrown.get();
    if (is_instance(thread.exception, *caught)) return &form.instructions[clause.handler];
  }
  return nullptr;
}

}  // namespace winnow::vm::operations
