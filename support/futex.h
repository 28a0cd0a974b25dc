// The one way in which a thread blocks or spins. A test scheduler supplies its own futex.cpp.
#pragma once

#include <cstdint>

#include "support/atomic.h"
#include "support/clock.h"
#include "support/processor.h"

namespace winnow {

constexpr Nanoseconds kNoDeadline = INT64_MAX;

// Sleeps if `word` holds `expected`, until woken or until `deadline` on the monotonic clock. Returns false if the
// deadline has passed. It may return early for no reason. These functions preserve errno.
bool futex_wait(const Atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline = kNoDeadline);
// The word is not read, so it may have been freed.
void futex_wake_one(const Atomic<uint32_t>& word);
void futex_wake_all(const Atomic<uint32_t>& word);

// False on one processor, where the thread that is awaited cannot run meanwhile.
bool spinning_can_help();

// Whether `done` came true within that many turns. The caller must be ready to block if not.
template <class Done>
bool spin_until(unsigned turns, Done done) {
  if (!spinning_can_help()) return false;
  for (unsigned turn = 0; turn < turns; turn++) {
    if (done()) return true;
    spin_pause();
  }
  return false;
}

}  // namespace winnow
