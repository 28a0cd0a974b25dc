#include "gc/telemetry/phase.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "gc/api/heap.h"
#include "gc/telemetry/telemetry.h"
#include "gc/telemetry/timeline.h"
#include "support/log.h"

namespace winnow::gc {
namespace {

LogChannel phase_log{"gc,phases"};
Atomic<const char*> shown_in_crash_reports;

thread_local Phase* innermost = nullptr;
// The sum of all that this thread has finished. What it gains during a phase belongs to inner phases.
thread_local PhaseTotal finished;

struct Totals {
  Mutex mutex;
  std::vector<PhaseTotal> of_pause;
  std::vector<PhaseTotal> concurrent;
};

Totals& totals() {
  static auto* const all = new Totals;  // threads may outlive static destructors
  return *all;
}

void accumulate(PhaseTotal& total, const PhaseTotal& phase) {
  total.count += phase.count;
  total.time += phase.time;
  total.work = total.work + phase.work;
}

}  // namespace

void add_phase(std::vector<PhaseTotal>& totals, const PhaseTotal& phase) {
  auto total = std::ranges::find(totals, phase.name, &PhaseTotal::name);
  if (total == totals.end()) total = totals.insert(total, {.name = phase.name});
  accumulate(*total, phase);
}

Phase::Phase(const char* name)
    : name_(name),
      shown_before_(shown_in_crash_reports.exchange(name, kRelaxed)),
      outer_(std::exchange(innermost, this)),
      finished_before_(finished) {
  switch_activity(current_activity());  // a collector's own thread may have no accounts yet
}

Phase::~Phase() {
  const Work work = work_so_far() - work_before_;
  const Nanoseconds end = monotonic_time();
  const PhaseTotal own{.name = name_,
                       .count = 1,
                       .time = end - start_ - (finished.time - finished_before_.time),
                       .work = work - (finished.work - finished_before_.work)};
  accumulate(finished, own);
  innermost = outer_;
  shown_in_crash_reports.store(shown_before_, kRelaxed);

  if (phase_log.enabled()) {
    phase_log.write(fmt::format("GC({}) {} {:.3f}ms", pause_number(), name_, milliseconds(end - start_)));
  }
  if (!is_measuring()) return;
  const bool in_pause = current_activity() == Activity::kPause;
  trace_slice(in_pause ? "phase" : "concurrent", name_, start_, end);
  const Locked locked(totals().mutex);
  add_phase(in_pause ? totals().of_pause : totals().concurrent, own);
}

const char* own_phase_name() { return innermost != nullptr ? innermost->name_ : "other"; }

std::vector<PhaseTotal> take_pause_phases() {
  const Locked locked(totals().mutex);
  return std::exchange(totals().of_pause, {});
}

std::vector<PhaseTotal> concurrent_phase_totals() {
  const Locked locked(totals().mutex);
  return totals().concurrent;
}

std::string_view current_phase() {
  const char* name = shown_in_crash_reports.load(kRelaxed);
  return name == nullptr ? "" : name;
}

}  // namespace winnow::gc
