// One walker for interpreted, compiled, inlined and native frames. The thread is the caller or is stopped.
#pragma once

#include <cstdint>

#include "gc/api/host.h"
#include "support/function_ref.h"
#include "vm/runtime/java_thread.h"
#include "vm/runtime/member.h"

namespace winnow::vm {

struct StackFrame {
  Method* method;
  uint32_t bci;  // zero in a native method
};

// Innermost frame first, until `visit` returns false. On the caller's own stack, `visit` may reach a safepoint.
void walk_stack(JavaThread& thread, FunctionRef<bool(const StackFrame&)> visit);

// All of the thread's roots but its locks.
void scan_thread_roots(JavaThread& thread, gc::ThreadRootVisitor& visitor);

}  // namespace winnow::vm
