#include "gc/telemetry/phase.h"

#include <fmt/core.h>

#include <algorithm>

#include "gc/api/heap.h"
#include "gc/telemetry/telemetry.h"
#include "support/log.h"

namespace winnow::gc {
namespace {

LogChannel phase_log{"gc,phases"};
Atomic<const char*> innermost;
Mutex totals_mutex;

std::vector<PhaseTotal>& totals() {
  static auto* const all = new std::vector<PhaseTotal>;  // threads may outlive static destructors
  return *all;
}

}  // namespace

Phase::Phase(const char* name) : name_(name), outer_(innermost.exchange(name, kRelaxed)), start_(monotonic_time()) {}

Phase::~Phase() {
  const Nanoseconds time = monotonic_time() - start_;
  innermost.store(outer_, kRelaxed);
  if (phase_log.enabled())
    phase_log.write(fmt::format("GC({}) {} {:.3f}ms", pause_number(), name_, milliseconds(time)));
  const Locked locked(totals_mutex);
  auto total = std::ranges::find(totals(), name_, &PhaseTotal::name);
  if (total == totals().end()) total = totals().insert(total, {.name = name_});
  ++total->count;
  total->time += time;
}

std::vector<PhaseTotal> phase_totals() {
  const Locked locked(totals_mutex);
  return totals();
}

std::string_view current_phase() {
  const char* name = innermost.load(kRelaxed);
  return name == nullptr ? "" : name;
}

}  // namespace winnow::gc
