// All monitors, in one array that status words index: inflation, deflation and sweeping.
#pragma once

#include "threads/lock_stack.h"
#include "threads/lock_word.h"
#include "threads/monitor.h"

namespace winnow {

// Address space for every index. Pages are touched as monitors are first used.
inline Monitor* monitor_table = nullptr;
void reserve_monitor_table();

// `word` is inflated.
inline Monitor& monitor_of(uint32_t word) { return monitor_table[word >> status::kPayloadShift]; }

// The object's monitor, made if it has none. Whoever held the lock still does. A safepoint; the monitor is good
// until the next one, or for as long as the thread uses it.
Monitor& inflate(Thread& thread, const PendingObject& object);

}  // namespace winnow
