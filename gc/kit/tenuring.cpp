#include "gc/kit/tenuring.h"

#include <numeric>

namespace winnow::gc {
namespace {

constexpr size_t kMostSurvivalPercent = 75;
constexpr unsigned kLongestProbeInterval = 16;

}  // namespace

void Tenuring::learn(const Evacuated& result, unsigned threshold_used, size_t survivor_size) {
  for (unsigned age = 1; age <= kAgeMask; ++age) {
    if (cohorts_[age] != 0) survives_[age] = result.copied[age] * 100 > cohorts_[age] * kMostSurvivalPercent;
  }

  // What overflowed the survivor space is taken to have come from each age alike.
  const size_t copied = std::reduce(result.copied.begin(), result.copied.end());
  const size_t eligible = std::reduce(result.copied.begin(), result.copied.begin() + threshold_used);
  const double kept = static_cast<double>(copied - result.promoted_bytes) / static_cast<double>(eligible + 1);
  cohorts_ = {};
  for (unsigned age = 0; age < threshold_used; ++age) {
    cohorts_[age + 1] = static_cast<size_t>(static_cast<double>(result.copied[age]) * kept);
  }

  size_t crowd = 0;
  for (threshold_ = 0; threshold_ < max_threshold_ && crowd <= survivor_size / 2; ++threshold_) {
    // A cohort too small to matter goes on aging, which also keeps the older ages measured.
    if (survives_[threshold_ + 1] && result.copied[threshold_] > survivor_size / 64) break;
    crowd += result.copied[threshold_];
  }
  if (threshold_ > 0) {
    probe_interval_ = 1;
    since_probe_ = 0;
  } else if (since_probe_++ == probe_interval_) {
    probe_interval_ = std::min(2 * probe_interval_, kLongestProbeInterval);
    since_probe_ = 0;
    threshold_ = std::min(1U, max_threshold_);
  }
}

}  // namespace winnow::gc
