#pragma once

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// JVMS 4.10.2, for class files that have no stack maps. The JDK's libverify does it. On failure an exception is
// pending.
bool verify_by_type_inference(JavaThread& thread, Class& type);

}  // namespace winnow::vm
