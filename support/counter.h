// Named totals for the statistics file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/atomic.h"

namespace winnow {

// A static object that registers itself. Dots in the name nest it: "compiler.methods". It is shared by all
// threads, so it does not belong on a per-object path.
class Counter {
 public:
  explicit Counter(std::string_view name);

  void add(int64_t amount = 1) { value_.fetch_add(amount, kRelaxed); }
  int64_t value() const { return value_.load(kRelaxed); }
  std::string_view name() const { return name_; }

 private:
  std::string_view name_;
  Atomic<int64_t> value_;
};

const std::vector<Counter*>& all_counters();

}  // namespace winnow
