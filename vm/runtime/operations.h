// The slow halves of instructions, shared by the interpreter and compiled code. Each opens its own HandleScope, and
// may leave an exception pending.
#pragma once

#include <cstdint>

#include "vm/register_form/register_form.h"
#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm::operations {

Object* new_instance(JavaThread& thread, const Class* type);
Object* new_array(JavaThread& thread, const Class* type, int32_t length);
// The lengths are in JavaThread::outgoing.
Object* new_multi_array(JavaThread& thread, const Class* type, int32_t dimensions);
void register_finalizer(JavaThread& thread, Object* object);
void initialize(JavaThread& thread, Class* type);
void unlock(JavaThread& thread, Object* object);
// For a method whose locking may not balance. `inherited` is the count at its entry.
int32_t count_locks(const JavaThread& thread);
void require_lock(JavaThread& thread, const Object* object, int32_t inherited);
void drop_locks(JavaThread& thread, int32_t inherited);
// Null if an exception is pending; only then has a safepoint been reached.
Method* dispatch(JavaThread& thread, Class* receiver, Method* resolved);

// Runs a native method or a builtin, whose frame has been pushed.
Value run_native(JavaThread& thread, Method& method, Value* arguments);

// The method that a call to a Linker goes on to, with the same arguments. Null if an exception is pending.
Method* linker_target(JavaThread& thread, const Method& linker, const Value* arguments);

// Raises what a failed check of this instruction calls for.
void raise_failed_check(JavaThread& thread, const RegisterForm& form, const Instruction* pc, const Value* registers);

// The handler in this frame for the pending exception, or null.
const Instruction* find_handler(JavaThread& thread, const RegisterForm& form, const Instruction* pc);

}  // namespace winnow::vm::operations
