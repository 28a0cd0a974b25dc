#include "support/counter.h"

namespace winnow {
namespace {

std::vector<Counter*>& registry() {
  static auto* counters = new std::vector<Counter*>;
  return *counters;
}

}  // namespace

Counter::Counter(std::string_view name, int64_t (*remainder)()) : name_(name), remainder_(remainder) {
  registry().push_back(this);
}

const std::vector<Counter*>& all_counters() { return registry(); }

}  // namespace winnow
