// Locks for the VM's own data.
#pragma once

#include <cstdint>

#include "support/atomic.h"
#include "threads/thread.h"

namespace winnow {

// For short sections in which the holder never reaches a safepoint. A running waiter stays running.
class Mutex {
 public:
  void lock();
  bool try_lock();
  void unlock();

 private:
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
