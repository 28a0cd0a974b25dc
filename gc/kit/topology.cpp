#include "gc/kit/topology.h"

#include <numa.h>
#include <numaif.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<bool> use_numa{"UseNUMA", false, "Prefer the local NUMA node for blocks, TLABs and stolen work"};
Option<int64_t> fake_numa_nodes{"FakeNUMANodes", 0, "With UseNUMA, deal the processors out to this many nodes"};
Option<bool> pin_gc_threads{"PinGCThreads", false, "Bind each GC worker to a processor"};

constexpr int64_t kMostFakeNodes = 64;
// Each stripe is a mapping of its own to the kernel, which allows about 65,000.
constexpr size_t kMostStripes = 4096;
// Steering a worker is a system call. A pool with more has processors to spare.
constexpr size_t kMostSteeredWorkers = 7;

struct Topology {
  std::vector<int> kernel_nodes;
  std::vector<uint16_t> node_of_processor;
};

Topology& topology() {
  static auto* const only = new Topology;  // workers may outlive static destructors
  return *only;
}

}  // namespace

void read_topology() {
  Topology& found = topology() = {};
  if (*fake_numa_nodes < 0 || *fake_numa_nodes > kMostFakeNodes) fake_numa_nodes.reject("it must be between 0 and 64");
  if (*fake_numa_nodes != 0 && !*use_numa) fake_numa_nodes.reject("it needs -XX:+UseNUMA");

  if (!*use_numa) return;
  if (numa_available() < 0) use_numa.reject("the kernel does not let this process place memory");
  const std::vector<int> processors = processors_in_mask();
  found.node_of_processor.resize(numa_num_possible_cpus());
  for (size_t index = 0; index < processors.size(); ++index) {
    const int kernel_node = numa_node_of_cpu(processors[index]);
    const size_t node = *fake_numa_nodes != 0
                            ? index % *fake_numa_nodes
                            : std::ranges::find(found.kernel_nodes, kernel_node) - found.kernel_nodes.begin();
    if (node == found.kernel_nodes.size()) found.kernel_nodes.push_back(kernel_node);
    found.node_of_processor[processors[index]] = node;
  }
}

unsigned numa_node_count() { return std::max<size_t>(topology().kernel_nodes.size(), 1); }

unsigned current_numa_node() { return numa_node_count() == 1 ? 0 : topology().node_of_processor[sched_getcpu()]; }

NumaStripes::NumaStripes(Span heap) : heap_(heap), size_(align_up(heap.size() / kMostStripes, kHugePageSize)) {}

void NumaStripes::place() const {
  if (nodes_ == 1) return;
  bitmask* mask = numa_allocate_nodemask();
  for (Span rest = heap_; !rest.empty();) {
    const Span stripe = rest.take(std::min(size_, rest.size()));
    const int node = topology().kernel_nodes[node_of(stripe.start)];
    // A node may have processors, but no memory that this process is allowed.
    if (numa_bitmask_isbitset(numa_all_nodes_ptr, node) == 0) continue;
    numa_bitmask_setbit(numa_bitmask_clearall(mask), node);
    if (mbind(reinterpret_cast<void*>(stripe.start), stripe.size(), MPOL_PREFERRED, mask->maskp, mask->size + 1, 0) !=
        0) {
      use_numa.reject(fmt::format("the kernel refused to place the heap: {}", std::strerror(errno)));
    }
  }
  numa_free_nodemask(mask);
}

void WorkerPlacement::enlist() {
  const std::scoped_lock locked(mutex_);
  if (std::ranges::contains(workers_, gettid(), &Worker::thread)) return;
  workers_.push_back({gettid(), {}});
  leaders_processor_ = -1;
}

void WorkerPlacement::make_way() {
  const std::scoped_lock locked(mutex_);
  const int leader = sched_getcpu();
  if (std::exchange(leaders_processor_, leader) == leader) return;
  const std::vector<int> all = processors_in_mask();
  for (size_t index = 0; index < workers_.size() && (*pin_gc_threads || index < kMostSteeredWorkers); ++index) {
    std::vector<int> processors = all;
    if (*pin_gc_threads) {
      const int own = all[(index + 1) % all.size()];
      processors = {own != leader ? own : all[0]};
    } else if (all.size() > 1) {
      std::erase(processors, leader);
    }
    if (std::exchange(workers_[index].processors, processors) != processors)
      bind_thread(workers_[index].thread, processors);
  }
}

}  // namespace winnow::gc
