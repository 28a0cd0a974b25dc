#include "support/cgroup.h"

#include <algorithm>
#include <fstream>

#include "support/text.h"

namespace winnow {
namespace {

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

// A missing file, "max" and "-1" all fail to parse, and all mean that there is no limit.
void limit_memory(CgroupLimits& limits, std::string_view bytes) {
  limits.memory = std::min(limits.memory, parse_number<size_t>(bytes).value_or(SIZE_MAX));
}

void limit_processors(CgroupLimits& limits, std::string_view quota_text, std::string_view period_text) {
  const size_t quota = parse_number<size_t>(quota_text).value_or(0);
  const size_t period = parse_number<size_t>(period_text).value_or(0);
  if (quota != 0 && period != 0) limits.processors = std::min(limits.processors, (quota + period - 1) / period);
}

void apply_group(CgroupLimits& limits, std::string_view controller, const std::string& folder) {
  if (controller.empty()) {
    limit_memory(limits, first_line(folder + "/memory.max"));
    const std::string line = first_line(folder + "/cpu.max");
    const auto words = split(line, ' ');
    limit_processors(limits, words.front(), words.back());
  } else if (controller == "memory") {
    limit_memory(limits, first_line(folder + "/memory.limit_in_bytes"));
  } else if (controller == "cpu") {
    limit_processors(limits, first_line(folder + "/cpu.cfs_quota_us"), first_line(folder + "/cpu.cfs_period_us"));
  }
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& membership_file, const std::string& mount_point) {
  CgroupLimits limits;
  std::ifstream membership(membership_file);
  // Each line is "number:controllers:path". Version 2 names no controller.
  for (std::string line; std::getline(membership, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string_view path = std::string_view(line).substr(fields[0].size() + fields[1].size() + 2);
    for (const std::string_view controller : split(fields[1], ',')) {
      std::string folder = mount_point + '/' + std::string(controller);
      for (const std::string_view step : split(path, '/')) {
        folder.append("/").append(step);
        apply_group(limits, controller, folder);
      }
    }
  }
  return limits;
}

}  // namespace winnow
