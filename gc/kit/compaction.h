// Parallel sliding compaction in one pass over the heap, after the Compressor (Kermany and Petrank, 2006).
//
// An object's new address follows from the LiveMap alone, so each block's slots can be updated, and its objects
// moved, in one visit. Objects keep their order, and may come to span blocks. Pinned blocks and long runs of dense
// blocks stay where they are.
#pragma once

#include <vector>

#include "gc/kit/live_map.h"
#include "gc/kit/worker_pool.h"

namespace winnow::gc {

struct Compacted {
  size_t live_bytes = 0;
  // The unused ends of the blocks that are in use.
  std::vector<Span> gaps;
};

// Every live object is marked, and no weak reference names a dead one. Afterwards all blocks in use are old, and
// the map is clear. Unless it is `thorough`, a small share of what could be freed of `capacity` is not.
Compacted compact(const Environment& environment, const StoppedWorld& world, WorkerPool& pool, Blocks& blocks,
                  const LiveMap& map, size_t capacity, bool thorough);

}  // namespace winnow::gc
