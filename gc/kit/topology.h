// Where GC workers run, and which NUMA node each part of the heap is on.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <vector>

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

// Keeps a pool's workers off the processor of its leader, which may be a mutator and so is never bound. Left to
// itself, the kernel often queues a woken worker behind its waker, and a short pause ends before it has moved it.
// With -XX:+PinGCThreads, each worker also gets a processor of its own.
class WorkerPlacement {
 public:
  // A worker calls it whenever it wakes.
  void enlist();
  // The leader calls it before it wakes them.
  void make_way();

 private:
  struct Worker {
    pid_t thread;
    std::vector<int> processors;
  };

  std::mutex mutex_;
  std::vector<Worker> workers_;
  int leaders_processor_ = -1;
};

}  // namespace winnow::gc
