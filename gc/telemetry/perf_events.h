// -XX:PerfEvents: hardware and kernel counters, named as libpfm4 names them.
//
// Each thread has counters of its own, so reading them interrupts nobody. They are pinned: the kernel either counts
// an event all the time or says that it cannot, and never scales up a sample.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace winnow::gc {

constexpr size_t kMostPerfEvents = 8;

struct PerfEvent {
  std::string name;
  bool counts_kernel = false;
};

// Reads the option, and ends the run if this machine cannot count one of its events.
void configure_perf_events();
std::vector<PerfEvent> perf_events();
// Adds CPU time that was spent before there was a counter to the events that count just that, such as task-clock.
void add_earlier_cpu_time(std::span<int64_t, kMostPerfEvents> counts, int64_t nanoseconds);

// Counts every event for the thread that made it. Any thread may read it.
class PerfCounters {
 public:
  PerfCounters();
  ~PerfCounters();
  PerfCounters(const PerfCounters&) = delete;
  PerfCounters& operator=(const PerfCounters&) = delete;

  void read(std::span<int64_t, kMostPerfEvents> counts) const;

 private:
  std::vector<int> descriptors_;
};

}  // namespace winnow::gc
