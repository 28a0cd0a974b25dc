// How much of the heap a collector should use, between -Xms and -Xmx, and when it should give up.
#pragma once

#include "gc/kit/blocks.h"

namespace winnow::gc {

// Only `capacity` may be called outside a pause.
class HeapSizer {
 public:
  HeapSizer(const Settings& settings, Blocks& blocks);

  size_t capacity() const { return capacity_.load(kRelaxed); }

  // Call it at the end of every collection, which began at `start`. The heap grows while pauses are a large share
  // of the time, if that would help.
  void count_collection(Nanoseconds start, bool rarer_in_larger_heap = true);
  // Call it next if the collection found all garbage. The heap grows or shrinks to suit `needed` bytes.
  void fit(size_t needed, bool requested_by_program);
  void grow_to(size_t bytes);

  // True if whole-heap collections have taken nearly all the time and have each freed almost nothing. An
  // allocation should then fail, or the program would crawl on for hours.
  bool is_thrashing() const;
  void forgive() { futile_collections_ = 0; }

 private:
  void set_capacity(size_t bytes);
  double pause_share() const { return recent_pauses_ / (recent_time_ + 1); }

  const Settings& settings_;
  Blocks& blocks_;
  Atomic<size_t> capacity_;
  Nanoseconds last_end_;
  // Decaying sums.
  double recent_pauses_ = 0;
  double recent_time_ = 0;
  // Since the last call of `fit`.
  Nanoseconds cycle_start_;
  Nanoseconds cycle_pauses_ = 0;
  unsigned futile_collections_ = 0;
};

}  // namespace winnow::gc
