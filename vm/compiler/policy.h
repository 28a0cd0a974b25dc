// When to compile. Beyond this, compiler.h is its interface.
#pragma once

#include "vm/compiler/code/compiled_code.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm::jit {

// The code has left a frame to the interpreter at `pc`, because it was compiled knowing too little. The frames are
// the interpreter's already, and this may reach a safepoint.
void note_side_exit(JavaThread& thread, CompiledCode& code, RegisterForm& form, const Instruction* pc);

}  // namespace winnow::vm::jit
