// The errors that a class remembers: those of resolution (JVMS 5.4.3) and of initialisation (JVMS 5.5).
#pragma once

#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Raises an error with the class, message and cause of an earlier one, and the stack trace of now.
void raise_again(JavaThread& thread, Object* earlier);

// Raises what a static initialiser has thrown: an Error as it is, anything else inside ExceptionInInitializerError.
void raise_initialization_failure(JavaThread& thread, Handle thrown);

// The cause for later uses of the class. It tells of `thrown` without keeping it, or the classes on its stack, alive.
// Null if there is no room to make it; no exception is left pending.
Object* summarize_initialization_failure(JavaThread& thread, Handle thrown);

}  // namespace winnow::vm
