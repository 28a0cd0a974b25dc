#pragma once

#include <memory>

#include "vm/compiler/code/compiled_code.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm::jit {

// Compiles a whole method, or with a `loop`, code that takes over an interpreter frame there. Null if the method
// is too large or the code cache is full. The thread is running, and safe while it has no need of the heap. The
// code's owner stays loaded until the caller's HandleScope ends.
std::unique_ptr<CompiledCode> compile(JavaThread& thread, RegisterForm& form, const Instruction* loop);

}  // namespace winnow::vm::jit
