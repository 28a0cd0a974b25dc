// A collector's handshakes, measured. What counts is how long each thread is held: the time of its own operation.
#pragma once

#include <vector>

#include "threads/handshakes.h"

namespace winnow::gc {

// Calls `operation(thread)`, inside a handshake with that thread, and records it.
void measure_handshake(Thread& thread, FunctionRef<void(Thread&)> operation);
// As `handshake_all`.
void handshake_mutators(FunctionRef<void(Thread&)> operation, FunctionRef<void()> prologue = [] {});

// The records are numbered in the order in which they ended.
size_t handshake_count();
std::vector<Nanoseconds> handshake_times(size_t first, size_t end);

}  // namespace winnow::gc
