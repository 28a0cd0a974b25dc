// What the ways of blocking share.
#pragma once

#include "threads/locking.h"
#include "threads/thread_record.h"

namespace winnow {

// The most turns between two attempts on a busy lock.
constexpr unsigned kLockSpinGap = 256;

// Tells the host what the thread is doing about its pending object.
void set_blocked_state(Thread& thread, BlockedState state);

// Sleeps, safe, until the thread's parker is signalled. Returns false if the deadline passed first.
inline bool await_signal(Thread& thread, Nanoseconds deadline) {
  const SafeScope safe(thread);
  return thread.record().parker.await(deadline);
}

}  // namespace winnow
