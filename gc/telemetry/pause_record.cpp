#include "gc/telemetry/pause_record.h"

#include <fmt/core.h>

#include "gc/telemetry/json_text.h"
#include "gc/telemetry/mutator_costs.h"
#include "support/counter.h"

namespace winnow::gc {
namespace {

Counter all_copied_bytes{"gc.copied_bytes"};
Counter all_promoted_bytes{"gc.promoted_bytes"};

std::string work_fields(const Work& work) {
  return fmt::format(R"("work_ms":{},"serial_ms":{},"critical_path_ms":{})", json_milliseconds(work.total()),
                     json_milliseconds(work.serial), json_milliseconds(work.critical_path()));
}

}  // namespace

void count_copied_bytes(size_t bytes) { all_copied_bytes.add(static_cast<int64_t>(bytes)); }
void count_promoted_bytes(size_t bytes) { all_promoted_bytes.add(static_cast<int64_t>(bytes)); }

std::string PauseRecord::json_fields() const {
  std::string text = fmt::format(
      R"("number":{},"name":{},"cause":{},"start_ms":{},"duration_ms":{},"time_to_safepoint_ms":{},{},)"
      R"("used_before_bytes":{},"used_after_bytes":{},"committed_bytes":{},"copied_bytes":{},"promoted_bytes":{},)"
      R"("phases_ms":{{)",
      number, json_string(name), json_string(cause.empty() ? "Concurrent Cycle" : cause),
      json_milliseconds(uptime_at(start)), json_milliseconds(duration), json_milliseconds(time_to_safepoint),
      work_fields(work), used_before, after.used, after.committed, copied_bytes, promoted_bytes);
  for (const PhaseTotal& phase : phases) {
    if (&phase != phases.data()) text += ',';
    text += json_string(phase.name) + ':' + json_milliseconds(phase.time);
  }
  return text + '}';
}

PauseMeter::PauseMeter(Nanoseconds requested, Nanoseconds stopped)
    : requested_(requested),
      stopped_(stopped),
      copied_before_(all_copied_bytes.value()),
      promoted_before_(all_promoted_bytes.value()) {}

PauseRecord PauseMeter::finish(PauseRecord pause) const {
  pause.start = requested_;
  pause.time_to_safepoint = stopped_ - requested_;
  pause.work = work_so_far() - work_before_;
  pause.copied_bytes = all_copied_bytes.value() - copied_before_;
  pause.promoted_bytes = all_promoted_bytes.value() - promoted_before_;
  pause.phases = take_pause_phases();
  // Once it has woken the mutators, this thread may not run again for a time slice that they do not lose.
  pause.duration = monotonic_time() - requested_;
  count_paused_time(pause.duration);
  return pause;
}

}  // namespace winnow::gc
