#include "gc/kit/pause.h"

#include "gc/kit/extra_barrier.h"
#include "gc/kit/heap_state.h"
#include "gc/telemetry/timeline.h"
#include "gc/verify/verifier.h"
#include "threads/locking.h"

namespace winnow::gc {

FairMutex& collection_mutex() { return heap_state->collection_mutex; }

Pause::Pause(std::string_view cause) : world_(std::in_place), cause_(cause) {
  used_before_ = heap_state->telemetry->sample_pools_before_collection().used;
  world_->for_each_thread(&retire_tlab);
  heap_state->collector->enter_pause(*world_);
  const Environment& environment = heap_state->environment;
  if (environment.settings.verify)
    graph_before_ = verify_before_collection(environment, *heap_state->collector, *world_);
  deflate_idle_monitors();
}

Pause::~Pause() {
  const Environment& environment = heap_state->environment;
  if (environment.settings.verify) verify_after_collection(environment, *heap_state->collector, *world_, graph_before_);
  heap_state->collector->leave_pause(*world_);
  rearm_extra_barrier(*heap_state->collector);
  environment.host.after_collection(*world_);
  const Usage after = heap_state->telemetry->sample_pools_after_collection();
  PauseRecord record =
      meter_.finish({.name = name_, .cause = cause_, .cycle = cycle_, .used_before = used_before_, .after = after});
  world_.reset();
  pending_references().announce();
  heap_state->telemetry->record_pause(std::move(record));
  switch_activity(outer_activity_);
  heap_state->collector->after_pause();
  flush_timeline();
}

void run_service_pause(std::string_view name, FunctionRef<void()> operation) {
  const Locked locked(collection_mutex());
  const Activity outer_activity = switch_activity(Activity::kPause);
  std::optional<StoppedWorld> world(std::in_place);
  const PauseMeter meter(world->requested_at(), world->stopped_at());
  operation();
  const Usage usage = heap_state->telemetry->sample_pools();
  PauseRecord record = meter.finish({.name = name,
                                     .cause = "No Collection",
                                     .cycle = PauseRecord::kNoCycle,
                                     .used_before = usage.used,
                                     .after = usage});
  world.reset();
  heap_state->telemetry->record_pause(std::move(record));
  switch_activity(outer_activity);
  flush_timeline();
}

}  // namespace winnow::gc
