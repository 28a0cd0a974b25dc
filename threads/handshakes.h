// The handshakes that a collector needs to visit roots outside its pauses. safepoint.h has the plain one.
#pragma once

#include "threads/safepoint.h"

namespace winnow {

// From the start of `prologue` until the last operation ends, no pause begins and no thread attaches or detaches.
void handshake_all(FunctionRef<void(Thread&)> operation, FunctionRef<void()> prologue);

// Runs `operation` for each thread before that thread runs again, but after the release, so that no thread waits for
// another's. All have run when the world's destructor returns, and `operation` must last until then.
void handshake_on_release(const StoppedWorld& world, FunctionRef<void(Thread&)> operation);

}  // namespace winnow
