#include "gc/telemetry/perf_events.h"

#include <fmt/core.h>
#include <perfmon/pfmlib_perf_event.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/options.h"
#include "support/text.h"

namespace winnow::gc {
namespace {

Option<std::string> events_option{"PerfEvents", "", "Events to count, by their libpfm4 names, separated by commas"};

struct Encoded {
  std::string name;
  perf_event_attr attributes;
};

// Written before any thread has counters.
std::vector<Encoded>& encoded_events() {
  static auto* const events = new std::vector<Encoded>;  // threads may outlive static destructors
  return *events;
}

[[noreturn]] void refuse(std::string_view name, std::string_view reason) {
  events_option.reject(fmt::format("cannot count '{}': {}", name, reason));
}

std::string explain(int error) {
  if (error == ENOENT || error == EOPNOTSUPP)
    return "this machine has no such counter, as is usual in a virtual machine";
  const std::string message = std::generic_category().message(error);
  return error == EACCES || error == EPERM ? message + "; see /proc/sys/kernel/perf_event_paranoid" : message;
}

int open_counter(perf_event_attr attributes) { return perf_event_open(&attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC); }

// These happen only in the kernel, so a count of user mode would always be zero.
bool happens_in_kernel(const perf_event_attr& event) {
  return event.type == PERF_TYPE_TRACEPOINT ||
         (event.type == PERF_TYPE_SOFTWARE &&
          (event.config == PERF_COUNT_SW_CONTEXT_SWITCHES || event.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
           event.config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

perf_event_attr encode(const std::string& name, int default_modes) {
  perf_event_attr attributes{};
  pfm_perf_encode_arg_t argument{};
  argument.attr = &attributes;
  argument.size = sizeof(argument);
  const int status = pfm_get_os_event_encoding(name.c_str(), default_modes, PFM_OS_PERF_EVENT, &argument);
  if (status != PFM_SUCCESS) refuse(name, fmt::format("libpfm4 says: {}", pfm_strerror(status)));
  attributes.size = sizeof(attributes);
  attributes.pinned = 1;
  return attributes;
}

// Most systems let an ordinary user count user mode only. The statistics say which modes were counted.
perf_event_attr encode_permitted(const std::string& name) {
  perf_event_attr attributes = encode(name, PFM_PLM0 | PFM_PLM3);
  const int descriptor = open_counter(attributes);
  if (descriptor >= 0) {
    close(descriptor);
  } else if (errno == EACCES) {
    attributes = encode(name, PFM_PLM3);
  }
  if (attributes.exclude_kernel != 0 && happens_in_kernel(attributes)) {
    refuse(name, "it happens in the kernel, and only user mode is counted; see /proc/sys/kernel/perf_event_paranoid");
  }
  return attributes;
}

}  // namespace

void configure_perf_events() {
  if ((*events_option).empty() || !encoded_events().empty()) return;
  if (const int status = pfm_initialize(); status != PFM_SUCCESS) events_option.reject(pfm_strerror(status));
  const std::vector<std::string_view> names = split(*events_option, ',');
  if (names.size() > kMostPerfEvents) events_option.reject(fmt::format("at most {} can be counted", kMostPerfEvents));
  for (const std::string_view name : names) {
    if (std::ranges::count(names, name) > 1) refuse(name, "it is named twice");
    encoded_events().push_back({std::string(name), encode_permitted(std::string(name))});
  }
  // libpfm4 encodes events that the machine lacks, so only counting them all at once tells.
  int64_t counts[kMostPerfEvents];
  PerfCounters().read(counts);
}

std::vector<PerfEvent> perf_events() {
  std::vector<PerfEvent> events;
  for (const Encoded& event : encoded_events()) events.push_back({event.name, event.attributes.exclude_kernel == 0});
  return events;
}

void add_earlier_cpu_time(std::span<int64_t, kMostPerfEvents> counts, int64_t nanoseconds) {
  for (size_t index = 0; index < encoded_events().size(); ++index) {
    const perf_event_attr& event = encoded_events()[index].attributes;
    if (event.type == PERF_TYPE_SOFTWARE && event.config == PERF_COUNT_SW_TASK_CLOCK) counts[index] += nanoseconds;
  }
}

PerfCounters::PerfCounters() {
  for (const Encoded& event : encoded_events()) {
    const int descriptor = open_counter(event.attributes);
    if (descriptor < 0) refuse(event.name, explain(errno));
    descriptors_.push_back(descriptor);
  }
}

PerfCounters::~PerfCounters() {
  for (const int descriptor : descriptors_) close(descriptor);
}

void PerfCounters::read(std::span<int64_t, kMostPerfEvents> counts) const {
  for (size_t index = 0; index < descriptors_.size(); ++index) {
    // A pinned event that has lost its counter reads as the end of the file.
    const ssize_t length = ::read(descriptors_[index], &counts[index], sizeof(int64_t));
    if (length != sizeof(int64_t)) {
      refuse(encoded_events()[index].name, length == 0 ? "no hardware counter is free for it" : explain(errno));
    }
  }
}

}  // namespace winnow::gc
