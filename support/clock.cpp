#include "support/clock.h"

namespace winnow {
namespace {

const Nanoseconds loaded_at = monotonic_time();

}  // namespace

Nanoseconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

Nanoseconds monotonic_time() { return read_clock(CLOCK_MONOTONIC); }
Nanoseconds uptime() { return uptime_at(monotonic_time()); }
Nanoseconds uptime_at(Nanoseconds monotonic) { return monotonic - loaded_at; }
Nanoseconds thread_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }
Nanoseconds process_cpu_time() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace winnow
