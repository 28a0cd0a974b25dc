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

size_t processors_in_mask() {
  std::array<cpu_set_t, 8> mask{};  // the kernel supports at most 8,192 processors
  WINNOW_CHECK(sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0);
  return CPU_COUNT_S(sizeof mask, mask.data());
}

}  // namespace

unsigned available_processors() {
  if (*active_processor_count > 0) return std::min<int64_t>(*active_processor_count, INT32_MAX);
  static const unsigned count = std::min(processors_in_mask(), cgroup_limits().processors);
  return count;
}

size_t available_memory() { return std::min(sysconf(_SC_PHYS_PAGES) * page_size(), cgroup_limits().memory); }

size_t page_size() { return getpagesize(); }

}  // namespace winnow
