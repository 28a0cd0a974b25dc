#pragma once

#include <algorithm>
#include <cstdint>

#include "support/futex.h"

namespace winnow {

// Spins for as long as spinning has lately paid off. Racing updates only blur the estimate.
class AdaptiveSpin {
 public:
  enum class Attempt : uint8_t { kSucceeded, kFailed, kAbandoned };

  // Returns whether an attempt succeeded. The gap between attempts doubles up to `longest_gap` turns, which
  // leaves a busy lock's cache line with its owner.
  template <class Try>
  bool run(unsigned longest_gap, Try attempt) {
    if (!spinning_can_help()) return false;
    const uint32_t failures = failures_.load(kRelaxed);
    // An occasional long spin finds out whether times have changed.
    const uint32_t limit = std::max(kMostTurns >> std::min(failures % kProbeInterval, 16U), kFewestTurns);
    for (unsigned turns = 0, gap = 1; turns < limit; turns += gap, gap = std::min(2 * gap, longest_gap)) {
      for (unsigned turn = 0; turn < gap; turn++) spin_pause();
      const Attempt outcome = attempt();
      if (outcome == Attempt::kFailed) continue;
      if (outcome == Attempt::kSucceeded && failures != 0) failures_.store(0, kRelaxed);
      return outcome == Attempt::kSucceeded;
    }
    failures_.store(failures + 1, kRelaxed);
    return false;
  }

 private:
  static constexpr uint32_t kMostTurns = 2048;  // about as long as sleeping and waking take
  static constexpr uint32_t kFewestTurns = 32;
  static constexpr uint32_t kProbeInterval = 256;

  Atomic<uint32_t> failures_;  // in a row
};

}  // namespace winnow
