#pragma once

#include "vm/runtime/java_thread.h"
#include "vm/runtime/member.h"

namespace winnow::vm {

// Runs a JNI method, binding it on first use. `arguments` are roots. The caller has pushed its frame, opened a
// HandleScope and taken its lock. A result narrower than int comes back extended, and a boolean as 0 or 1.
Value call_native(JavaThread& thread, Method& method, Value* arguments);

// RegisterNatives. Null unbinds the method.
void bind_native(Method& method, void* function);

}  // namespace winnow::vm
