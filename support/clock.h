#pragma once

#include <cstdint>
#include <ctime>

namespace winnow {

using Nanoseconds = int64_t;

Nanoseconds read_clock(clockid_t clock);
Nanoseconds monotonic_time();
Nanoseconds uptime();  // since the VM was loaded
Nanoseconds uptime_at(Nanoseconds monotonic);
Nanoseconds thread_cpu_time();  // of the calling thread
Nanoseconds process_cpu_time();

}  // namespace winnow
