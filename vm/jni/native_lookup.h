// Finding the C function behind a native method.
#pragma once

#include "vm/runtime/java_thread.h"
#include "vm/runtime/member.h"

namespace winnow::vm {

// Loads libjava, which holds the natives that the class library needs before it can load libraries itself.
void open_java_library();
void* find_in_java_library(const char* symbol);

// Null if an exception is pending.
void* find_native_function(JavaThread& thread, const Method& method);

}  // namespace winnow::vm
