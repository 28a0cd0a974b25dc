// NUMA placement, on a fake topology of two nodes, and pinned workers.
#include "gc/kit/topology.h"

#include <sched.h>
#include <unistd.h>

#include <thread>

#include "gc/kit/heap_state.h"
#include "gc/kit/work_stealing.h"
#include "gc/kit/worker_pool.h"
#include "support/machine.h"
#include "tests/unit/gc/mock_host.h"
#include "tests/unit/gc/random_mutator.h"

namespace winnow::gc::test {
namespace {

class Topology : public testing::Test {
 protected:
  void SetUp() override {
    if (processors_.size() < 2) GTEST_SKIP() << "two nodes need two processors";
  }

  static std::vector<std::string> on_two_nodes(std::string_view collector) {
    return with_collector({"+UseNUMA", "FakeNUMANodes=2", "MaxHeapSize=32m", "InitialHeapSize=32m"}, collector);
  }
  static unsigned node_of(const Object* object) {
    return NumaStripes(heap_state->environment.heap).node_of(object->address());
  }

  template <class Body>
  void run_on(unsigned node, Body body) const {
    std::thread([&] {
      bind_thread(gettid(), {&processors_[node], 1});
      body();
    }).join();
  }

  const std::vector<int> processors_ = processors_in_mask();
};

TEST_F(Topology, AThreadAllocatesAndCopiesOnItsOwnNode) {
  MockHost host(on_two_nodes("scavenge"));
  RootCell* cell = host.create_set(RootSet::Kind::kStrong)->allocate();
  for (const unsigned node : {1, 0, 1}) {
    run_on(node, [&] {
      Mutator thread;
      thread.churn(host, 1);
      if (const Object* survivor = load_root(thread, cell)) {
        EXPECT_EQ(node_of(survivor), node);
      }
      for (int count = 0; count < 20000; ++count) store_root(thread, cell, thread.make(host.shapes.node, count));
      EXPECT_EQ(node_of(load_root(thread, cell)), node);
    });
  }
  EXPECT_EQ(pause_count(), 3);
}

TEST_F(Topology, AFullNodeBorrowsFromTheOther) {
  const MockHost host(on_two_nodes("scavenge"));
  const int64_t remote = counter_value("gc.numa.remote_blocks");
  run_on(1, [&] {
    Mutator thread;
    size_t bytes = 0;
    for (Object* node = nullptr; (node = thread.make(host.shapes.wide, 0)) != nullptr;) {
      store(thread, node, slot_offset(0), std::exchange(thread.registers[0], node));
      bytes += host.shapes.wide->base_size;
    }
    EXPECT_GT(bytes, 30 * kMiB);
  });
  EXPECT_GT(counter_value("gc.numa.remote_blocks"), remote);
}

TEST_F(Topology, AThiefPrefersWorkFromItsOwnNode) {
  const MockHost host(on_two_nodes("scavenge"));
  for (const unsigned thiefs_node : {0, 1}) {
    // Worker 1 is on node 0 and worker 2 on node 1. Each offers an entry that holds its number.
    WorkStealing stealing(4);
    std::array<WorkStack, 3> stacks;
    for (const unsigned worker : {1, 2}) {
      run_on(worker - 1, [&] {
        stealing.join();
        stacks[worker].push(worker);
        stacks[worker].push(worker);
        stealing.offer_if_wanted(worker, stacks[worker], 1);
      });
    }
    run_on(thiefs_node, [&] { ASSERT_TRUE(stealing.find_work(0, stacks[0])); });
    EXPECT_EQ(stacks[0].take_all(), WorkStack::Segments{{thiefs_node + 1}});
  }
}

TEST_F(Topology, AWorkerKeepsOffTheLeadersProcessor) {
  for (const bool pinned : {true, false}) {
    const MockHost host({"GC=scavenge", pinned ? "+PinGCThreads" : "-PinGCThreads"});
    WorkerPool pool(2);
    const auto mask_of_worker = [&] {
      Atomic<bool> has_run;
      cpu_set_t mask{};
      pool.run(2, [&](unsigned index) {
        if (index == 1) sched_getaffinity(0, sizeof mask, &mask);
        if (index == 1) has_run.store(true, kRelaxed);
        while (!has_run.load(kRelaxed)) std::this_thread::yield();  // or the leader might run both
      });
      return mask;
    };
    for (const unsigned leader : {0, 1}) {
      run_on(leader, [&] {
        cpu_set_t mask = mask_of_worker();
        // A thread of the pool that has never worked is not yet known.
        for (int retries = 16; retries > 0 && CPU_ISSET(processors_[leader], &mask); --retries) mask = mask_of_worker();
        EXPECT_EQ(CPU_COUNT(&mask), pinned ? 1 : processors_.size() - 1);
        EXPECT_FALSE(CPU_ISSET(processors_[leader], &mask));
      });
    }
  }
}

TEST_F(Topology, RandomMutatorsMatchTheirShadows) {
  for (const std::string& collector : kCollectors) {
    std::vector<std::string> options = on_two_nodes(collector);
    options.insert(options.end(), {"+PinGCThreads", "GCStress=256k"});
    MockHost host(options);
    run_random_mutators(host, {.seed = 1, .threads = 4, .steps = 8000});
    EXPECT_GE(pause_count(), 2) << collector;
  }
}

}  // namespace
}  // namespace winnow::gc::test
