#include <fmt/core.h>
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
    const unsigned threads = *rc::gen::element(1, 2, 4);
    const int workers = *rc::gen::element(1, 2, 8);
    const std::vector<std::string> options =
        with({fmt::format("MaxHeapSize={}m", *rc::gen::element(4, 8, 24)), "InitialHeapSize=3m",
              fmt::format("ParallelGCThreads={}", workers),
              fmt::format("ConcGCThreads={}", std::min(workers, *rc::gen::element(1, 3))),
              fmt::format("MaxTenuringThreshold={}", *rc::gen::element(0, 1, 15)),
              fmt::format("HeapBaseMinAddress={}g", *rc::gen::element(2, 32)),
              fmt::format("GCStress={}k", *rc::gen::element(64, 256)), fmt::format("GCStressSeed={}", seed)});
    MockHost host(options);
    run_random_mutators(host, {.seed = static_cast<uint64_t>(seed), .threads = threads, .steps = 60000 / threads});
    RC_ASSERT(pause_count() >= 4U);
  };
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess /= 8;
  EXPECT_TRUE(
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters).is<rc::detail::SuccessResult>());
}

TEST_P(RandomMutators, MatchTheirShadowsInATightHeap) {
  MockHost host(with({"MaxHeapSize=6m", "InitialHeapSize=6m", "ParallelGCThreads=3"}));
  run_random_mutators(host, {.threads = 3, .steps = 300000});
  // A collector that allocates in the whole heap collects less often.
  if (pause_count() < 20) run_random_mutators(host, {.seed = 4, .threads = 3, .steps = 300000});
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
