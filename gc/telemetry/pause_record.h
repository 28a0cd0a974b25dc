// What is recorded of one stop of the world.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gc/api/heap.h"
#include "gc/telemetry/phase.h"

namespace winnow::gc {

struct PauseRecord {
  static constexpr size_t kNoCycle = SIZE_MAX;  // a service pause

  std::string_view name;
  std::string_view cause;
  size_t cycle = 0;
  size_t used_before = 0;
  Usage after{};

  Nanoseconds start = 0;  // the request to stop, on the monotonic clock
  Nanoseconds time_to_safepoint = 0;
  Nanoseconds duration = 0;  // from the request to the release

  // Only when measuring.
  uint64_t number = 0;
  Work work{};
  int64_t copied_bytes = 0;
  int64_t promoted_bytes = 0;
  std::vector<PhaseTotal> phases{};  // with "safepoint" and "other", they make up the duration

  // The inside of a JSON object.
  std::string json_fields() const;
};

// Measures a pause. Its leader makes it once the world has stopped.
class PauseMeter {
 public:
  PauseMeter(Nanoseconds requested, Nanoseconds stopped);
  // Fills in the times and what follows them. The release must come next.
  PauseRecord finish(PauseRecord pause) const;

 private:
  const Nanoseconds requested_;
  const Nanoseconds stopped_;
  const Work work_before_ = work_so_far();
  const int64_t copied_before_;
  const int64_t promoted_before_;
};

// Whatever moves objects adds to these in batches, never for one object. Promoted bytes are also copied ones.
void count_copied_bytes(size_t bytes);
void count_promoted_bytes(size_t bytes);

}  // namespace winnow::gc
