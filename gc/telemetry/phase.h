// Phase events. Each goes to -Xlog:gc+phases and, as a total, into the statistics file.
#pragma once

#include <string_view>
#include <vector>

#include "support/clock.h"

namespace winnow::gc {

// Times a scope, on the thread that leads a pause or a concurrent cycle. The name is a string literal.
class Phase {
 public:
  explicit Phase(const char* name);
  ~Phase();
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;

 private:
  const char* name_;
  const char* outer_;
  Nanoseconds start_;
};

struct PhaseTotal {
  std::string_view name;
  uint64_t count = 0;
  Nanoseconds time = 0;
};

std::vector<PhaseTotal> phase_totals();

}  // namespace winnow::gc
