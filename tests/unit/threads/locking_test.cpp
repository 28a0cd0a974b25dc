#include <algorithm>
#include <random>
#include <set>

#include "tests/unit/threads/fixture.h"
#include "threads/bias.h"

namespace winnow {
namespace {

using Locking = LockingTest;
INSTANTIATE_TEST_SUITE_P(, Locking, kAllModes, kModeName);

TEST_P(Locking, TheModeDecidesTheState) {
  Object* object = new_object();
  lock(self, object);
  EXPECT_EQ(state(object), GetParam() == "biased" ? status::kBiased
                           : GetParam() == "thin" ? status::kThin
                                                  : status::kInflated);
  EXPECT_TRUE(unlock(self, object));
  EXPECT_EQ(object->header().status() & status::kCollectorMask, kCollectorBits);
}

TEST_P(Locking, OnlyTheHolderMayUnlockWaitOrNotify) {
  Object* object = new_object();
  const auto expect_refusal = [&](Thread& thread) {
    EXPECT_FALSE(holds_lock(thread, object));
    EXPECT_FALSE(unlock(thread, object));
    EXPECT_FALSE(notify(thread, object, false));
    EXPECT_EQ(wait(thread, object, 0, kNeverInterrupted), WaitResult::kNotOwner);
  };
  expect_refusal(self);
  lock(self, object);
  run_mutator(expect_refusal);
  EXPECT_TRUE(unlock(self, object));
  expect_refusal(self);
}

TEST_P(Locking, AnyOrderOfOperationsMatchesACountPerObject) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; round++) {
    std::vector<Object*> objects(1 + random() % 200);
    std::ranges::generate(objects, [&] { return new_object(); });
    std::vector<int32_t> hashes(objects.size());
    for (int step = 0; step < 2000; step++) {
      const size_t index = random() % objects.size();
      Object* object = objects[index];
      const unsigned choice = random() % 100;
      if (choice < (step < 1000 ? 60U : 20U)) {
        lock(self, object);
        value(object)++;
      } else if (choice < 97) {
        ASSERT_EQ(unlock(self, object), value(object) > 0);
        value(object) = std::max<int64_t>(value(object) - 1, 0);
      } else if (choice < 99) {
        const int32_t hash = identity_hash(self, object);
        const int32_t earlier = std::exchange(hashes[index], hash);
        ASSERT_TRUE(earlier == 0 || earlier == hash);
      } else {
        const StoppedWorld world;
        deflate_idle_monitors();
        ASSERT_EQ(lock_owner(object), value(object) > 0 ? &self : nullptr);
      }
      ASSERT_EQ(holds_lock(self, object), value(object) > 0);
    }
    for (Object* object : objects) {
      for (; value(object) > 0; value(object)--) ASSERT_TRUE(unlock(self, object));
    }
  }
}

// Either loop would take minutes if a step searched the whole lock stack.
TEST_P(Locking, DeepRecursionKeepsCount) {
  constexpr int kDepth = 300'000;
  Object* outer = new_object();
  std::vector<Object*> inner(kDepth);
  for (Object*& object : inner) {
    lock(self, outer);
    lock(self, object = new_object());
    ASSERT_NE(identity_hash(self, object), 0);
  }
  EXPECT_EQ(wait(self, outer, 1000, kNeverInterrupted), WaitResult::kTimedOut);
  for (; !inner.empty(); inner.pop_back()) {
    ASSERT_TRUE(holds_lock(self, outer));
    ASSERT_TRUE(unlock(self, inner.back()));
    ASSERT_TRUE(unlock(self, outer));
  }
  EXPECT_FALSE(holds_lock(self, outer));
}

TEST_P(Locking, DetachingReleasesHeldLocks) {
  Object* object = new_object();
  run_mutator([&](Thread& thread) {
    lock(thread, object);
    lock(thread, object);
  });
  increment(self, object);
  EXPECT_EQ(value(object), 1);
}

TEST_P(Locking, AContenderIsReportedBlockedUntilTheLastUnlock) {
  Object* object = new_object();
  lock(self, object);
  lock(self, object);
  const Mutator contender([&](Thread& thread) { increment(thread, object); });
  poll_until(self, [&] {
    const StoppedWorld world;
    EXPECT_EQ(lock_owner(object), &self);
    return blocking_object(contender.thread) == object;
  });
  EXPECT_EQ(blocked_count(contender.thread), 1U);
  EXPECT_TRUE(unlock(self, object));
  EXPECT_TRUE(sleep(self, 1'000'000, kNeverInterrupted));
  EXPECT_EQ(value(object), 0);
  EXPECT_TRUE(unlock(self, object));
}

TEST_P(Locking, HashesAreSpreadAndPositive) {
  std::set<int32_t> hashes;
  for (int i = 0; i < 1000; i++) hashes.insert(identity_hash(self, new_object()));
  EXPECT_GT(hashes.size(), 995U);
  EXPECT_GT(*hashes.begin(), 0);
}

TEST_P(Locking, MonitorsDoNotPileUpBetweenCollections) {
  const int64_t before = counter("locks.deflations");
  Object* first = new_object();
  const int32_t hash = identity_hash(self, first);
  increment(self, first);
  for (int i = 0; i < 700'000 && counter("locks.deflations") == before; i++) {
    Object* object = new_object();
    identity_hash(self, object);
    increment(self, object);
  }
  EXPECT_EQ(lock_word::load(first), lock_word::hashed(hash));
}

TEST_P(Locking, AcquisitionsAreCountedByKind) {
  ASSERT_EQ(set_option("+LockStatistics"), "");
  initialize_locking();
  const std::string name = "locks." + (GetParam() == "fat" ? "inflated" : GetParam()) + "_acquisitions";
  const int64_t before = counter(name);
  Object* mine = new_object();
  Object* other = new_object();
  for (int i = 0; i < 5; i++) increment(self, mine);
  run_mutator([&](Thread& thread) { increment(thread, other); });
  EXPECT_EQ(counter(name) - before, 6);
  ASSERT_EQ(set_option("-LockStatistics"), "");
}

class Races : public LockingTest {
 protected:
  void lock_hash_and_move(uint32_t mark);
};
INSTANTIATE_TEST_SUITE_P(, Races, kAllModes, kModeName);

TEST_P(Races, LockingHashingAndMoving) { lock_hash_and_move(0); }
TEST_P(Races, LockingHashingMovingAndMarking) { lock_hash_and_move(1); }

void Races::lock_hash_and_move(uint32_t mark) {
  headers_change_concurrently = mark != 0;
  constexpr int kThreads = 4;
  constexpr int kSteps = 10'000;
  std::vector<Object*> objects(400);  // roots
  std::ranges::generate(objects, [&] { return new_object(); });
  std::vector<Atomic<int32_t>> hashes(objects.size());

  const auto move_everything = [&] {
    const StoppedWorld world;
    deflate_idle_monitors();
    std::vector<Object*> old = objects;
    for (Object*& object : objects) {
      Object* copy = new_object();
      *reinterpret_cast<Cell*>(copy) = *reinterpret_cast<Cell*>(object);
      *reinterpret_cast<Cell*>(object) = {.header = ~uint64_t{0}, .value = static_cast<int64_t>(copy->address())};
      object = copy;
    }
    const auto moved = [](Object* object) { return Object::at(value(object)); };
    world.for_each_thread(
        [&](Thread& thread) { visit_lock_roots(thread, [&](Object** root) { *root = moved(*root); }); });
    sweep_monitors(moved);
  };

  run_mutators(kThreads, [&](Thread& thread, int seed) {
    std::mt19937 random(seed);
    for (int step = 0; step < kSteps; step++) {
      const size_t index = (step * objects.size() / kSteps + random() % 3) % objects.size();
      lock(thread, objects[index]);
      const int64_t before = value(objects[index]);
      if (random() % 200 == 0) move_everything();
      if (random() % 50 == 0) while_safe(std::this_thread::yield);
      thread.poll();
      value(objects[index]) = before + 1;
      ASSERT_TRUE(unlock(thread, objects[index]));

      if (mark != 0) objects[index]->status_word().fetch_or(mark, kRelaxed);
      if (random() % 200 == 0) {
        const int32_t hash = identity_hash(thread, objects[index]);
        const int32_t earlier = hashes[index].exchange(hash, kRelaxed);
        ASSERT_TRUE(earlier == 0 || earlier == hash);
      }
    }
  });

  int64_t total = 0;
  for (Object* object : objects) {
    total += value(object);
    EXPECT_EQ(object->header().status() & status::kCollectorMask, kCollectorBits | mark);
  }
  EXPECT_EQ(total, kThreads * kSteps);
}

// A concurrent collector works on through a pause that only deflates.
TEST_P(Races, DeflationKeepsTheCollectorsBits) {
  headers_change_concurrently = true;
  Object* object = new_object();
  identity_hash(self, object);
  Atomic<bool> done;
  std::jthread collector([&] {
    for (uint32_t mark = 0; !done.load(kRelaxed); mark ^= 1) {
      Atomic<uint32_t>& word = object->status_word();
      const uint32_t before = mark == 0 ? word.fetch_or(1, kRelaxed) : word.fetch_and(~1U, kRelaxed);
      ASSERT_EQ(before & 1, mark);
    }
  });
  for (int round = 0; round < 20'000; round++) {
    increment(self, object);
    const StoppedWorld world;
    deflate_idle_monitors();
  }
  done.store(true, kRelaxed);
}

using Bias = LockingTest;
INSTANTIATE_TEST_SUITE_P(, Bias, testing::Values("biased"), kModeName);

TEST_P(Bias, RevocationStopsOnlyTheOwner) {
  Object* object = new_object();
  increment(self, object);
  const int64_t pauses = counter("safepoints.count");
  const int64_t revocations = counter("locks.revocations");
  Atomic<bool> started;
  Atomic<bool> revoked;
  const Mutator never_polls([&](Thread&) {
    started.store(true, kRelease);
    while (!revoked.load(kAcquire)) std::this_thread::yield();
  });
  poll_until(self, [&] { return started.load(kAcquire); });
  const Mutator revoker([&](Thread& thread) {
    increment(thread, object);
    revoked.store(true, kRelease);
  });
  poll_until(self, [&] { return revoked.load(kAcquire); });
  EXPECT_EQ(lock_word::load(object), lock_word::kFreeThin);
  EXPECT_EQ(counter("locks.revocations"), revocations + 1);
  EXPECT_EQ(counter("safepoints.count"), pauses);
}

TEST_P(Bias, ANewThreadInheritsADeadThreadsBiasUnheld) {
  Object* object = new_object();
  run_mutator([&](Thread& thread) { increment(thread, object); });
  const uint32_t word = lock_word::load(object);
  run_mutator([&](Thread& thread) {
    ASSERT_EQ(thread.record().number, lock_word::thread_number(word));
    EXPECT_FALSE(holds_lock(thread, object));
    increment(thread, object);
  });
  EXPECT_EQ(lock_word::load(object), word);
  increment(self, object);
  EXPECT_EQ(value(object), 3);
}

TEST_P(Bias, ObjectsThatChangeHandsAreRebiasedAndThenUnbiasedInBulk) {
  std::vector<Object*> objects(1000);
  Object* held = new_object();
  lock(self, held);
  for (uint32_t epoch = 0; epoch < 8; epoch++) {
    for (Object*& object : objects) increment(self, object = new_object());
    const int64_t before = counter("locks.revocations");
    run_mutator([&](Thread& thread) {
      for (Object* object : objects) increment(thread, object);
    });
    EXPECT_EQ(counter("locks.revocations") - before, bias::kRevocationsPerEpoch - 1);
    EXPECT_EQ(state(objects.back()), epoch < 7 ? status::kBiased : status::kThin);
    EXPECT_EQ(lock_word::load(held), lock_word::thin(self));
  }
  EXPECT_TRUE(unlock(self, held));
  EXPECT_EQ(lock_word::load(held), lock_word::kFreeThin);
}

TEST_P(Bias, FiveThousandLiveThreadsEachKeepTheirOwn) {
  std::deque<Thread> threads(5000);
  std::set<uint32_t> words;
  self.detach();
  for (Thread& thread : threads) {
    Object* object = new_object();
    thread.attach();
    increment(thread, object);
    thread.detach();
    words.insert(lock_word::load(object));
  }
  self.attach();
  EXPECT_EQ(words.size(), threads.size());
}

}  // namespace
}  // namespace winnow
