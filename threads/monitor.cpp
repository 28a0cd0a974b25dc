#include "threads/monitor.h"

#include "support/counter.h"
#include "threads/blocking.h"

namespace winnow {
namespace {

using Queued = ThreadRecord::Queued;

Counter blocked_entries{"locks.blocked_entries"};

}  // namespace

void ThreadQueue::push_back(ThreadRecord& record) {
  if (empty()) {
    first_ = record.next = record.previous = &record;
    return;
  }
  record.next = first_;
  record.previous = first_->previous;
  record.previous->next = record.next->previous = &record;
}

void ThreadQueue::push_front(ThreadRecord& record) {
  push_back(record);
  first_ = &record;
}

void ThreadQueue::remove(ThreadRecord& record) {
  record.previous->next = record.next;
  record.next->previous = record.previous;
  if (first_ == &record) first_ = record.next == &record ? nullptr : record.next;
}

bool Monitor::try_enter(Thread& thread, uint32_t role) {
  uint32_t state = state_.load(kRelaxed);
  while ((state & ~kFlags) == 0) {
    if (state_.compare_exchange(state, (state & ~role) | thread.locks.owner, kAcquire)) return true;
  }
  return false;
}

// It must not poll: a spinning thread does not keep the monitor from being deflated.
bool Monitor::spin_to_enter(Thread& thread, uint32_t role) {
  return spin_.run(kLockSpinGap, [&] {
    if (try_enter(thread, role)) return AdaptiveSpin::Attempt::kSucceeded;
    return thread.poll_requested() ? AdaptiveSpin::Attempt::kAbandoned : AdaptiveSpin::Attempt::kFailed;
  });
}

bool Monitor::try_enqueue(Thread& thread, uint32_t role) {
  const Locked guard(queue_mutex_);
  uint32_t state = state_.load(kRelaxed);
  do {
    if ((state & ~kFlags) == 0) return false;
  } while (!state_.compare_exchange(state, (state & ~role) | kQueued, kRelaxed));

  ThreadRecord& record = thread.record();
  record.queued.store(Queued::kEntering, kRelaxed);
  if (role == kSuccessor) {
    entrants_.push_front(record);
  } else {
    entrants_.push_back(record);
  }
  return true;
}

bool Monitor::enter_or_enqueue(Thread& thread, uint32_t role) {
  while (!try_enter(thread, role) && !spin_to_enter(thread, role)) {
    if (try_enqueue(thread, role)) return false;
  }
  return true;
}

// The thread is in the entry queue, or has just left it as the successor.
void Monitor::enter_from_queue(Thread& thread) {
  ThreadRecord& record = thread.record();
  const auto is_queued = [&] { return record.queued.load(kAcquire) == Queued::kEntering; };
  if (!is_queued() && enter_or_enqueue(thread, kSuccessor)) return;

  blocked_entries.add();
  record.blocked_count.fetch_add(1, kRelaxed);
  set_blocked_state(thread, BlockedState::kEnteringLock);
  do {
    while (is_queued()) await_signal(thread, kNoDeadline);
  } while (!enter_or_enqueue(thread, kSuccessor));
  set_blocked_state(thread, BlockedState::kNotBlocked);
}

void Monitor::wake_successor() {
  ThreadRecord* successor = nullptr;
  {
    const Locked guard(queue_mutex_);
    // Only holders of the mutex set a flag or clear kQueued, so this stays true.
    if ((state_.load(kRelaxed) & kFlags) != kQueued) return;
    successor = &entrants_.front();
    entrants_.remove(*successor);
    state_.fetch_add(entrants_.empty() ? kSuccessor - kQueued : kSuccessor, kRelaxed);
    successor->queued.store(Queued::kNo, kRelease);
  }
  successor->parker.signal();
}

void Monitor::begin_wait(Thread& thread) {
  {
    const Locked guard(queue_mutex_);
    thread.record().queued.store(Queued::kWaiting, kRelaxed);
    waiters_.push_back(thread.record());
  }
  exit(thread);
}

// The mutex decides a race between a notification and a time-out or an interrupt, so no notification is lost.
bool Monitor::end_wait(Thread& thread) {
  ThreadRecord& record = thread.record();
  bool notified = true;
  if (record.queued.load(kAcquire) == Queued::kWaiting) {
    const Locked guard(queue_mutex_);
    notified = record.queued.load(kRelaxed) != Queued::kWaiting;
    if (!notified) {
      waiters_.remove(record);
      record.queued.store(Queued::kNo, kRelaxed);
    }
  }
  if (notified) {
    enter_from_queue(thread);
  } else {
    enter(thread);
  }
  return notified;
}

void Monitor::notify(bool all) {
  const Locked guard(queue_mutex_);
  if (waiters_.empty()) return;
  do {
    ThreadRecord& waiter = waiters_.front();
    waiters_.remove(waiter);
    entrants_.push_back(waiter);
    set_blocked_state(*waiter.thread, BlockedState::kEnteringLock);
    waiter.queued.store(Queued::kEntering, kRelease);
  } while (all && !waiters_.empty());
  state_.fetch_or(kQueued, kRelaxed);
}

}  // namespace winnow
