// The limits that control groups, version 1 or 2, put on this process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace winnow {

struct CgroupLimits {
  size_t processors = SIZE_MAX;  // the quota, rounded up
  size_t memory = SIZE_MAX;
};

// The tightest limits of the groups that `membership_file` lists, and of their ancestors.
CgroupLimits read_cgroup_limits(const std::string& membership_file = "/proc/self/cgroup",
                                const std::string& mount_point = "/sys/fs/cgroup");

}  // namespace winnow
