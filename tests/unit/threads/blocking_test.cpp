#include "tests/unit/threads/fixture.h"

namespace winnow {
namespace {

constexpr Nanoseconds kMillisecond = 1'000'000;

using Blocking = LockingTest;
INSTANTIATE_TEST_SUITE_P(, Blocking, kAllModes, kModeName);

void await_blocked(Thread& self, const Mutator& other, const Object* object) {
  poll_until(self, [&] {
    const StoppedWorld world;
    return blocking_object(other.thread) == object;
  });
}

TEST_P(Blocking, WaitReleasesEveryLevelAndTakesThemBack) {
  Object* object = new_object();
  for (int i = 0; i < 3; i++) lock(self, object);
  const Mutator notifier([&](Thread& thread) {
    lock(thread, object);
    EXPECT_TRUE(notify(thread, object, false));
    EXPECT_TRUE(unlock(thread, object));
  });
  EXPECT_EQ(wait(self, object, kForever, kNeverInterrupted), WaitResult::kNotified);
  for (int i = 0; i < 3; i++) EXPECT_TRUE(unlock(self, object));
  EXPECT_FALSE(unlock(self, object));
}

TEST_P(Blocking, NotifyWakesOneAndNotifyAllTheRest) {
  Object* object = new_object();
  std::deque<Mutator> waiters;
  for (int i = 0; i < 3; i++) {
    waiters.emplace_back([&](Thread& thread) {
      lock(thread, object);
      EXPECT_EQ(wait(thread, object, INT64_MAX, kNeverInterrupted), WaitResult::kNotified);
      value(object)++;
      EXPECT_TRUE(unlock(thread, object));
    });
    await_blocked(self, waiters.back(), object);
  }
  for (const bool all : {false, true}) {
    {
      const StoppedWorld world;
      deflate_idle_monitors();
    }
    lock(self, object);
    EXPECT_TRUE(notify(self, object, all));
    EXPECT_TRUE(unlock(self, object));
    waiters.pop_front();
    if (all) waiters.clear();
    EXPECT_EQ(value(object), all ? 3 : 1);
  }
}

TEST_P(Blocking, ANotificationIsNotLostToAnInterruptOrATimeOut) {
  for (int round = 0; round < 100; round++) {
    Object* object = new_object();
    Atomic<bool> interrupted;
    WaitResult results[2];
    const auto waiter = [&](int index, Nanoseconds timeout) {
      return [&, index, timeout](Thread& thread) {
        lock(thread, object);
        value(object)++;
        results[index] = wait(thread, object, timeout, [&] { return index == 0 && interrupted.load(kAcquire); });
        // The notification has gone to this thread, so pass one on. Otherwise the other must have had it.
        EXPECT_TRUE(results[index] != WaitResult::kNotified || notify(thread, object, false));
        EXPECT_TRUE(unlock(thread, object));
      };
    };
    const auto await_waiters = [&](int64_t count) {
      poll_until(self, [&] {
        lock(self, object);
        const bool arrived = value(object) == count;
        return unlock(self, object) && arrived;
      });
    };
    {
      Mutator leaving(waiter(0, round % 2 == 0 ? kForever : round * 4000));
      await_waiters(1);
      const Mutator staying(waiter(1, kForever));
      await_waiters(2);
      lock(self, object);
      if (round % 2 == 0) {
        interrupted.store(true, kRelease);
        interrupt(leaving.thread);
      }
      if (round % 4 == 0) sleep(self, 100'000, kNeverInterrupted);
      EXPECT_TRUE(notify(self, object, false));
      EXPECT_TRUE(unlock(self, object));
    }
    EXPECT_EQ(results[1], WaitResult::kNotified);
  }
}

TEST_P(Blocking, TurnsPassAroundARing) {
  constexpr int kThreads = 3;
  constexpr int kTurns = 500;
  Object* object = new_object();
  run_mutators(kThreads, [&](Thread& thread, int index) {
    for (int turn = 0; turn < kTurns; turn++) {
      lock(thread, object);
      while (value(object) % kThreads != index) wait(thread, object, kForever, kNeverInterrupted);
      value(object)++;
      EXPECT_TRUE(notify(thread, object, true));
      EXPECT_TRUE(unlock(thread, object));
    }
  });
  EXPECT_EQ(value(object), kThreads * kTurns);
}

TEST_P(Blocking, WaitAndSleepLeaveThePermitAlone) {
  Object* object = new_object();
  unpark(self);
  const Nanoseconds start = monotonic_time();
  EXPECT_TRUE(sleep(self, 2 * kMillisecond, kNeverInterrupted));
  lock(self, object);
  EXPECT_EQ(wait(self, object, 2 * kMillisecond, kNeverInterrupted), WaitResult::kTimedOut);
  EXPECT_TRUE(unlock(self, object));
  park(self, kForever, kNeverInterrupted);
  park(self, 2 * kMillisecond, kNeverInterrupted);
  EXPECT_GE(monotonic_time() - start, 6 * kMillisecond);
}

TEST_P(Blocking, AnInterruptEndsEachWayOfBlocking) {
  Object* object = new_object();
  Atomic<bool> flag;
  const auto interrupted = [&] { return flag.exchange(false, kAcqRel); };
  Mutator target([&](Thread& thread) {
    EXPECT_FALSE(sleep(thread, INT64_MAX, interrupted));
    park(thread, kForever, interrupted);
    lock(thread, object);
    EXPECT_EQ(wait(thread, object, kForever, interrupted), WaitResult::kInterrupted);
    EXPECT_TRUE(unlock(thread, object));
  });
  for (uint64_t blocks = 1; blocks <= 3; blocks++) {
    poll_until(self, [&] { return waited_count(target.thread) == blocks && !flag.load(kAcquire); });
    flag.store(true, kRelease);
    interrupt(target.thread);
  }
}

}  // namespace
}  // namespace winnow
