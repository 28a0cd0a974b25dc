// The ways out of the VM.
#pragma once

#include "vm/jni/thread_peer.h"

namespace winnow::vm {

// Ends the process without running shutdown hooks. The caller is running.
[[noreturn]] void halt(int status);

// DestroyJavaVM: waits for the threads that are not daemons, runs the shutdown hooks, ends the caller's thread and
// stops the daemons for good. The caller is running.
void shut_down(ThreadPeer& peer);

}  // namespace winnow::vm
