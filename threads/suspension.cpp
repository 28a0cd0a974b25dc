#include "threads/suspension.h"

#include "support/check.h"
#include "support/futex.h"

namespace winnow {
namespace {

// A running thread reaches a poll within microseconds, which is much less than sleeping and waking would take.
constexpr unsigned kSpinTurns = 1000;

// A number that one thread waits to see reach zero.
class Countdown {
 public:
  void raise() { word_.fetch_add(kOne, kSeqCst); }
  void lower() {
    if (word_.fetch_sub(kOne, kSeqCst) == (kOne | kAwaited)) futex_wake_one(word_);
  }
  bool is_zero() const { return word_.load(kSeqCst) < kOne; }
  void await() {
    if (is_zero()) return;
    for (uint32_t seen = word_.fetch_or(kAwaited, kSeqCst) | kAwaited; seen >= kOne; seen = word_.load(kSeqCst)) {
      futex_wait(word_, seen);
    }
    word_.fetch_and(~kAwaited, kSeqCst);
  }

 private:
  static constexpr uint32_t kAwaited = 1;
  static constexpr uint32_t kOne = 2;
  Atomic<uint32_t> word_;
};

// May dip below zero, if a thread counts itself off before the requester, which is not yet waiting, has counted it.
Countdown still_running;
// Threads that wait for the pause to end, and the word that they sleep on.
Countdown held_back;
Atomic<uint32_t> pauses_ended;

}  // namespace

bool Suspension::request(Thread& thread, uint32_t request) {
  if ((thread.state_.fetch_or(request, kAcqRel) & Thread::kRunning) == 0) return false;
  thread.poll_word.exchange(Thread::kPollRequested, kAcqRel);
  return true;
}

// Without this, a thread that collects in a loop would stop the others again before they had woken.
void Suspension::await_resumption() {
  if (!held_back.is_zero()) while_safe([] { held_back.await(); });
}

void Suspension::request_stop(Thread& thread) {
  if (request(thread, Thread::kStopRequested)) still_running.raise();
}

void Suspension::await_stop() {
  if (!spin_until(kSpinTurns, [] { return still_running.is_zero(); })) still_running.await();
}

void Suspension::withdraw_stop(Thread& thread) { thread.state_.fetch_and(~Thread::kStopRequested, kAcqRel); }

void Suspension::resume() {
  pauses_ended.fetch_add(1, kSeqCst);
  if (!held_back.is_zero()) futex_wake_all(pauses_ended);
}

void Suspension::run_queue(Thread& thread) {
  ThreadRecord& record = thread.record();
  while (Handshake* handshake = record.handshakes) {
    record.handshakes = handshake->next_;
    handshake->operation_(&thread);
    Atomic<uint32_t>& progress = handshake->progress_;
    if (progress.exchange(Handshake::kDone, kRelease) == Handshake::kAwaited) futex_wake_one(progress);
  }
}

void Suspension::run_handshakes(Thread& thread) {
  const Locked guard(thread.record().mutex);
  run_queue(thread);
  thread.state_.fetch_and(~Thread::kHandshakeRequested, kAcqRel);
}

void Handshake::post(ThreadRecord& target) {
  const Locked guard(target.mutex);
  Thread* thread = target.thread;
  const bool is_other = thread != nullptr && thread != Thread::current();
  if (is_other && Suspension::request(*thread, Thread::kHandshakeRequested)) {
    next_ = std::exchange(target.handshakes, this);
    return;
  }
  if (is_other) Suspension::run_queue(*thread);
  operation_(thread);
  progress_.store(kDone, kRelaxed);
  if (is_other) thread->state_.fetch_and(~Thread::kHandshakeRequested, kAcqRel);
}

void Handshake::leave_pending(Thread& target) {
  if (&target == Thread::current()) return post(target.record());
  const Locked guard(target.record().mutex);
  Suspension::request(target, Thread::kHandshakeRequested);
  next_ = std::exchange(target.record().handshakes, this);
}

void Handshake::complete(Thread& target) {
  const Locked guard(target.record().mutex);
  if (progress_.load(kAcquire) == kDone) return;
  Suspension::run_queue(target);
  target.state_.fetch_and(~Thread::kHandshakeRequested, kAcqRel);
}

void Handshake::await() {
  if (progress_.load(kAcquire) == kDone) return;
  while_safe([this] {
    if (spin_until(kSpinTurns, [this] { return progress_.load(kAcquire) == kDone; })) return;
    uint32_t expected = kPosted;
    if (!progress_.compare_exchange(expected, kAwaited, kAcquire)) return;
    while (progress_.load(kAcquire) != kDone) futex_wait(progress_, kAwaited);
  });
}

void handshake_with(uint32_t number, FunctionRef<void(Thread*)> operation) {
  Handshake handshake(operation);
  handshake.post(ThreadRecord::with_number(number));
  handshake.await();
}

void Thread::answer_poll() {
  poll_word.exchange(stack_limit_, kAcqRel);
  const uint32_t state = state_.load(kAcquire);
  if ((state & kStopRequested) != 0) {
    become_safe_slowly();
    become_running_slowly();
  } else if ((state & kHandshakeRequested) != 0) {
    Suspension::run_handshakes(*this);
  }
}

void Thread::set_stack_limit(uintptr_t limit) {
  // If the word is armed it stays so, and answering the poll installs the limit.
  uintptr_t expected = std::exchange(stack_limit_, limit);
  poll_word.compare_exchange(expected, limit, kAcqRel);
}

void Thread::become_safe_slowly() {
  uint32_t state = 0;
  do {
    state = state_.load(kAcquire);
    WINNOW_CHECK((state & kRunning) != 0);
    if ((state & kHandshakeRequested) != 0) Suspension::run_handshakes(*this);
    state &= ~kHandshakeRequested;
  } while (!state_.compare_exchange(state, state & ~kRunning, kAcqRel));
  if ((state & kStopRequested) != 0) still_running.lower();
}

void Thread::become_running_slowly() {
  bool was_held_back = false;
  for (uint32_t state = kSafe; !state_.compare_exchange(state, kRunning, kAcqRel); state = kSafe) {
    WINNOW_CHECK((state & kRunning) == 0);
    if ((state & kStopRequested) == 0) {
      Suspension::run_handshakes(*this);  // or waits for the one that a requester is running
      continue;
    }
    if (!std::exchange(was_held_back, true)) held_back.raise();
    const uint32_t pause = pauses_ended.load(kSeqCst);
    if ((state_.load(kAcquire) & kStopRequested) != 0) futex_wait(pauses_ended, pause);
  }
  if (was_held_back) held_back.lower();
}

}  // namespace winnow
