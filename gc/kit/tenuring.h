// Chooses the age at which objects are promoted.
//
// Keeping a cohort young for one more collection costs a copy of its survivors, and saves the old generation the
// rest. So objects are promoted at the first age from which too many survive, or at which they crowd the survivor
// space (Ungar and Jackson, 1988). When nearly all that survives once survives again, nothing is copied twice.
#pragma once

#include "gc/kit/evacuation.h"

namespace winnow::gc {

class Tenuring {
 public:
  explicit Tenuring(unsigned max_threshold) : max_threshold_(max_threshold), threshold_(max_threshold) {}

  unsigned threshold() const { return threshold_; }

  // After a young collection.
  void learn(const Evacuated& result, unsigned threshold_used, size_t survivor_size);
  // After a collection that also moved old objects, and so says nothing of the young.
  void forget_cohorts() { cohorts_ = {}; }

 private:
  const unsigned max_threshold_;
  unsigned threshold_;
  AgeTable cohorts_{};  // bytes in the survivor space, by age
  // Whether too much of the last cohort of each age survived.
  std::array<bool, kAgeMask + 1> survives_{};
  // While everything is promoted at once, a cohort is kept young now and then, to see whether that is still right.
  unsigned probe_interval_ = 1;
  unsigned since_probe_ = 0;
};

}  // namespace winnow::gc
