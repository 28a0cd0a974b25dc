#pragma once

#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Writes every thread's stack and locks, and any deadlocks, to standard output. It needs no room in the heap.
void print_thread_dump(JavaThread& thread);

}  // namespace winnow::vm
