// What is measured of every collector: pauses and pools, for the log, the trace and the statistics.
#pragma once

#include <string_view>
#include <vector>

#include "gc/kit/collector.h"
#include "gc/telemetry/statistics.h"
#include "threads/mutex.h"

namespace winnow::gc {

inline double milliseconds(Nanoseconds time) { return static_cast<double>(time) / 1e6; }

// The number that the log gives to the present pause, or else to the next.
uint64_t pause_number();
// Writes "GC(number) message" to -Xlog:gc.
void log_event(std::string_view message);

// Reports what a trace of the whole heap found alive. After a pause that is named "Full" and reports nothing, the
// bytes in use stand in.
void count_live_bytes(size_t bytes);

// Any thread may call its methods.
class Telemetry {
 public:
  Telemetry(std::string_view collector_name, const Collector& collector, const Settings& settings);

  // These update the pools' reports, and return the usage of the whole heap.
  Usage sample_pools();
  Usage sample_pools_before_collection();
  Usage sample_pools_after_collection();
  // The leader calls it after the release, with the collection mutex still held.
  void record_pause(PauseRecord pause);

  std::vector<PoolReport> pool_reports();
  std::vector<CycleReport> cycle_reports();
  void reset_peak(size_t pool);
  void set_listener(void (*listener)(const CycleReport&)) { listener_.store(listener, kRelease); }
  Statistics& statistics() { return statistics_; }
  // Completes the statistics file and the trace.
  void finish();

 private:
  void measure(PauseRecord pause);

  const Collector& collector_;
  const size_t initial_heap_;
  Statistics statistics_;

  Atomic<void (*)(const CycleReport&)> listener_;

  Mutex mutex_;
  std::vector<PoolReport> pools_;
  std::vector<CycleReport> cycles_;
  CollectionReport collection_;  // the one under way
  size_t peak_used_ = 0;
};

}  // namespace winnow::gc
