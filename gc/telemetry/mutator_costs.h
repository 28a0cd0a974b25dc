// What collection costs a mutator outside pauses, and what the mutator allocates.
#pragma once

#include "gc/telemetry/activity.h"
#include "threads/thread.h"

namespace winnow::gc {

// Marks a running mutator's wait for memory, or a delay that paces it. Pauses that fall inside are not counted
// again, and neither is a stall inside another. The kit marks every allocation that collects, or waits in
// `while_safe`.
class Stall {
 public:
  Stall();
  ~Stall();
  Stall(const Stall&) = delete;
  Stall& operator=(const Stall&) = delete;

 private:
  const Nanoseconds start_;
  const Nanoseconds paused_before_;
};

// A scope that turns into a stall if the thread waits in it. Until then it reads no clock.
class PossibleStall {
 public:
  explicit PossibleStall(Thread& thread);
  ~PossibleStall();
  PossibleStall(const PossibleStall&) = delete;
  PossibleStall& operator=(const PossibleStall&) = delete;

 private:
  Thread& thread_;
};

// Marks a batch of the collector's work that a mutator does, such as emptying a barrier's buffer, marking or
// sweeping. It reads the clock twice, which is too much for one object. No safepoint falls inside.
class Assist {
 public:
  explicit Assist(Thread& thread) : thread_(thread), start_(is_measuring() ? monotonic_time() : 0) {}
  ~Assist() {
    if (start_ == 0) return;
    add_to_own(thread_.assists, 1);
    add_to_own(thread_.assist_time, monotonic_time() - start_);
  }
  Assist(const Assist&) = delete;
  Assist& operator=(const Assist&) = delete;

 private:
  Thread& thread_;
  const Nanoseconds start_;
};

struct MutatorCosts {
  uint64_t allocated_bytes = 0;
  uint64_t slow_path_calls = 0;
  uint64_t logged_entries = 0;
  uint64_t assists = 0;
  uint64_t assist_time = 0;
  uint64_t stalls = 0;
  Nanoseconds stall_time = 0;
};

// Of all threads, living and dead, until now.
MutatorCosts mutator_costs();
// Moves a detaching thread's counts into the totals.
void keep_mutator_costs(Thread& thread);

// Since the last call.
Nanoseconds take_longest_stall();
// Called with the world still stopped, so that every thread that the pause held knows of it.
void count_paused_time(Nanoseconds duration);

}  // namespace winnow::gc
