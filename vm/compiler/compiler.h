// What the interpreter and the runtime ask of the compiler. On a CPU that has no code generator, no method ever
// becomes hot and the rest is never reached.
#pragma once

#include <cstdint>

#include "gc/api/host.h"
#include "support/function_ref.h"
#include "vm/runtime/activation.h"
#include "vm/runtime/stack_walk.h"

namespace winnow::vm {

// False under -Xint: the interpreter then counts nothing.
bool is_compiler_enabled();
void initialize_compiler();

// What kEnter and kLoop count down from at first.
int32_t calls_before_compiling();
int32_t iterations_before_compiling();

// The counter of a kEnter has run out. This rewinds it, and may reach a safepoint.
void note_hot_method(JavaThread& thread, RegisterForm& form);
// Likewise for a kLoop. Returns code that takes over the frame at this loop, or null.
const void* note_hot_loop(JavaThread& thread, RegisterForm& form, const Instruction* loop);

// The compiled_entry of a method that has no compiled code.
const void* uncompiled_entry(const Method& method);

// Runs compiled code as a callee of the thread's innermost interpreter frame, given the frame that the
// interpreter would have run. A side exit may come back with Activation::must_resume set.
Value call_compiled(JavaThread& thread, Method& method, const void* entry, Value* registers);

// The compiled frames of one activation, innermost first. The first returns false if `visit` did.
bool walk_compiled_frames(ReturnSlot top, FunctionRef<bool(const StackFrame&)> visit);
void scan_compiled_frames(ReturnSlot top, gc::ThreadRootVisitor& visitor);

// Frees the code that depends on a dead loader. The world is stopped.
void discard_dead_code();

}  // namespace winnow::vm
