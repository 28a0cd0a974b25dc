// Runs three threads of real code under every interleaving of their atomic accesses.
//
// The threads are coroutines that yield at each schedule point and futex call. The search is depth-first over
// states, where a state is the actual memory: this program's globals, what it allocated, and the three stacks. It
// backtracks by copying that memory back, and skips states whose hash it has seen.
//
// An access commutes with all others if no other thread uses its word, or none changes it, and then the thread does
// not yield. The search assumes that of every word, and starts again whenever it meets an exception.
//
// Memory is sequentially consistent here, and nothing spins or wakes spuriously. ThreadSanitizer checks the
// memory orders, in the unit tests.
#pragma once

#include <cstddef>

#include "tests/model/simulated_futex.h"

namespace winnow::model {

constexpr int kThreads = 3;

// These two are for set-up. State outside the globals and `operator new` must be named.
void add_state(void* start, size_t size);
// Makes threads yield at an atomic word that others read with plain loads.
void add_shared(const void* address);

// For the threads. Each runs alone, in turn, until it calls this.
void start_interleaving();
// Stands for a loop that changes nothing until `is_ready(argument)`.
void await(bool (*is_ready)(const void*), const void* argument);
void require(bool condition, const char* violation);

// Returns the number of states. At a violation or a deadlock it prints the schedule and exits with status 1.
// Every Counter ends with the sum of its changes over all steps, which shows what the search reached.
size_t explore(void (*set_up)(), void (*body)(int thread), void (*at_end)());

}  // namespace winnow::model
