// Concurrent cycles: that they reclaim, that mutators cannot hide objects from them, and that they can fail.
#include <thread>

#include "tests/unit/gc/random_mutator.h"

namespace winnow::gc::test {
namespace {

using ConcurrentCycles = CollectorTest;
WINNOW_TEST_ON(ConcurrentCycles, kConcurrentCollectors);

// Those that end marking in a remark pause, and count their failures.
using MostlyConcurrentCycles = CollectorTest;
const std::vector<std::string> kMostlyConcurrentCollectors{"cms", "region"};
WINNOW_TEST_ON(MostlyConcurrentCycles, kMostlyConcurrentCollectors);

// Runs cycles one after another while it lives.
class CycleDriver {
 public:
  CycleDriver()
      : thread_([](const std::stop_token& stop) {
          Mutator thread;
          while (!stop.stop_requested()) collect(thread, Request::kExplicit);
        }) {}
  ~CycleDriver() {
    thread_.request_stop();
    while_safe([this] { thread_.join(); });
  }

 private:
  std::jthread thread_;
};

TEST_P(ConcurrentCycles, RunBesideRandomMutators) {
  const int64_t before = counter_value("gc.concurrent_cycles");
  MockHost host(with({"+ExplicitGCInvokesConcurrent", "ConcGCThreads=2", "MaxHeapSize=32m", "InitialHeapSize=32m"}));
  const CycleDriver driver;
  for (uint64_t seed = 1; counter_value("gc.concurrent_cycles") < before + 30; seed += 10) {
    run_random_mutators(host, {.seed = seed, .threads = 2, .steps = 60000});
  }
  EXPECT_GE(cycle_count("Concurrent"), 30);
}

// Each old entry is replaced in turn by a young one, so old regions die piecemeal.
TEST_P(ConcurrentCycles, ReclaimAFragmentedOldGeneration) {
  const int64_t mixed = counter_value("gc.mixed_collections");
  const MockHost host(with({"+ExplicitGCInvokesConcurrent", "MaxTenuringThreshold=0", "MaxNewSize=1m"}));
  Mutator thread;
  constexpr uint32_t kEntries = 8000;
  thread.registers[0] = thread.make(host.shapes.array, 0, kEntries);
  std::mt19937 random(1);
  for (uint32_t step = 1; step <= 20 * kEntries; ++step) {
    const uint32_t index = step <= kEntries ? step - 1 : random() % kEntries;
    Object* entry = thread.make(host.shapes.bytes, index, random() % 500);
    store(thread, thread.registers[0], slot_offset(index), entry);
    if (step % (2 * kEntries) == 0) collect(thread, Request::kExplicit);
  }
  for (uint32_t index = 0; index < kEntries; ++index) {
    ASSERT_EQ(id_of(load(thread, thread.registers[0], slot_offset(index))), index);
  }
  EXPECT_EQ(cycle_count("Full"), 0);
  EXPECT_EQ(counter_value("gc.mixed_collections") > mixed, GetParam() == "region");
}

// Threads count in shared nodes while those move. A count that went to a losing copy, or to the original, is lost.
TEST(ConcurrentCopy, ThreadsAgreeOnOneCopy) {
  constexpr uint32_t kNodes = 20000;
  const int64_t before = counter_value("concurrent_copy.evacuated_blocks");
  MockHost host({"GC=concurrent-copy", "+ExplicitGCInvokesConcurrent", "ConcGCThreads=2"});
  RootCell* shared = host.create_set(RootSet::Kind::kStrong)->allocate();
  Mutator main;
  for (int round = 0; round < 4; ++round) {
    main.registers[0] = main.make(host.shapes.array, 0, kNodes);
    for (uint32_t index = 0; index < kNodes; ++index) {
      main.make(host.shapes.bytes, 0, 200);
      Object* node = main.make(host.shapes.node, 0);
      store(main, node, slot_offset(0), node);
      store(main, main.registers[0], slot_offset(index), node);
    }
    store_root(main, shared, main.registers[0]);
    Atomic<uint64_t> counted;
    const auto count = [&](const std::stop_token& stop) {
      Mutator thread;
      for (uint32_t step = 0; !stop.stop_requested(); ++step, thread.poll()) {
        Object* node = load(thread, load_root(thread, shared), slot_offset(step * 7919 % kNodes));
        ASSERT_EQ(compare_exchange(thread, node, slot_offset(0), node, node), node);
        atomic_at<uint32_t>(node->address() + kIdOffset).fetch_add(1, kRelaxed);
        counted.fetch_add(1, kRelaxed);
      }
    };
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (int index = 0; index < 3; ++index) threads.emplace_back(count);
    collect(main, Request::kExplicit);
    while_safe([&] { threads.clear(); });
    uint64_t total = 0;
    for (uint32_t index = 0; index < kNodes; ++index) total += id_of(load(main, main.registers[0], slot_offset(index)));
    ASSERT_EQ(total, counted.load(kRelaxed));
  }
  EXPECT_GT(counter_value("concurrent_copy.evacuated_blocks"), before + 40);
  EXPECT_EQ(cycle_count("Full"), 0);
}

TEST_P(ConcurrentCycles, StartByThemselvesAsTheOldGenerationFills) {
  const int64_t before = counter_value("gc.concurrent_cycles");
  const MockHost host(with({"-VerifyHeap", "MaxTenuringThreshold=0"}));
  Mutator thread;
  constexpr uint32_t kEntries = 4000;
  thread.registers[0] = thread.make(host.shapes.array, 0, kEntries);
  for (uint32_t step = 0; counter_value("gc.concurrent_cycles") < before + 3; ++step) {
    Object* entry = thread.make(host.shapes.bytes, step, 500);
    store(thread, thread.registers[0], slot_offset(step % kEntries), entry);
    ASSERT_LT(step, 100000000);
  }
}

TEST_P(MostlyConcurrentCycles, GiveWayToACompactionWhenAnAllocationFails) {
  const int64_t before = counter_value("gc.concurrent_mode_failures");
  MockHost host(with({"+ExplicitGCInvokesConcurrent"}));
  const CycleDriver driver;
  const std::jthread random_mutators([&] { run_random_mutators(host, {.threads = 2, .steps = 60000}); });
  Mutator thread;
  for (int attempt = 0; counter_value("gc.concurrent_mode_failures") < before + 10; ++attempt) {
    ASSERT_LT(attempt, 100000);
    ASSERT_EQ(thread.make(host.shapes.bytes, 0, heap_usage().max), nullptr);
  }
}

// A long list keeps the marker busy, while the only reference to a victim moves from its far end to its near one.
TEST_P(ConcurrentCycles, FindAnObjectThatMovesBehindTheMarker) {
  const MockHost host(with({"+ExplicitGCInvokesConcurrent"}));
  Mutator thread;
  thread.registers[1] = thread.registers[0] = thread.make(host.shapes.node, 0);
  for (int count = 0; count < 100000; ++count) {
    Object* node = thread.make(host.shapes.node, 0);
    store(thread, node, slot_offset(0), std::exchange(thread.registers[0], node));
  }
  Object* victim = thread.make(host.shapes.node, 7);
  store(thread, thread.registers[1], slot_offset(1), victim);
  thread.registers[1] = nullptr;
  collect(thread, Request::kMetadata);

  const int64_t end = counter_value("gc.concurrent_cycles") + 20;
  const CycleDriver driver;
  while (counter_value("gc.concurrent_cycles") < end) {
    thread.poll();
    Object* from = thread.registers[0];
    Object* to = from;
    while (Object* next = load(thread, to, slot_offset(0))) to = next;
    if (load(thread, from, slot_offset(1)) == nullptr) std::swap(from, to);
    for (; !thread.poll_requested() && counter_value("gc.concurrent_cycles") < end; std::swap(from, to)) {
      victim = load(thread, from, slot_offset(1));
      ASSERT_EQ(id_of(victim), 7);
      store(thread, to, slot_offset(1), victim);
      store(thread, from, slot_offset(1), nullptr);
    }
  }
}

// The marker follows the list first, so whatever else the nodes hold waits on its stack while young collections run.
TEST_P(MostlyConcurrentCycles, KeepNoYoungObjectOnTheMarkersStack) {
  const MockHost host(with({"+ExplicitGCInvokesConcurrent", "-VerifyHeap", "NewSize=1m", "MaxNewSize=1m",
                            "MaxHeapSize=32m", "InitialHeapSize=32m"}));
  Mutator thread;
  for (int count = 0; count < 200000; ++count) {
    Object* node = thread.make(host.shapes.node, 0);
    store(thread, node, slot_offset(0), std::exchange(thread.registers[0], node));
  }
  const int64_t end = counter_value("gc.concurrent_cycles") + 20;
  const CycleDriver driver;
  for (uint32_t round = 1; counter_value("gc.concurrent_cycles") < end; ++round) {
    for (Object*& node = thread.registers[1] = thread.registers[0]; node != nullptr;) {
      const Object* last = load(thread, node, slot_offset(1));
      ASSERT_EQ(last != nullptr ? id_of(last) : 0, round - 1);
      Object* young = thread.make(host.shapes.bytes, round, round % 5 * 8);
      store(thread, node, slot_offset(1), young);
      node = load(thread, node, slot_offset(0));
    }
  }
}

// Once the marker has run dry and asks for a pause, the only reference to a victim moves into an object that it has
// scanned, from one that it has not: a box, which is held weakly so that the marker is sure not to get there first.
void move_objects_just_before_the_remark(const MockHost& host) {
  Mutator thread;
  for (int moves = 0; moves < 10;) {
    thread.registers[0] = thread.make(host.shapes.node, 0);
    thread.registers[1] = thread.make(host.shapes.node, 0);
    Object* victim = thread.make(host.shapes.node, 7);
    store(thread, thread.registers[1], slot_offset(1), victim);
    thread.registers[2] = thread.make_reference(host.shapes.weak, 0, 1);
    collect(thread, Request::kMetadata);
    thread.registers[1] = nullptr;

    const uint64_t pauses = pause_count();
    std::jthread cycle([] {
      Mutator driver;
      collect(driver, Request::kExplicit);
    });
    for (; pause_count() == pauses; thread.poll()) std::this_thread::yield();
    while (pause_count() == pauses + 1 && !thread.poll_requested()) std::this_thread::yield();
    Object* box = peek_weak(thread, thread.registers[2], kReferent);
    if (box != nullptr) {  // or else this thread has slept through the remark
      store(thread, thread.registers[0], slot_offset(1), load(thread, box, slot_offset(1)));
      store(thread, box, slot_offset(1), nullptr);
      ++moves;
    }
    while_safe([&] { cycle.join(); });
  }
}

// That of incremental update for cms, and the snapshot's for region.
TEST_P(MostlyConcurrentCycles, TheVerifierFindsADroppedMarkingBarrier) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const MockHost host(with({"+ExplicitGCInvokesConcurrent"}));
  const auto move_without_barriers = [&] {
    barrier_table.store = nullptr;
    move_objects_just_before_the_remark(host);
  };
  EXPECT_DEATH(move_without_barriers(),
               "after.*missed barrier.*unmarked.*Node.slot1 holds .*a Node.*in a thread's frame");
  move_objects_just_before_the_remark(host);
}

// Pauses come one at a time here, so the counters tell which of them failed.
TEST_P(MostlyConcurrentCycles, StressForcesEveryRarePath) {
  const MockHost host(with({"GCStress=64k", "GCStressSeed=5", "MaxHeapSize=64m", "InitialHeapSize=64m"}));
  const auto counts = [] {
    return std::array{counter_value("gc.evacuation_failures"), counter_value("gc.mixed_collections"),
                      counter_value("gc.concurrent_mode_failures"), counter_value("gc.mark_stack_overflows")};
  };
  Mutator thread;
  constexpr uint32_t kEntries = 1000;  // too few to overflow a stack, or to fill the heap, without stress
  thread.registers[0] = thread.make(host.shapes.array, 0, kEntries);
  bool promotion_failed = false;
  bool evacuation_failed = GetParam() != "region";  // only it evacuates old objects
  const auto first = counts();
  std::mt19937 random(1);
  for (auto last = first; !promotion_failed || !evacuation_failed || last[2] == first[2] || last[3] == first[3];) {
    ASSERT_LT(pause_count(), 50000) << promotion_failed << evacuation_failed << last[2] - first[2]
                                    << last[3] - first[3];
    for (const uint64_t pauses = pause_count(); pause_count() == pauses;) {
      Object* entry = thread.make(host.shapes.bytes, 0, 500);
      store(thread, thread.registers[0], slot_offset(random() % kEntries), entry);
    }
    while_safe([] { std::this_thread::sleep_for(std::chrono::microseconds(100)); });  // so that cycles can end
    const auto before = std::exchange(last, counts());
    if (last[0] != before[0]) (last[1] != before[1] ? evacuation_failed : promotion_failed) = true;
  }
}

TEST_P(MostlyConcurrentCycles, TheVerifierFindsALiveObjectLeftUnmarked) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto revive_without_barriers = [] {
    MockHost host(with({"+ExplicitGCInvokesConcurrent"}));
    Mutator thread;
    thread.registers[0] = thread.make(host.shapes.node, 0);
    thread.registers[1] = thread.make(host.shapes.node, 7);
    collect(thread, Request::kMetadata);
    const Object* victim = std::exchange(thread.registers[1], nullptr);
    host.before_thread_scan = [&] {
      if (current_phase() == "remark") thread.registers[0]->slot(slot_offset(1))->bits = Slot::encode(victim);
    };
    collect(thread, Request::kExplicit);
  };
  EXPECT_DEATH(revive_without_barriers(), "after.*left a live object unmarked.*Node.slot1");
}

}  // namespace
}  // namespace winnow::gc::test
