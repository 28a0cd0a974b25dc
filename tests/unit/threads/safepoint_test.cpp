#include <cerrno>

#include "tests/unit/threads/fixture.h"
#include "threads/handshakes.h"

namespace winnow {
namespace {

// Each thread keeps its two plain words equal at its polls, so a requester that sees them differ came too early.
void work(Thread& thread, int step) {
  thread.collector_words[0]++;
  if (step % 64 == 0) std::this_thread::yield();
  thread.collector_words[1]++;
  errno = step;
  if (step % 3 == 0) {
    const SafeScope safe(thread);
  }
  thread.poll();
  ASSERT_EQ(errno, step);
  ASSERT_EQ(thread.collector_words[0], thread.collector_words[1]);
}

void inspect(Thread& thread) {
  EXPECT_EQ(thread.collector_words[0]++, thread.collector_words[1]++);
  thread.collector_words[2]++;
}

void request(int round) {
  if (round % 2 == 0) return handshake_all(inspect);
  const auto end_step = [](Thread& thread) { thread.collector_words[1]++; };
  const StoppedWorld world;
  EXPECT_LE(world.requested_at(), world.stopped_at());
  world.for_each_thread(inspect);
  if (round % 4 == 1) return;
  // The words differ at the release, so whoever gets ahead of the pending handshake sees it.
  world.for_each_thread([](Thread& thread) { thread.collector_words[0]++; });
  handshake_on_release(world, end_step);
}

TEST(Safepoint, PausesAndHandshakesSeeEachThreadOnceAndAtRest) {
  constexpr int kThreads = 3;
  constexpr int kRequests = 60;
  Atomic<int> attached;
  Atomic<int> finished;
  std::jthread outsider([&] {
    while (attached.load(kAcquire) < kThreads) std::this_thread::yield();
    for (int round = 0; round < kRequests; round++) request(round);
    finished.fetch_add(1, kRelease);
  });
  run_mutators(kThreads, [&](Thread& thread, int /*index*/) {
    attached.fetch_add(1, kRelease);
    poll_until(thread, [&] { return attached.load(kAcquire) == kThreads; });
    for (int step = 0; step < kRequests * 20; step++) {
      work(thread, step);
      if (step % 20 == 0) request(step / 20);
    }
    finished.fetch_add(1, kRelease);
    poll_until(thread, [&] { return finished.load(kAcquire) == kThreads + 1; });
    EXPECT_EQ(thread.collector_words[2], (kThreads + 1U) * kRequests);
  });
}

TEST(Safepoint, EndlessPausesStarveNeitherNewcomersNorWorkers) {
  std::jthread pauser([](const std::stop_token& stop) {
    while (!stop.stop_requested()) request(1);
  });
  Atomic<int> done;
  run_mutators(10, [&](Thread& thread, int /*index*/) {
    for (int step = 1; step < 20; step++) work(thread, step);
    request(1);
    done.fetch_add(1, kRelaxed);
  });
  EXPECT_EQ(done.load(kRelaxed), 10);
}

TEST(Safepoint, ANewStackLimitDoesNotHideARequest) {
  Thread thread;
  thread.attach();
  thread.set_stack_limit(1000);
  EXPECT_EQ(thread.poll_word.load(kRelaxed), 1000U);
  std::thread requester([] { request(0); });
  while (!thread.poll_requested()) std::this_thread::yield();
  thread.set_stack_limit(2000);
  thread.poll();
  requester.join();
  EXPECT_EQ(thread.collector_words[2], 1U);
  EXPECT_EQ(thread.poll_word.load(kRelaxed), 2000U);
  thread.detach();
}

TEST(BlockingMutex, ItsHolderMayStopTheWorldAndWait) {
  BlockingMutex mutex;
  int turn = 0;
  run_mutators(3, [&](Thread& /*thread*/, int index) {
    for (int round = 0; round < 50; round++) {
      const Locked guard(mutex);
      while (turn % 3 != index) mutex.wait();
      request(1);
      turn++;
      mutex.notify_all();
    }
  });
  EXPECT_EQ(turn, 150);
}

}  // namespace
}  // namespace winnow
