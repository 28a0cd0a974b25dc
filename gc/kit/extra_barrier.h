// -XX:ExtraBarrier adds a barrier to a collector that needs none, so that its cost can be measured alone (Blackburn
// and Hosking, 2004; Yang, Blackburn, Frampton and Hosking, 2012). Nothing reads what it records.
#pragma once

#include "gc/kit/collector.h"

namespace winnow::gc {

// Call it once the collector has installed its own barriers.
void install_extra_barrier(const Environment& environment);
// Call it at the end of each pause. It makes whatever has survived unlogged again, as a young collection would.
void rearm_extra_barrier(const Collector& collector);

}  // namespace winnow::gc
