// Where GC workers run, and which NUMA node each part of the heap is on.
#pragma once

#include "memory/address_space.h"

namespace winnow::gc {

// Reads the options and the machine. Call it before any of the rest.
void read_topology();

// Nodes are numbered from zero. Without -XX:+UseNUMA there is one.
unsigned numa_node_count();
// The node of the processor that the caller is running on.
unsigned current_numa_node();

// The heap is dealt out to the nodes in stripes. So whatever its size, it has as much on each, and what a compaction
// packs at its bottom is spread over them all.
class NumaStripes {
 public:
  explicit NumaStripes(Span heap);

  unsigned node_of(uintptr_t address) const { return (address - heap_.start) / size_ % nodes_; }
  // Tells the kernel, before the heap is touched.
  void place() const;

 private:
  const Span heap_;
  const size_t size_;
  const unsigned nodes_ = numa_node_count();
};

// With -XX:+PinGCThreads, binds the calling worker, counted from 1, to a processor of its own. The leader may be a
// mutator, which is never bound, so workers keep off the processor that it is on.
void pin_worker(unsigned worker, int leaders_processor);

}  // namespace winnow::gc
