#pragma once

#include "vm/runtime/activation.h"

namespace winnow::vm {

void initialize_interpreter();

// Runs a method on the arguments in JavaThread::outgoing.
Value interpret_call(JavaThread& thread, Method& method);
// The same for a native method, without the interpreter's loop.
Value call_native_method(JavaThread& thread, Method& method);

// Runs the frames that `push_frames` pushes, until the first of them returns. If an exception is pending, the last
// of them has just thrown it.
Value interpret_frames(JavaThread& thread, FunctionRef<void(Activation&)> push_frames);

}  // namespace winnow::vm
