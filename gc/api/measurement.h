// What a host tells the heap's telemetry. docs/formats.md describes what comes out.
#pragma once

#include <string_view>

#include "support/clock.h"

namespace winnow::gc {

// These bracket the period that the statistics report apart from warm-up. A running mutator calls them. The last
// period counts, and one that is still open ends with the run.
void begin_measurement();
void end_measurement();

// Charges the calling thread's time to the compiler from now on.
void become_compiler_thread();

bool is_tracing();
// Adds a slice that ends now to the calling thread's lane of the trace. `start` is on the monotonic clock.
void trace_slice(std::string_view category, std::string_view name, Nanoseconds start);

}  // namespace winnow::gc
