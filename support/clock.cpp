#include "support/clock.h"

#include <ctime>

namespace winnow {
namespace {

Nanoseconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

const Nanoseconds loaded_at = monotonic_time();

}  // namespace

Nanoseconds monotonic_time() { return read_clock(CLOCK_MONOTONIC); }
Nanoseconds uptime() { return monotonic_time() - loaded_at; }
Nanoseconds thread_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace winnow
