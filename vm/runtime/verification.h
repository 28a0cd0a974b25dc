#pragma once

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// JVMS 4.10. It may load classes. On failure an exception is pending.
bool verify_class(JavaThread& thread, Class& type);

}  // namespace winnow::vm
