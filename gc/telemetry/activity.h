// Whose work a thread is doing, and what that has cost in CPU time and in -XX:PerfEvents.
//
// A thread reads its own clock and counters when it changes activity, and charges the difference to the activity
// that it leaves. No share is found by subtraction, so the shares can be checked against the process's total.
#pragma once

#include <array>
#include <cstdint>

#include "gc/telemetry/perf_events.h"
#include "support/clock.h"

namespace winnow::gc {

enum class Activity : uint8_t { kMutator, kPause, kConcurrent, kCompiler };
constexpr std::array kActivityNames{"mutator", "pause", "concurrent", "compiler"};

struct Cost {
  Nanoseconds cpu = 0;
  std::array<int64_t, kMostPerfEvents> events{};
};
using ActivityCosts = std::array<Cost, kActivityNames.size()>;

// Whether an option asks for figures. If not, nothing here reads a CPU clock. It is set before threads attach.
void set_measuring(bool measuring);
bool is_measuring();
// The calling thread's CPU time, or zero when not measuring.
Nanoseconds measured_cpu_time();

// A thread that has never said otherwise leads concurrent work.
Activity current_activity();
// Returns the one before. The first call gives the thread its accounts and its lane in the trace.
Activity switch_activity(Activity activity);

// Of all threads, living and dead, until now.
ActivityCosts activity_costs();
// Ends the lanes of the threads that are still alive.
void trace_living_threads();

}  // namespace winnow::gc
