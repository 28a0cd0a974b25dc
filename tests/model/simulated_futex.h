// What a test scheduler supplies so that simulated_futex.cpp can stand in for the kernel. There are two: the
// exhaustive one (explorer.h) and the seeded one (replay/scheduler.h). Under both, one thread runs at a time.
#pragma once

#include "support/futex.h"

namespace winnow::model {

// A thread may run if `word` is null, or once `deadline` has passed.
struct Sleep {
  const void* word = nullptr;
  Nanoseconds deadline = kNoDeadline;
};

int thread_count();
Sleep& sleep_of(int thread);
Sleep& own_sleep();

// Hands over to the scheduler, until it picks this thread again.
void suspend();
// Lets other threads run, as an atomic access would.
void yield();
// A number below `count`, which the scheduler picks.
int choose(int count);

}  // namespace winnow::model
