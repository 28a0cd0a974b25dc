// Spreads the free memory over the time that a cycle is expected to take, so that mutators that allocate too fast
// meet several short delays and not one long stall.
#pragma once

#include <algorithm>

#include "support/clock.h"
#include "threads/mutex.h"

namespace winnow::gc {

// Any thread may call its methods.
class Pacer {
 public:
  void start_cycle() {
    const Locked locked(mutex_);
    start_ = paid_until_ = monotonic_time();
    waited_ = 0;
  }
  // Returns how long it took.
  Nanoseconds end_cycle() {
    const Locked locked(mutex_);
    const Nanoseconds time = monotonic_time() - start_;
    expected_ = std::max(time, (expected_ + time) / 2);
    waiters_ = static_cast<unsigned>((waited_ + time / 4) / (time + 1));
    return time;
  }

  // Until when an allocation of `bytes` must wait, with `free_bytes` left; or zero. Each is charged its share of the
  // time left, so delays grow as memory runs short or the cycle runs late.
  Nanoseconds admit(size_t bytes, size_t free_bytes) {
    const Locked locked(mutex_);
    const Nanoseconds now = monotonic_time();
    const Nanoseconds left = std::max(start_ + expected_ - now, std::max(expected_, now - start_) / 4);
    const double share = static_cast<double>(bytes) / static_cast<double>(std::max(bytes, free_bytes));
    paid_until_ = std::max(paid_until_, now - expected_ / kBurstDivisor) +
                  static_cast<Nanoseconds>(share * static_cast<double>(left));
    return paid_until_ < now + kShortestDelay ? 0 : paid_until_;
  }

  void count_wait(Nanoseconds time) {
    const Locked locked(mutex_);
    waited_ += time;
  }
  // How many mutators were waiting, on average, during the last cycle.
  unsigned waiters() const {
    const Locked locked(mutex_);
    return waiters_;
  }

 private:
  // Unused time is credited for a burst, up to this part of a cycle.
  static constexpr Nanoseconds kBurstDivisor = 8;
  // Debt gathers until it is worth a sleep and a wake-up.
  static constexpr Nanoseconds kShortestDelay = 1'000'000;

  mutable Mutex mutex_;
  Nanoseconds start_ = 0;
  Nanoseconds expected_ = 0;
  Nanoseconds paid_until_ = 0;
  Nanoseconds waited_ = 0;
  unsigned waiters_ = 0;
};

}  // namespace winnow::gc
