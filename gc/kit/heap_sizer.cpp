#include "gc/kit/heap_sizer.h"

#include <algorithm>

#include "gc/kit/stress.h"

namespace winnow::gc {
namespace {

constexpr double kDecay = 0.7;
constexpr double kPauseShareToGrow = 0.03;
constexpr double kPauseShareToShrink = 0.01;
// The heap is kept between these multiples of what is needed, unless pauses call for more.
constexpr size_t kLeastMultiple = 2;
constexpr size_t kMostMultiple = 4;

constexpr size_t kFutileFreePercent = 2;
constexpr Nanoseconds kFutilePausePercent = 90;
constexpr unsigned kMostFutileCollections = 5;

}  // namespace

HeapSizer::HeapSizer(const Settings& settings, Blocks& blocks)
    : settings_(settings),
      blocks_(blocks),
      capacity_(settings.initial_heap),
      last_end_(monotonic_time()),
      cycle_start_(last_end_) {}

void HeapSizer::set_capacity(size_t bytes) {
  bytes = std::clamp(align_up(bytes, kMiB), settings_.initial_heap, settings_.max_heap);
  if (bytes != capacity_.exchange(bytes, kRelaxed)) blocks_.resize(bytes);
}

void HeapSizer::grow_to(size_t bytes) {
  if (bytes > capacity()) set_capacity(bytes);
}

void HeapSizer::count_collection(Nanoseconds start, bool rarer_in_larger_heap) {
  const Nanoseconds now = monotonic_time();
  recent_pauses_ = recent_pauses_ * kDecay + static_cast<double>(now - start);
  recent_time_ = recent_time_ * kDecay + static_cast<double>(now - last_end_);
  cycle_pauses_ += now - start;
  last_end_ = now;
  const bool is_forced = stress_interval() != 0;
  if (pause_share() > kPauseShareToGrow && rarer_in_larger_heap && !is_forced) grow_to(capacity() + capacity() / 2);
}

void HeapSizer::fit(size_t needed, bool requested_by_program) {
  if (requested_by_program) recent_pauses_ = 0;
  grow_to(needed * kLeastMultiple);
  if (pause_share() < kPauseShareToShrink && capacity() > needed * kMostMultiple) {
    set_capacity(std::max(needed * kMostMultiple, requested_by_program ? 0 : capacity() / 2));
  }
  const bool futile = !requested_by_program && needed * 100 > settings_.max_heap * (100 - kFutileFreePercent) &&
                      cycle_pauses_ * 100 > (last_end_ - cycle_start_) * kFutilePausePercent;
  futile_collections_ = futile ? futile_collections_ + 1 : 0;
  cycle_start_ = last_end_;
  cycle_pauses_ = 0;
}

bool HeapSizer::is_thrashing() const { return futile_collections_ >= kMostFutileCollections; }

}  // namespace winnow::gc
