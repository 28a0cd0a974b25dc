// Options, sizes, full heaps, barriers' two forms, telemetry and the verifier.
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "gc/kit/root_storage.h"
#include "tests/unit/gc/mock_host.h"

namespace winnow::gc::test {
namespace {

// Pushes nodes on the list in register 0, with garbage between them. Returns how many fitted.
size_t grow_list(const MockHost& host, Mutator& thread, size_t most) {
  for (size_t count = 0; count < most; ++count) {
    Object* node = thread.make(host.shapes.node, 0) == nullptr ? nullptr : thread.make(host.shapes.node, count);
    if (node == nullptr) return count;
    store(thread, node, slot_offset(0), std::exchange(thread.registers[0], node));
  }
  return most;
}

void expect_list(Mutator& thread, size_t count) {
  for (Object* node = thread.registers[0]; node != nullptr; node = load(thread, node, slot_offset(0))) {
    ASSERT_EQ(id_of(node), --count);
  }
  EXPECT_EQ(count, 0);
}

size_t resident_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096;
}

using Heap = CollectorTest;
WINNOW_TEST_ON(Heap, kCollectors);

TEST_P(Heap, FillsUpFailsAndRecovers) {
  const MockHost host(with({"-VerifyHeap", "InitialHeapSize=4m"}));
  Mutator thread;
  const size_t count = grow_list(host, thread, SIZE_MAX);
  EXPECT_GT(count * host.shapes.node->base_size, heap_usage().max / 100 * 96);
  EXPECT_LT(pause_count(), 200);
  expect_list(thread, count);
  thread.registers[0] = nullptr;
  EXPECT_EQ(grow_list(host, thread, count / 2), count / 2);
}

TEST_P(Heap, HoldsOneObjectOfNearlyItsOwnSize) {
  const MockHost host(with({"InitialHeapSize=4m"}));
  Mutator thread;
  const size_t length = heap_usage().max / 10 * 9 / sizeof(Slot);
  for (int round = 0; round < 3; ++round) {
    thread.registers.fill(nullptr);
    thread.churn(host, 1);
    ASSERT_EQ(grow_list(host, thread, 1000), 1000);
    thread.churn(host, 1);
    thread.registers[1] = thread.make(host.shapes.array, 0, length);
    ASSERT_NE(thread.registers[1], nullptr);
    store(thread, thread.registers[1], slot_offset(length - 1), thread.registers[0]);
    thread.churn(host, 2);
    collect(thread, Request::kExplicit);
    EXPECT_EQ(load(thread, thread.registers[1], slot_offset(length - 1)), thread.registers[0]);
    expect_list(thread, 1000);
  }
}

TEST_P(Heap, RecoversFromOneSurvivorInEvery33) {
  const MockHost host(with({"-VerifyHeap"}));
  Mutator thread;
  const size_t count = heap_usage().max / 2 / host.shapes.node->base_size;
  for (size_t round = 0; round < 8; ++round) {
    ASSERT_EQ(grow_list(host, thread, count), count);
    for (Object* kept = thread.registers[0]; kept != nullptr;) {
      Object* next = kept;
      for (int step = 0; step < 33 && next != nullptr; ++step) next = load(thread, next, slot_offset(0));
      store(thread, std::exchange(kept, next), slot_offset(0), next);
    }
    thread.registers[2 + round] = std::exchange(thread.registers[0], nullptr);
  }
  EXPECT_NE(thread.make(host.shapes.bytes, 0, heap_usage().max / 2), nullptr);
}

TEST_P(Heap, GrowsAndGivesMemoryBack) {
  const MockHost host(with({"-VerifyHeap", "InitialHeapSize=4m", "MaxHeapSize=256m"}));
  Mutator thread;
  EXPECT_LE(heap_usage().committed, 4 * kMiB);
  thread.registers[0] = thread.make(host.shapes.bytes, 0, 64 * kMiB);
  ASSERT_NE(thread.registers[0], nullptr);
  EXPECT_GE(heap_usage().committed, 64 * kMiB);
  auto* middle = reinterpret_cast<void*>(align_down(thread.registers[0]->address() + 32 * kMiB, kMiB));
  thread.registers[0] = nullptr;
  collect(thread, Request::kExplicit);
  EXPECT_LE(heap_usage().committed, 4 * kMiB);
  unsigned char resident = 1;
  ASSERT_EQ(mincore(middle, 1, &resident), 0);
  EXPECT_EQ(resident & 1, 0);
}

TEST_P(Heap, StartsSmallWhateverItsLimit) {
  {
    const MockHost warm_up(with());
  }
  const size_t before = resident_bytes();
  const MockHost host(with({"MaxHeapSize=8g", "InitialHeapSize=8g"}));
  Mutator thread;
  grow_list(host, thread, 100);
  EXPECT_LT(resident_bytes(), before + 2 * kMiB);
}

TEST_P(Heap, ObeysDisableExplicitGC) {
  const MockHost host(with({"+DisableExplicitGC"}));
  Mutator thread;
  collect(thread, Request::kExplicit);
  EXPECT_EQ(pause_count(), 0);
  collect(thread, Request::kMetadata);
  EXPECT_EQ(pause_count(), 1);
}

TEST_P(Heap, MovesAboveARangeThatIsTaken) {
  void* const wanted = reinterpret_cast<void*>(4 * kGiB);
  void* taken = mmap(wanted, kMiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const MockHost host(with({"HeapBaseMinAddress=4g"}));
  Mutator thread;
  grow_list(host, thread, 10);
  EXPECT_GT(thread.registers[0]->address(), 4 * kGiB + kMiB);
  munmap(taken, kMiB);
}

TEST(None, NeverCollects) {
  const MockHost host({"GC=none"});
  Mutator thread;
  collect(thread, Request::kExplicit);
  EXPECT_GT(grow_list(host, thread, SIZE_MAX) * 2 * host.shapes.node->base_size, 15 * kMiB);
  EXPECT_EQ(pause_count(), 0);
}

using Generations = CollectorTest;
WINNOW_TEST_ON(Generations, kGenerationalCollectors);

TEST_P(Generations, ForgetRootsOnceTheirObjectsAreOld) {
  MockHost host(with({"MaxTenuringThreshold=1"}));
  Mutator thread;
  RootCell* cell = host.create_set(RootSet::Kind::kStrong)->allocate();
  store_root(thread, cell, thread.make(host.shapes.node, 7));
  thread.churn(host, 1);
  EXPECT_TRUE(RootChunk::of(cell).is_dirty());
  thread.churn(host, 1);
  EXPECT_FALSE(RootChunk::of(cell).is_dirty());
  const int64_t copied = counter_value("gc.copied_bytes");
  thread.churn(host, 2);
  EXPECT_EQ(counter_value("gc.copied_bytes"), copied);
  EXPECT_EQ(id_of(load_root(thread, cell)), 7);
}

TEST_P(Generations, CopyLongLivedObjectsLittleMoreThanOnce) {
  const MockHost host(with({"-VerifyHeap", "MaxHeapSize=64m", "InitialHeapSize=64m", "MaxNewSize=8m"}));
  Mutator thread;
  const int64_t before = counter_value("gc.copied_bytes");
  constexpr size_t kRounds = 40;
  constexpr size_t kNodes = 5000;
  for (size_t round = 0; round < kRounds; ++round) {
    grow_list(host, thread, kNodes);
    thread.churn(host, 1);
  }
  EXPECT_LT(counter_value("gc.copied_bytes") - before, kRounds * kNodes * host.shapes.node->base_size * 3 / 2);
}

TEST_P(Generations, ReclaimLargeArraysWithoutAFullCollection) {
  const MockHost host(with());
  Mutator thread;
  for (size_t count = 0; count < 200; ++count) {
    ASSERT_NE(thread.registers[count % 3] = thread.make(host.shapes.bytes, 0, kMiB), nullptr);
  }
  EXPECT_GT(cycle_count("Young"), 10);
  EXPECT_EQ(cycle_count("Full"), 0);
}

TEST(Barriers, TheTableLeavesOutPlainAccesses) {
  {
    const MockHost host({"GC=semispace"});
    EXPECT_TRUE(barrier_table.load == nullptr && barrier_table.store == nullptr && barrier_table.copy == nullptr);
    EXPECT_FALSE(recorded_barriers().store.empty());
  }
  const MockHost host({"GC=scavenge"});
  EXPECT_TRUE(barrier_table.load == nullptr && barrier_table.allocate == nullptr && barrier_table.load_root == nullptr);
  EXPECT_TRUE(barrier_table.store != nullptr && barrier_table.exchange != nullptr && barrier_table.copy != nullptr);
  EXPECT_LT(recorded_barriers().initialize.size(), recorded_barriers().store.size());
}

TEST(Barriers, OptionsSwitchOffElisionAndInlining) {
  const auto calls_only = [](const FastPath& path) {
    return !std::ranges::contains(path, FastPathStep::kStore, &FastPathStep::kind) &&
           std::ranges::count(path, FastPathStep::kCall, &FastPathStep::kind) == 1;
  };
  {
    const MockHost host({"GC=scavenge", "-ElideBarriers"});
    EXPECT_EQ(recorded_barriers().initialize, recorded_barriers().store);
    EXPECT_FALSE(calls_only(recorded_barriers().store));
  }
  const MockHost host({"GC=scavenge", "-InlineBarriers"});
  EXPECT_TRUE(calls_only(recorded_barriers().store));
  EXPECT_FALSE(calls_only(recorded_barriers().initialize) || calls_only(recorded_barriers().load));
}

TEST(Barriers, AnExtraOneLogsEachSurvivorOncePerCollection) {
  for (const auto& [kind, logged] : {std::pair{"card", 0}, {"object", 1}, {"field", 2}, {"snapshot", 0}, {"load", 0}}) {
    const int64_t before = counter_value("gc.extra_barrier_slow_paths");
    const MockHost host({"GC=semispace", std::string("ExtraBarrier=") + kind});
    EXPECT_NE(barrier_table.load == nullptr, barrier_table.store == nullptr) << kind;
    Mutator thread;
    grow_list(host, thread, 1);
    for (int round = 0; round < 3; ++round) {
      collect(thread, Request::kExplicit);
      for (const size_t index : {0, 1, 0, 1}) store(thread, thread.registers[0], slot_offset(index), nullptr);
    }
    EXPECT_EQ(counter_value("gc.extra_barrier_slow_paths") - before, 3 * logged) << kind;
  }
}

TEST(Immix, FillsHolesAndThenDefragments) {
  const int64_t before = counter_value("immix.evacuated_bytes");
  const MockHost host({"GC=immix"});
  Mutator thread;
  constexpr uint32_t kSurvivors = 2000;
  thread.registers[0] = thread.make(host.shapes.array, 0, kSurvivors);
  for (uint32_t index = 0; index < kSurvivors; ++index) {
    for (int garbage = 0; garbage < 8; ++garbage) thread.make(host.shapes.bytes, 0, 112);
    Object* node = thread.make(host.shapes.node, index);
    store(thread, thread.registers[0], slot_offset(index), node);
  }
  const auto survivor = [&](size_t index) { return load(thread, thread.registers[0], slot_offset(index)); };
  const Object* last = survivor(kSurvivors - 1);
  collect(thread, Request::kExplicit);
  EXPECT_EQ(survivor(kSurvivors - 1), last);
  EXPECT_LT(thread.make(host.shapes.node, 0), last);
  const size_t fragmented = heap_usage().used;

  collect(thread, Request::kExplicit);
  EXPECT_GT(counter_value("immix.evacuated_bytes"), before);
  EXPECT_LT(heap_usage().used, fragmented / 4);
  for (uint32_t index = 0; index < kSurvivors; ++index) ASSERT_EQ(id_of(survivor(index)), index);
}

TEST(Barriers, ScrambleHidesEverySlotAndCell) {
  MockHost host({"GC=scramble"});
  Mutator thread;
  grow_list(host, thread, 2);
  RootCell* cell = host.create_set(RootSet::Kind::kStrong)->allocate();
  store_root(thread, cell, thread.registers[0]);
  collect(thread, Request::kExplicit);
  Object* node = thread.registers[0];
  EXPECT_NE(plain_load(node->slot(slot_offset(0))), load(thread, node, slot_offset(0)));
  EXPECT_NE(cell->bits, node->address());
  *node->slot(slot_offset(1)) = *node->slot(slot_offset(0));
  EXPECT_NE(load(thread, node, slot_offset(1)), load(thread, node, slot_offset(0)));
}

TEST(Telemetry, TheStatisticsFileCountsEveryPause) {
  const std::string path = testing::TempDir() + "winnow statistics " + std::to_string(getpid());
  {
    const MockHost host({"GC=scavenge", "-VerifyHeap", "MaxHeapSize=2m", "InitialHeapSize=2m", "StatsFile=" + path});
    Mutator().churn(host, 1234);
  }
  std::ifstream file(path);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  for (const char* part : {R"("schema": 1)", R"("count": 1234)", R"("pause_max_ms")", R"("MaxHeapSize": 2097152)",
                           R"("copied_bytes")", R"("evacuate")"}) {
    EXPECT_TRUE(text.contains(part)) << part;
  }
  std::remove(path.c_str());
}

class Failure : public testing::Test {
 protected:
  Failure() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  // Runs `plant` on an old list of three nodes, and then collects.
  static void collect_after(const std::string& collector, FunctionRef<void(MockHost&, Mutator&, Object*)> plant) {
    MockHost host({"GC=" + collector});
    Mutator thread;
    grow_list(host, thread, 3);
    collect(thread, Request::kExplicit);
    plant(host, thread, load(thread, thread.registers[0], slot_offset(0)));
    thread.churn(host, 1);
  }
  static void store_raw(Object* holder, size_t index, const Object* value) {
    holder->slot(slot_offset(index))->bits = Slot::encode(value);
  }
};

TEST_F(Failure, ImpossibleOptionsEndTheRun) {
  const auto status = testing::ExitedWithCode(1);
  EXPECT_EXIT(MockHost({"MaxHeapSize=1k"}), status, "Too small maximum heap");
  EXPECT_EXIT(MockHost({"InitialHeapSize=1g"}), status, "Initial heap size set to a larger value than the maximum");
  EXPECT_EXIT(MockHost({"MaxHeapSize=100t"}), status, "Could not reserve enough space for .*object heap");
  EXPECT_EXIT(MockHost({"NewSize=1g"}), status, "NewSize");
  EXPECT_EXIT(MockHost({"ParallelGCThreads=0"}), status, "ParallelGCThreads.*between 1 and");
  EXPECT_EXIT(MockHost({"StatsFile=/no/such/folder/file"}), status, "StatsFile.*No such file");
  EXPECT_EXIT(MockHost({"GC=scavenge", "ExtraBarrier=card"}), status, "ExtraBarrier.*barriers of its own");
  EXPECT_EXIT(MockHost({"GC=immix", "ExtraBarrier=cart"}), status, "ExtraBarrier.*must be none, card");
  EXPECT_EXIT(MockHost({"GC=scavange"}), status, "no such collector.*scavenge");
}

TEST_F(Failure, TheVerifierFindsMissedBarriersAndTheirPaths) {
  const auto plant = [](MockHost& host, Mutator& thread, Object* old) {
    store_raw(old, 1, thread.make(host.shapes.wide, 0));
    host.create_set(RootSet::Kind::kWeak)->allocate()->bits = thread.make(host.shapes.node, 0)->address();
  };
  for (const std::string& collector : kGenerationalCollectors) {
    EXPECT_DEATH(collect_after(collector, plant),
                 "2 fault.*before.*missed barrier.*Node.slot1 holds .*a Wide.*in Node.slot0.*in a thread's frame"
                 ".*missed barrier.*a weak root cell");
  }
}

TEST_F(Failure, TheVerifierFindsAnEdgeThatARegionsRememberedSetLacks) {
  const auto plant = [] {
    const MockHost host({"GC=region", "+ExplicitGCInvokesConcurrent"});
    Mutator thread;
    constexpr uint32_t kEntries = 40000;  // a large object, so that it is in no candidate region itself
    thread.registers[0] = thread.make(host.shapes.array, 0, kEntries);
    for (uint32_t index = 0; index < kEntries; ++index) {
      Object* entry = thread.make(host.shapes.bytes, 0, 64);
      store(thread, thread.registers[0], slot_offset(index), entry);
    }
    collect(thread, Request::kMetadata);
    for (uint32_t index = 0; index < kEntries; ++index) {
      if (index % 10 != 0) store(thread, thread.registers[0], slot_offset(index), nullptr);
    }
    collect(thread, Request::kExplicit);
    store_raw(thread.registers[0], 1, load(thread, thread.registers[0], slot_offset(kEntries / 2)));
    thread.churn(host, 1);
  };
  EXPECT_DEATH(plant(), R"(before.*missed barrier.*candidate region.*Array\[1\] holds .*a Bytes)");
}

TEST_F(Failure, TheVerifierFindsAReferenceThatACollectionChanged) {
  for (const bool to_null : {false, true}) {
    const auto plant = [&](MockHost& host, Mutator& /*thread*/, Object* old) {
      host.before_thread_scan = [=] {
        if (current_phase() == "evacuate") store_raw(old, 0, to_null ? nullptr : old);
      };
    };
    EXPECT_DEATH(collect_after("cms", plant), "1 fault.*after.*changed reference.*Node.slot0 holds.*in Node.slot0");
  }
}

TEST_F(Failure, AConditionalSetCannotBeDestroyedWhileItLives) {
  const auto destroy = [](MockHost& host, Mutator& /*thread*/, Object* /*old*/) {
    RootSet::destroy(host.create_set(RootSet::Kind::kConditional));
  };
  EXPECT_DEATH(collect_after("cms", destroy), "conditional root set was destroyed before");
}

TEST_F(Failure, TheVerifierReportsSeveralFaultsEvenInWeaklyHeldObjects) {
  const auto plant = [](MockHost& /*host*/, Mutator& /*thread*/, Object* old) {
    store_raw(old, 1, Object::at(old->address() + 4 * kKiB));
  };
  EXPECT_DEATH(collect_after("semispace", plant), "1 fault.*no valid shape.*Node.slot1");

  const auto plant_two = [](MockHost& host, Mutator& thread, Object* /*old*/) {
    thread.registers[1] = thread.make(host.shapes.array, 0, 3);
    store_raw(thread.registers[1], 1, Object::at(thread.registers[1]->address() + 4 * kMiB + 8));
    store_raw(thread.registers[1], 2, Object::at(thread.registers[1]->address() + 64 * kMiB));
    thread.registers[1] = thread.make_reference(host.shapes.weak, 0, 1);
  };
  for (const char* collector : {"semispace", "scavenge", "cms", "region", "immix", "concurrent-copy"}) {
    EXPECT_DEATH(collect_after(collector, plant_two), R"(2 fault.*Array\[1\].*in Weak.slot0.*Array\[2\])");
  }
}

TEST_F(Failure, ScrambleFindsAStoreWithoutABarrier) {
  const auto plant = [](MockHost& /*host*/, Mutator& /*thread*/, Object* old) { store_raw(old, 1, old); };
  EXPECT_DEATH(collect_after("scramble", plant), "Node.slot1 was written without a barrier");
}

}  // namespace
}  // namespace winnow::gc::test
