// -XX:+VerifyHeap.
#pragma once

#include <string_view>

#include "gc/kit/collector.h"

namespace winnow::gc {

// Checks every reachable object and edge, weak ones included. If any is wrong, it ends the run with a report of
// the first few, each with a shortest path from a root. `when` is such as "before".
void verify_heap(const Environment& environment, const Collector& collector, const StoppedWorld& world,
                 std::string_view when);

}  // namespace winnow::gc
