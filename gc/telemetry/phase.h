// Phase events. Each goes to -Xlog:gc+phases, the trace and the statistics file.
#pragma once

#include <string_view>
#include <vector>

#include "gc/telemetry/work.h"

namespace winnow::gc {

// What a phase took itself, without the phases inside it. So phases add up.
struct PhaseTotal {
  std::string_view name;
  uint64_t count = 0;
  Nanoseconds time = 0;
  Work work{};
};

// Adds `phase` to the total of its name.
void add_phase(std::vector<PhaseTotal>& totals, const PhaseTotal& phase);

// Times a scope, on the thread that leads a pause or a concurrent cycle. The name is a string literal.
class Phase {
 public:
  explicit Phase(const char* name);
  ~Phase();
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;

 private:
  friend const char* own_phase_name();

  const char* const name_;
  const char* const shown_before_;
  Phase* const outer_;
  const Nanoseconds start_ = monotonic_time();
  const Work work_before_ = work_so_far();
  const PhaseTotal finished_before_;
};

// Of the calling thread's innermost phase.
const char* own_phase_name();
// The phases that the calling thread has finished in its pause.
std::vector<PhaseTotal> take_pause_phases();
// Of all phases outside pauses.
std::vector<PhaseTotal> concurrent_phase_totals();

}  // namespace winnow::gc
