// -XX:TraceFile: events in the Chrome trace format, which Perfetto opens. They are written as the run goes, so the
// trace takes no memory. Any thread may call these, and times are on the monotonic clock. gc/api/measurement.h has
// `is_tracing`.
#pragma once

#include <string_view>

#include "gc/api/measurement.h"

namespace winnow::gc {

void open_timeline();
// Writes out what has gathered, if that is much. Call it after a pause, whose own events wait for no disk.
void flush_timeline();
// Later events are dropped.
void close_timeline();

// On the calling thread's lane. `arguments` is the inside of a JSON object.
void trace_slice(std::string_view category, std::string_view name, Nanoseconds start, Nanoseconds end,
                 std::string_view arguments = "");
void trace_instant(std::string_view name);
void trace_counter(std::string_view name, Nanoseconds time, std::string_view arguments);
// Names a lane, and gives it a slice for the life of its thread until now.
void trace_thread(int thread_id, std::string_view name, Nanoseconds start);

}  // namespace winnow::gc
