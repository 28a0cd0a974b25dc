// Predicts how long an evacuation takes, to keep pauses within -XX:MaxGCPauseMillis.
#pragma once

#include <algorithm>
#include <array>

#include "gc/kit/blocks.h"

namespace winnow::gc {

class PauseModel {
 public:
  explicit PauseModel(Nanoseconds goal) : budget_(kShareOfGoal * static_cast<double>(goal)) {}

  // The work of evacuating old regions, in the equivalent of bytes copied.
  static size_t work(size_t live_bytes, size_t slots) { return live_bytes + kBytesPerSlot * slots; }

  // Young objects are charged by the size of eden, and old ones by their work.
  void learn(size_t eden_bytes, size_t young_bytes_copied, size_t old_work, Nanoseconds pause) {
    const auto time = static_cast<double>(pause);
    const double young_share =
        static_cast<double>(young_bytes_copied + 1) / static_cast<double>(young_bytes_copied + old_work + 1);
    if (old_work >= kBlockSize) time_per_work_.add(time * (1 - young_share) / static_cast<double>(old_work));
    if (eden_bytes >= kSmallestEden / 2) time_per_eden_byte_.add(time * young_share / static_cast<double>(eden_bytes));
  }

  // With old regions waiting, eden gets half of the pause.
  size_t eden_limit(bool mixed) const {
    const double bytes = std::min(budget_ / (mixed ? 2 : 1) / time_per_eden_byte_.value, 1e15);
    return std::max(static_cast<size_t>(bytes), kSmallestEden);
  }

  size_t affordable_work(size_t eden_bytes) const {
    const double left = std::max(budget_ - time_per_eden_byte_.value * static_cast<double>(eden_bytes), budget_ / 4);
    return static_cast<size_t>(std::min(left / time_per_work_.value, 1e15));
  }

 private:
  // The rest is a margin for error.
  static constexpr double kShareOfGoal = 0.6;
  static constexpr size_t kBytesPerSlot = 16;
  static constexpr size_t kSmallestEden = kMiB;

  // The worst of the recent samples, since a pause that is too long costs more than one too short. It falls by steps.
  struct Estimate {
    void add(double sample) {
      recent[count++ % recent.size()] = sample;
      value = std::max(std::ranges::max(recent), 0.7 * value);
    }

    double value = 1;  // in nanoseconds; at first, as if all of eden survived
    std::array<double, 16> recent{};
    size_t count = 0;
  };

  const double budget_;
  Estimate time_per_eden_byte_;
  Estimate time_per_work_;
};

}  // namespace winnow::gc
