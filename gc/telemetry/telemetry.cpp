#include "gc/telemetry/telemetry.h"

#include <fmt/core.h>

#include <algorithm>

#include "gc/kit/stress.h"
#include "gc/telemetry/timeline.h"
#include "support/log.h"

namespace winnow::gc {
namespace {

LogChannel gc_log{"gc"};
Atomic<uint64_t> pauses;
Atomic<size_t> reported_live_bytes;  // zero once it is recorded

// The time outside any phase goes to two more, so that a pause's phases add up to it.
void complete_phases(PauseRecord& pause) {
  PhaseTotal other{"other", 1, pause.duration - pause.time_to_safepoint, pause.work};
  for (const PhaseTotal& phase : pause.phases) {
    other.time -= phase.time;
    other.work = other.work - phase.work;
  }
  pause.phases.reserve(pause.phases.size() + 2);
  add_phase(pause.phases, {"safepoint", 1, pause.time_to_safepoint});
  add_phase(pause.phases, other);
}

void trace_pause(const PauseRecord& pause) {
  const Nanoseconds end = pause.start + pause.duration;
  trace_slice("pause", fmt::format("Pause {}", pause.name), pause.start, end, pause.json_fields());
  trace_slice("phase", "safepoint", pause.start, pause.start + pause.time_to_safepoint);
  trace_counter("Heap", pause.start, fmt::format(R"("used_bytes":{})", pause.used_before));
  trace_counter("Heap", end,
                fmt::format(R"("used_bytes":{},"committed_bytes":{})", pause.after.used, pause.after.committed));
}

}  // namespace

uint64_t pause_number() { return pauses.load(kRelaxed); }

void count_live_bytes(size_t bytes) { reported_live_bytes.store(bytes, kRelaxed); }

void log_event(std::string_view message) {
  if (gc_log.enabled()) gc_log.write(fmt::format("GC({}) {}", pause_number(), message));
}

Telemetry::Telemetry(std::string_view collector_name, const Collector& collector, const Settings& settings)
    : collector_(collector), initial_heap_(settings.initial_heap), statistics_(collector_name, collector.cycles()) {
  pauses.store(0, kRelaxed);
  for (const Pool& pool : collector.pools()) {
    Usage usage = pool.usage;
    usage.initial = usage.committed;
    pools_.push_back({.name = std::string(pool.name), .now = usage, .peak = usage, .after_collection = usage});
  }
  for (const std::string_view name : collector.cycles()) cycles_.push_back({.name = std::string(name)});
  configure_perf_events();
  open_timeline();
  set_measuring(statistics_.is_wanted() || is_tracing());
  gc_log.write(fmt::format("Using {}", collector_name));
  if (stress_interval() != 0) gc_log.write(fmt::format("Stress with -XX:GCStressSeed={}", stress_seed()));
}

Usage Telemetry::sample_pools() {
  const std::vector<Pool> pools = collector_.pools();
  Usage total{.initial = initial_heap_, .max = collector_.max_bytes()};
  const Locked locked(mutex_);
  for (size_t index = 0; index < pools.size(); ++index) {
    PoolReport& report = pools_[index];
    const Usage& usage = pools[index].usage;
    // The pool's numbers are read one by one while mutators allocate, but a report must be consistent.
    report.now.used = usage.used;
    report.now.committed = std::max(usage.committed, usage.used);
    report.now.max = std::max(usage.max, report.now.committed);
    if (usage.used >= report.peak.used) report.peak = report.now;
    total.used += report.now.used;
    total.committed += report.now.committed;
  }
  total.committed = std::min(total.committed, total.max);
  total.used = std::min(total.used, total.committed);
  peak_used_ = std::max(peak_used_, total.used);
  return total;
}

Usage Telemetry::sample_pools_before_collection() {
  const Usage total = sample_pools();
  const Locked locked(mutex_);
  collection_ = {};
  for (const PoolReport& report : pools_) collection_.before.push_back(report.now);
  return total;
}

Usage Telemetry::sample_pools_after_collection() {
  const Usage total = sample_pools();
  const Locked locked(mutex_);
  for (PoolReport& report : pools_) collection_.after.push_back(report.after_collection = report.now);
  collection_.end = uptime();
  return total;
}

void Telemetry::record_pause(PauseRecord pause) {
  if (gc_log.enabled()) {
    log_event(fmt::format("Pause {}{} {}M->{}M({}M) {:.3f}ms", pause.name,
                          pause.cause.empty() ? "" : fmt::format(" ({})", pause.cause), pause.used_before / kMiB,
                          pause.after.used / kMiB, pause.after.committed / kMiB, milliseconds(pause.duration)));
  }
  pause.number = pauses.fetch_add(1, kRelaxed);
  if (is_measuring()) measure(pause);
  if (pause.cycle == PauseRecord::kNoCycle) return;
  const Locked locked(mutex_);
  ++cycles_[pause.cycle].count;
  cycles_[pause.cycle].time += pause.duration;
  collection_.start = collection_.end - pause.duration;
  collection_.cause = pause.cause;
  cycles_[pause.cycle].last = collection_;
  if (auto* listener = listener_.load(kAcquire)) listener(cycles_[pause.cycle]);
}

void Telemetry::measure(PauseRecord pause) {
  complete_phases(pause);
  count_serial_work(pause.work.serial);
  if (is_tracing()) trace_pause(pause);
  if (!statistics_.is_wanted()) return;
  const size_t live = reported_live_bytes.exchange(0, kRelaxed);
  if (live != 0 || pause.name.starts_with("Full")) statistics_.add_live_bytes(live != 0 ? live : pause.after.used);
  statistics_.add_pause(std::move(pause));
}

void Telemetry::finish() {
  sample_pools();
  trace_living_threads();
  close_timeline();
  const Locked locked(mutex_);
  if (statistics_.is_wanted()) statistics_.write(peak_used_);
}

std::vector<PoolReport> Telemetry::pool_reports() {
  sample_pools();
  const Locked locked(mutex_);
  return pools_;
}

void Telemetry::reset_peak(size_t pool) {
  sample_pools();
  const Locked locked(mutex_);
  pools_[pool].peak = pools_[pool].now;
}

std::vector<CycleReport> Telemetry::cycle_reports() {
  const Locked locked(mutex_);
  return cycles_;
}

}  // namespace winnow::gc
