// What concurrent-copy does in place of pauses: scanning roots on the fly, and clearing references beside mutators.
#include <chrono>
#include <thread>

#include "gc/collectors/concurrent_copy/stage.h"
#include "tests/unit/gc/mock_host.h"

namespace winnow::gc::test {
namespace {

void poll_until_stage(Mutator& thread, Stage stage) {
  while (stage_of(thread) != stage) thread.poll();
}

// Runs one cycle, while it lives, from a thread of its own.
class OneCycle {
 public:
  OneCycle()
      : thread_([this] {
          Mutator thread;
          collect(thread, Request::kExplicit);
          has_ended_.store(true, kRelaxed);
        }) {}
  ~OneCycle() {
    while_safe([this] { thread_.join(); });
  }

  bool has_ended() const { return has_ended_.load(kRelaxed); }

 private:
  Atomic<bool> has_ended_;
  std::thread thread_;
};

TEST(ConcurrentCopy, OtherThreadsRunWhileAStackIsScanned) {
  MockHost host({"GC=concurrent-copy", "+ExplicitGCInvokesConcurrent", "-VerifyHeap"});
  Mutator main;
  // Sparse blocks, so that the roots are also moved.
  main.registers[0] = main.make(host.shapes.array, 0, 20000);
  for (uint32_t index = 0; index < 20000; ++index) {
    main.make(host.shapes.bytes, 0, 200);
    main.registers[1] = main.make(host.shapes.node, index);
    store(main, main.registers[0], slot_offset(index), main.registers[1]);
  }
  main.registers[1] = load(main, main.registers[0], slot_offset(10000));
  const Object* before = main.registers[1];

  static thread_local bool is_runner = false;
  Atomic<uint64_t> steps;
  std::jthread runner([&](const std::stop_token& stop) {
    is_runner = true;
    for (Mutator thread; !stop.stop_requested(); thread.poll()) steps.fetch_add(1, kRelaxed);
  });
  while (steps.load(kRelaxed) == 0) std::this_thread::yield();
  int scans = 0;
  host.before_thread_scan = [&] {
    if (is_runner) return;
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    for (const uint64_t seen = steps.load(kRelaxed); steps.load(kRelaxed) == seen; std::this_thread::yield()) {
      ASSERT_LT(std::chrono::steady_clock::now(), give_up);
    }
    ++scans;
  };
  collect(main, Request::kExplicit);
  runner.request_stop();
  while_safe([&] { runner.join(); });
  EXPECT_EQ(scans, 2);
  EXPECT_EQ(pause_count(), 1);
  EXPECT_NE(main.registers[1], before);
  EXPECT_EQ(id_of(main.registers[1]), 10000);
}

// The victim's only reference goes from a stack that is not yet scanned into an object that is never traced.
TEST(ConcurrentCopy, AThreadCannotHideAnObjectBeforeItsScan) {
  for (int way = 0; way < 3; ++way) {
    MockHost host({"GC=concurrent-copy", "+ExplicitGCInvokesConcurrent"});
    RootCell* shared = host.create_set(RootSet::Kind::kStrong)->allocate();
    RootCell* watch = host.create_set(RootSet::Kind::kWeak)->allocate();
    Mutator main;
    main.registers[0] = main.make(host.shapes.array, 0, 1);
    Object* victim = main.make(host.shapes.node, 7);
    store(main, main.registers[0], slot_offset(0), victim);
    store_root(main, watch, victim);

    Atomic<bool> is_attached;
    std::jthread scanned([&] {
      Mutator thread;
      is_attached.store(true, kRelease);
      poll_until_stage(thread, Stage::kMarking);
      store_root(thread, shared, thread.make(host.shapes.array, 0, 1));
    });
    while (!is_attached.load(kAcquire)) std::this_thread::yield();
    {
      const OneCycle cycle;
      // It answers the two handshakes that come before the scan, and no more.
      for (int round = 0; round < 2; ++round) {
        while (!main.poll_requested()) std::this_thread::yield();
        main.poll();
      }
      while (load_root(main, shared) == nullptr) std::this_thread::yield();
      ASSERT_EQ(stage_of(main), Stage::kSnooping);
      Object* young = load_root(main, shared);
      if (way == 0) store(main, young, slot_offset(0), victim);
      if (way == 1) compare_exchange(main, young, slot_offset(0), nullptr, victim);
      if (way == 2) copy(main, main.registers[0], slot_offset(0), young, slot_offset(0), 1);
      main.registers[0] = nullptr;
    }
    while_safe([&] { scanned.join(); });
    ASSERT_FALSE(is_cleared(watch)) << way;
    EXPECT_EQ(id_of(load(main, load_root(main, shared), slot_offset(0))), 7);
  }
}

void load_weakly_after_flip(bool& has_seen_clearing) {
  constexpr uint32_t kCount = 50000;
  MockHost host(
      {"GC=concurrent-copy", "+ExplicitGCInvokesConcurrent", "-VerifyHeap", "MaxHeapSize=32m", "InitialHeapSize=32m"});
  RootCell* cell = host.create_set(RootSet::Kind::kWeak)->allocate();
  Mutator main;
  main.registers[1] = main.make(host.shapes.array, 0, 2 * kCount);
  for (uint32_t index = 0; index < kCount; ++index) {
    main.make(host.shapes.bytes, 0, 100);
    main.registers[0] = main.make(host.shapes.node, index);
    Object* reference = main.make_reference(host.shapes.weak, index, 0);
    store(main, main.registers[1], slot_offset(index), reference);
    if (index % 2 == 0) store(main, main.registers[1], slot_offset(kCount + index), main.registers[0]);
  }
  store_root(main, cell, std::exchange(main.registers[0], nullptr));
  {
    const OneCycle cycle;
    while (stage_of(main) != Stage::kClearing && !cycle.has_ended()) main.poll();
    has_seen_clearing = stage_of(main) == Stage::kClearing;
    EXPECT_EQ(load_weak_root(main, cell), nullptr);
    for (uint32_t index = 0; index < kCount; ++index) {
      const Object* referent = load_weak(main, load(main, main.registers[1], slot_offset(index)), kReferent);
      ASSERT_EQ(referent, load(main, main.registers[1], slot_offset(kCount + index)));
    }
  }
  uint32_t pending = 0;
  for (; const Object* reference = take_pending_reference(main); ++pending) ASSERT_EQ(id_of(reference) % 2, 1);
  EXPECT_EQ(pending, kCount / 2);
  EXPECT_TRUE(is_cleared(cell));
}

// A thread that is slow to wake from the flip sleeps through the clearing.
TEST(ConcurrentCopy, WeakLoadsGiveNullFromTheFlipOn) {
  bool has_seen_clearing = false;
  for (int attempt = 0; attempt < 500 && !has_seen_clearing; ++attempt) load_weakly_after_flip(has_seen_clearing);
  EXPECT_TRUE(has_seen_clearing);
}

}  // namespace
}  // namespace winnow::gc::test
