// One stop of the world. It retires TLABs, verifies, tells the host, and is measured and logged, so that a
// collector only collects.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gc/kit/collector.h"
#include "gc/telemetry/pause_record.h"
#include "threads/mutex.h"

namespace winnow::gc {

// Whoever starts a Pause holds this, so that threads that run out of memory together cause only one.
FairMutex& collection_mutex();

class Pause {
 public:
  // `cause` goes into the log, and may be empty.
  explicit Pause(std::string_view cause);
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  const StoppedWorld& world() const { return *world_; }

  // Names the pause in the log, such as "Young", and counts it under one of the collector's `cycles`. The last
  // call wins, so a pause that goes on to a full collection is logged as one.
  void describe(std::string_view name, size_t cycle) {
    name_ = name;
    cycle_ = cycle;
  }

 private:
  const Activity outer_activity_ = switch_activity(Activity::kPause);
  std::optional<StoppedWorld> world_;
  const PauseMeter meter_{world_->requested_at(), world_->stopped_at()};
  std::string_view cause_;
  std::string_view name_;
  size_t cycle_ = 0;
  size_t used_before_ = 0;
  std::vector<uint32_t> graph_before_;  // for the verifier
};

// The heap's `service_pause_runner` (threads/safepoint.h). The collector is not told of such a pause.
void run_service_pause(std::string_view name, FunctionRef<void()> operation);

}  // namespace winnow::gc
