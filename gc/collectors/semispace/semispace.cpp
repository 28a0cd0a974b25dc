#include "gc/collectors/semispace/semispace.h"

#include "gc/kit/pause.h"

namespace winnow::gc {
namespace {

const CollectorType type{"semispace", "Copies all that is alive between two halves of the heap", create<Semispace>};

}  // namespace

Semispace::Semispace(const Environment& environment)
    : BlockCollector(environment, BlockKind::kOld), to_space_(blocks_, BlockKind::kOld) {
  install_barriers(NoBarriers());
  nursery_.set_budget(sizer_.capacity() / 2);
}

void Semispace::collect(Pause& pause, Effort effort, size_t wanted) {
  pause.describe("Full", 0);
  const Nanoseconds start = monotonic_time();
  Evacuation evacuation(environment_, pool_, rules(RootScope::kUnloading, effort),
                        {.blocks = blocks_, .kept = kept_, .old_space = to_space_});
  nursery_.take(small_blocks_, large_objects_);
  to_space_.reset();
  evacuation.condemn(small_blocks_, BlockKind::kFromOld);
  for (const LargeObject& object : large_objects_) evacuation.condemn(object, false);
  Evacuated result = evacuation.run(pause.world());

  small_blocks_ = to_space_.take_blocks();
  small_blocks_.append_range(result.kept_blocks);
  large_objects_ = std::move(result.old_large);
  const size_t survived = blocks_.used() - to_space_.available();
  survived_.store(survived, kRelaxed);
  sizer_.count_collection(start);
  sizer_.fit(2 * survived, wanted == 0);
  sizer_.grow_to(2 * (survived + footprint(wanted)));
  open_nursery(sizer_.capacity() / 2 - std::min(sizer_.capacity() / 2, survived), effort);
}

std::vector<Pool> Semispace::pools() const {
  return {
      {"Semispace",
       {.used = survived_.load(kRelaxed) + nursery_.used(), .committed = sizer_.capacity() / 2, .max = max_bytes()}}};
}

}  // namespace winnow::gc
