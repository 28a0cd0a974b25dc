// An inflated lock, with its wait set and its object's hash.
//
// One word holds the owner and two flags. *Queued* says that threads sleep in the entry queue. *Successor* says
// that one of them has been woken and has yet to take the lock or go back to sleep; meanwhile exits wake nobody.
// Newcomers may overtake it, which keeps the lock busy instead of waiting for a context switch.
//
// Invariant: if the lock is free and threads are queued, then there is a successor, or the last owner is about to
// pick one. A thread queues itself only by a compare-and-swap that sees an owner, so that owner's exit sees the
// flag. Taking the word acquires and leaving it releases; the queues have a mutex.
//
// At every safepoint a thread that uses a monitor is its owner, its successor or in a queue. So a monitor that
// looks idle in a pause is idle, and deflation races with nothing.
#pragma once

#include <cstddef>

#include "threads/adaptive_spin.h"
#include "threads/thread_record.h"

namespace winnow {

// Threads in order of arrival, linked through their records into a ring.
class ThreadQueue {
 public:
  bool empty() const { return first_ == nullptr; }
  ThreadRecord& front() const { return *first_; }
  void push_back(ThreadRecord& record);
  void push_front(ThreadRecord& record);
  void remove(ThreadRecord& record);

 private:
  ThreadRecord* first_ = nullptr;
};

class alignas(kCacheLineSize) Monitor {
 public:
  static constexpr uint32_t kQueued = 1;
  static constexpr uint32_t kSuccessor = 2;
  static constexpr uint32_t kFlags = kQueued | kSuccessor;

  // `owner` is a LockStack::owner, which leaves the flags' bits clear, or zero.
  Monitor(Object* object, uint32_t owner, uint32_t hash) : object(object), hash(hash), state_(owner) {}
  static constexpr size_t state_offset() { return offsetof(Monitor, state_); }

  uint32_t owner() const { return state_.load(kRelaxed) & ~kFlags; }
  bool is_idle() const { return state_.load(kRelaxed) == 0 && waiters_.empty(); }

  // The thread is not yet the owner. A safepoint: the monitor's object is the thread's pending one.
  void enter(Thread& thread) {
    if (!enter_or_enqueue(thread, 0)) enter_from_queue(thread);
  }
  void exit(Thread& thread) {
    if ((state_.fetch_sub(thread.locks.owner, kRelease) & kFlags) == kQueued) wake_successor();
  }

  // The owner joins the wait set, and then exits. It waits until its record is no longer Queued::kWaiting or it
  // gives up, and calls `end_wait`, which enters again. That returns whether the thread was notified.
  void begin_wait(Thread& thread);
  bool end_wait(Thread& thread);
  // Moves waiters to the entry queue. They sleep on until the lock is free.
  void notify(bool all);

  Object* object;         // weak; null if the monitor never reached its object's header
  Atomic<uint32_t> hash;  // zero until there is one

 private:
  // `role` is kSuccessor for the successor, which gives that role up if the call succeeds, and else zero.
  bool try_enter(Thread& thread, uint32_t role);
  bool spin_to_enter(Thread& thread, uint32_t role);
  bool try_enqueue(Thread& thread, uint32_t role);
  // Returns true once the thread is the owner, or false once it is queued.
  bool enter_or_enqueue(Thread& thread, uint32_t role);

  void enter_from_queue(Thread& thread);
  void wake_successor();

  Atomic<uint32_t> state_;
  AdaptiveSpin spin_;
  Mutex queue_mutex_;
  ThreadQueue entrants_;
  ThreadQueue waiters_;  // may be read without the mutex in a pause
};

}  // namespace winnow
