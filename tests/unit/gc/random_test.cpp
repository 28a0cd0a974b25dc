#include <rapidcheck.h>

#include "support/check.h"
#include "tests/unit/gc/random_mutator.h"

namespace winnow::gc::test {
namespace {

using RandomMutators = CollectorTest;
WINNOW_TEST_ON(RandomMutators, kCollectors);

// RC_PARAMS sets the seed, and its max_success scales the number of runs.
TEST_P(RandomMutators, MatchTheirShadowsUnderAnyOptions) {
  const auto property = [] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::inRange(0, 1 << 30)));
    const Trial trial = stress_trial(
        seed, [](std::initializer_list<int> choices) { return *rc::gen::elementOf(std::vector(choices)); });
    MockHost host(with(trial.options));
    run_random_mutators(host, trial.run);
    RC_ASSERT(pause_count() >= 4U);
  };
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess /= 8;
  EXPECT_TRUE(
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters).is<rc::detail::SuccessResult>());
}

TEST_P(RandomMutators, MatchTheirShadowsInATightHeap) {
  const Trial trial = tight_heap_trial(1);
  MockHost host(with(trial.options));
  run_random_mutators(host, trial.run);
  // A collector that allocates in the whole heap collects less often.
  if (pause_count() < 20) run_random_mutators(host, tight_heap_trial(4).run);
  EXPECT_GE(pause_count(), 20);
}

using EvacuatedMutators = CollectorTest;
WINNOW_TEST_ON(EvacuatedMutators, kEvacuatingCollectors);

TEST_P(EvacuatedMutators, SurviveFailedEvacuations) {
  const int64_t before = counter_value("gc.evacuation_failures");
  MockHost host(with({"GCStress=32k", "GCStressSeed=1"}));
  for (uint64_t seed = 0; counter_value("gc.evacuation_failures") < before + 2; seed += 2) {
    ASSERT_LT(seed, 200);
    run_random_mutators(host, {.seed = seed, .threads = 2, .steps = 6000});
  }
}

}  // namespace
}  // namespace winnow::gc::test
