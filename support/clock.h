#pragma once

#include <cstdint>

namespace winnow {

using Nanoseconds = int64_t;

Nanoseconds monotonic_time();
Nanoseconds uptime();           // since the VM was loaded
Nanoseconds thread_cpu_time();  // of the calling thread

}  // namespace winnow
