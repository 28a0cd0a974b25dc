// What is measured of every collector: pauses, pools, the log and the statistics file.
#pragma once

#include <cstdio>
#include <string_view>
#include <vector>

#include "gc/kit/collector.h"
#include "threads/mutex.h"

namespace winnow::gc {

inline double milliseconds(Nanoseconds time) { return static_cast<double>(time) / 1e6; }

// The number that the log gives to the present pause, or else to the next.
uint64_t pause_number();
// Writes "GC(number) message" to -Xlog:gc.
void log_event(std::string_view message);

struct PauseRecord {
  std::string_view name;
  std::string_view cause;
  size_t cycle = 0;
  size_t used_before = 0;
  Usage after;
  Nanoseconds time_to_safepoint = 0;
  Nanoseconds duration = 0;  // from the request to the release
};

// Any thread may call its methods.
class Telemetry {
 public:
  Telemetry(std::string_view collector_name, const Collector& collector, const Settings& settings);

  // These update the pools' reports, and return the usage of the whole heap.
  Usage sample_pools();
  Usage sample_pools_before_collection();
  Usage sample_pools_after_collection();
  void record_pause(const PauseRecord& pause);

  std::vector<PoolReport> pool_reports();
  std::vector<CycleReport> cycle_reports();
  void reset_peak(size_t pool);
  void set_listener(void (*listener)(const CycleReport&)) { listener_.store(listener, kRelease); }
  void write_statistics();

 private:
  void open_statistics_file();

  std::string_view collector_name_;
  const Collector& collector_;
  const size_t initial_heap_;
  std::FILE* statistics_file_ = nullptr;

  Atomic<void (*)(const CycleReport&)> listener_;

  Mutex mutex_;
  std::vector<PoolReport> pools_;
  std::vector<CycleReport> cycles_;
  CollectionReport collection_;  // the one under way
  size_t peak_used_ = 0;
  Nanoseconds pause_total_ = 0;
  Nanoseconds pause_max_ = 0;
  Nanoseconds time_to_safepoint_ = 0;
};

}  // namespace winnow::gc
