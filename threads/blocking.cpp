// Wait, sleep and park. Each loops on its own condition over the thread's one parker.
#include "threads/blocking.h"

#include "support/counter.h"
#include "threads/lock_stack.h"
#include "threads/monitor_table.h"

namespace winnow {
namespace {

Counter waits{"locks.waits"};

void (*blocked_state_listener)(Thread&, BlockedState) = nullptr;

Nanoseconds deadline_after(Nanoseconds timeout) {
  if (timeout == kForever) return kNoDeadline;
  const Nanoseconds now = monotonic_time();
  return now + std::clamp<Nanoseconds>(timeout, 0, kNoDeadline - now);
}

// A hand-off between two busy threads takes far less time than a sleep.
bool await_notification(Thread& thread, Nanoseconds deadline) {
  ThreadRecord& record = thread.record();
  const SafeScope safe(thread);
  record.wait_spin.run(1, [&] {
    return record.parker.is_signalled() ? AdaptiveSpin::Attempt::kSucceeded : AdaptiveSpin::Attempt::kFailed;
  });
  return record.parker.await(deadline);
}

}  // namespace

void set_blocked_state_listener(void (*listener)(Thread&, BlockedState)) { blocked_state_listener = listener; }

void set_blocked_state(Thread& thread, BlockedState state) {
  thread.record().is_blocked = state != BlockedState::kNotBlocked;
  if (blocked_state_listener != nullptr) blocked_state_listener(thread, state);
}

Object* blocking_object(const Thread& thread) { return thread.record().is_blocked ? thread.record().pending : nullptr; }
uint64_t blocked_count(const Thread& thread) { return thread.record().blocked_count.load(kRelaxed); }
uint64_t waited_count(const Thread& thread) { return thread.record().waited_count.load(kRelaxed); }

// The thread's entries stay on its lock stack meanwhile, and they are its recursion count.
WaitResult wait(Thread& thread, Object* object, Nanoseconds timeout, InterruptTest interrupted) {
  if (!holds_lock(thread, object)) return WaitResult::kNotOwner;
  const PendingObject pending(thread, object);
  if (interrupted()) return WaitResult::kInterrupted;
  const Nanoseconds deadline = deadline_after(timeout);
  ThreadRecord& record = thread.record();
  waits.add();
  record.waited_count.fetch_add(1, kRelaxed);

  Monitor& monitor = inflate(thread, pending);
  set_blocked_state(thread, timeout == kForever ? BlockedState::kWaiting : BlockedState::kTimedWaiting);
  monitor.begin_wait(thread);
  WaitResult unless_notified = WaitResult::kTimedOut;
  while (record.queued.load(kRelaxed) == ThreadRecord::Queued::kWaiting) {
    if (interrupted()) {
      unless_notified = WaitResult::kInterrupted;
      break;
    }
    if (!await_notification(thread, deadline)) break;
  }
  const bool notified = monitor.end_wait(thread);
  if (record.is_blocked) set_blocked_state(thread, BlockedState::kNotBlocked);
  return notified ? WaitResult::kNotified : unless_notified;
}

bool notify(Thread& thread, Object* object, bool all) {
  if (!holds_lock(thread, object)) return false;
  // Waiting inflates, so any other lock has no waiters.
  const uint32_t word = lock_word::load(object);
  if (lock_word::state(word) == status::kInflated) monitor_of(word).notify(all);
  return true;
}

bool sleep(Thread& thread, Nanoseconds duration, InterruptTest interrupted) {
  const Nanoseconds deadline = deadline_after(duration);
  thread.record().waited_count.fetch_add(1, kRelaxed);
  while (!interrupted()) {
    if (!await_signal(thread, deadline)) return true;
  }
  return false;
}

void park(Thread& thread, Nanoseconds timeout, InterruptTest interrupted) {
  ThreadRecord& record = thread.record();
  const auto may_go = [&] { return record.permit.exchange(false, kSeqCst) || interrupted(); };
  if (may_go()) return;
  const Nanoseconds deadline = deadline_after(timeout);
  record.waited_count.fetch_add(1, kRelaxed);
  while (await_signal(thread, deadline) && !may_go()) {
  }
}

void unpark(Thread& target) {
  // Once it has the permit, the target may end; its record stays.
  ThreadRecord& record = target.record();
  if (!record.permit.exchange(true, kSeqCst)) record.parker.signal();
}

void interrupt(Thread& target) { target.record().parker.signal(); }

}  // namespace winnow
