// -XX:+VerifyHeap.
#pragma once

#include "gc/kit/collector.h"
#include "gc/verify/graph_record.h"

namespace winnow::gc {

// Each checks every reachable object and edge, weak ones included. If any is wrong, it ends the run with a report of
// the first few, each with a path from a root.
GraphRecord verify_before_collection(const Environment& environment, const Collector& collector,
                                     const StoppedWorld& world);
// It also checks that the strongly reachable graph is still the same.
void verify_after_collection(const Environment& environment, const Collector& collector, const StoppedWorld& world,
                             const GraphRecord& before);

}  // namespace winnow::gc
