// The primitive under monitors, wait sets, sleep and LockSupport: a signal that one thread sleeps for.
#pragma once

#include <cstdint>

#include "support/futex.h"

namespace winnow {

// A signal means only "look again", so its users loop on conditions of their own and cannot steal each other's
// wake-ups. Both sides exchange the one word, so what the signaller wrote before is visible afterwards.
class Parker {
 public:
  // Consumes the signal, and waits for it if need be. Returns false if the deadline passed first.
  bool await(Nanoseconds deadline) {
    bool in_time = true;
    if (state_.exchange(kAsleep, kAcquire) != kSignalled) in_time = futex_wait(state_, kAsleep, deadline);
    state_.exchange(kIdle, kAcquire);
    return in_time;
  }

  void signal() {
    if (state_.exchange(kSignalled, kRelease) == kAsleep) futex_wake_one(state_);
  }

  bool is_signalled() const { return state_.load(kRelaxed) == kSignalled; }

 private:
  static constexpr uint32_t kIdle = 0;
  static constexpr uint32_t kSignalled = 1;
  static constexpr uint32_t kAsleep = 2;

  Atomic<uint32_t> state_;
};

}  // namespace winnow
