#include "support/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "support/cgroup.h"
#include "support/check.h"
#include "support/options.h"

namespace winnow {
namespace {

Option<int64_t> active_processor_count{"ActiveProcessorCount", -1,
                                       "Processors to assume, if positive; by default those that the process may use"};

const CgroupLimits& cgroup_limits() {
  static const CgroupLimits limits = read_cgroup_limits();
  return limits;
}

using ProcessorMask = std::array<cpu_set_t, 8>;  // the kernel supports at most 8,192 processors

}  // namespace

std::vector<int> processors_in_mask() {
  ProcessorMask mask{};
  WINNOW_CHECK(sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0);
  std::vector<int> processors;
  const size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  for (int processor = 0; processors.size() < count; ++processor) {
    if (CPU_ISSET_S(processor, sizeof mask, mask.data())) processors.push_back(processor);
  }
  return processors;
}

void bind_thread(pid_t thread, std::span<const int> processors) {
  ProcessorMask mask{};
  for (const int processor : processors) CPU_SET_S(processor, sizeof mask, mask.data());
  sched_setaffinity(thread, sizeof mask, mask.data());
}

unsigned available_processors() {
  if (*active_processor_count > 0) return std::min<int64_t>(*active_processor_count, INT32_MAX);
  static const unsigned count = std::min(processors_in_mask().size(), cgroup_limits().processors);
  return count;
}

size_t available_memory() { return std::min(sysconf(_SC_PHYS_PAGES) * page_size(), cgroup_limits().memory); }

size_t page_size() { return getpagesize(); }

}  // namespace winnow
