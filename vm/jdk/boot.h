// Starting the VM.
#pragma once

#include "support/clock.h"
#include "vm/jni/thread_peer.h"

namespace winnow::vm {

// Makes the heap and brings the class library up, with the caller as the main thread, which it leaves running.
// The options have been parsed. A failure ends the process.
ThreadPeer& boot();

// The uptime at which `boot` returned.
Nanoseconds boot_duration();

}  // namespace winnow::vm
