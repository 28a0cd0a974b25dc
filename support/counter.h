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
  // `remainder` gives the part of the total that is kept elsewhere, such as per thread.
  explicit Counter(std::string_view name, int64_t (*remainder)() = nullptr);

  void add(int64_t amount = 1) { value_.fetch_add(amount, kRelaxed); }
  int64_t value() const { return value_.load(kRelaxed) + (remainder_ != nullptr ? remainder_() : 0); }
  std::string_view name() const { return name_; }

 private:
  std::string_view name_;
  int64_t (*remainder_)();
  Atomic<int64_t> value_;
};

const std::vector<Counter*>& all_counters();

}  // namespace winnow
