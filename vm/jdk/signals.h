// The signals that Java code handles, and SIGQUIT.
#pragma once

#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Signals that arrive before the dispatcher starts wait for it.
void install_signal_handlers();
void start_signal_dispatcher(JavaThread& thread);

}  // namespace winnow::vm
