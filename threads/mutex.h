// Locks for the VM's own data.
#pragma once

#include <cstdint>

#include "support/atomic.h"
#include "threads/thread.h"

namespace winnow {

// For short sections in which the holder never reaches a safepoint. A running waiter stays running.
class Mutex {
 public:
  void lock() {
    if (!try_lock()) lock_slowly();
  }
  bool try_lock() {
    uint32_t expected = kFree;
    return state_.compare_exchange(expected, kHeld, kAcquire);
  }
  void unlock() {
    if (state_.exchange(kFree, kRelease) == kAwaited) wake_one();
  }

 private:
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kHeld = 1;
  static constexpr uint32_t kAwaited = 2;  // held, and somebody may be asleep

  void lock_slowly();
  void wake_one();

  Atomic<uint32_t> state_;
};

// A mutex and a condition. A running thread becomes safe while it waits for either, so the holder may allocate,
// and `lock` and `wait` are safepoints. Safe threads and threads that are not attached may use it too.
class BlockingMutex {
 public:
  void lock();
  void unlock();
  void wait();  // may return spuriously
  void notify_all();

 private:
  Mutex mutex_;
  Atomic<uint32_t> generation_;
};

// Like a BlockingMutex, but served in order of arrival, so that a thread that takes it in a loop starves nobody.
class FairMutex {
 public:
  void lock();
  void unlock();

 private:
  // A ticket lock. Waiters sleep on different words, so that an unlock wakes few of them.
  Atomic<uint32_t>& grant_for(uint32_t ticket) { return grants_[ticket % kGrantCount]; }

  static constexpr uint32_t kGrantCount = 512;
  Atomic<uint32_t> next_ticket_;
  Atomic<uint32_t> grants_[kGrantCount];
  uint32_t serving_ = 0;
};

// Calls `block` while safe, whether the caller is running, safe or not attached.
template <class Block>
void while_safe(Block block) {
  Thread* thread = Thread::current();
  if (thread == nullptr || !thread->is_running()) return block();
  if (thread->before_waiting != nullptr) thread->before_waiting();
  const SafeScope safe(*thread);
  block();
}

template <class Lockable>
class Locked {
 public:
  explicit Locked(Lockable& mutex) : mutex_(mutex) { mutex_.lock(); }
  ~Locked() { mutex_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Lockable& mutex_;
};

}  // namespace winnow
