// Counts of acquisitions by kind. They cost the fast path a load and a store, so -XX:+LockStatistics asks for them.
#pragma once

#include "threads/thread.h"

namespace winnow {

inline bool counting_acquisitions = false;

void initialize_lock_statistics();
// Moves an ending thread's counts into the totals.
void keep_lock_statistics(Thread& thread);

}  // namespace winnow
