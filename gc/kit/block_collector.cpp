#include "gc/kit/block_collector.h"

#include "gc/kit/marking.h"
#include "gc/kit/pause.h"
#include "gc/telemetry/phase.h"

namespace winnow::gc {

Compacted BlockCollector::mark_and_compact(Pause& pause, Effort effort, size_t wanted, const LiveMap& map) {
  const Nanoseconds start = monotonic_time();
  Marking marking(environment_, pool_, rules(RootScope::kUnloading, effort), blocks_, map, MarkingScope::kWholeHeap);
  {
    const Phase phase("mark");
    marking.trace_strong(pause.world());
  }
  marking.trace_weak();
  const bool thorough = effort == Effort::kLastDitch || (effort == Effort::kWholeHeap && wanted != 0);
  Compacted result = compact(environment_, pause.world(), pool_, blocks_, map, sizer_.capacity(), thorough);
  sizer_.count_collection(start);
  sizer_.fit(blocks_.used(), wanted == 0 && effort != Effort::kUsual);
  sizer_.grow_to(blocks_.used() + footprint(wanted));
  return result;
}

}  // namespace winnow::gc
