#include "gc/telemetry/handshakes.h"

#include <deque>

#include "gc/telemetry/activity.h"
#include "gc/telemetry/timeline.h"
#include "threads/mutex.h"

namespace winnow::gc {
namespace {

struct Records {
  Mutex mutex;
  std::deque<Nanoseconds> times;
};

Records& records() {
  static auto* const all = new Records;  // threads may outlive static destructors
  return *all;
}

}  // namespace

void measure_handshake(Thread& thread, FunctionRef<void(Thread&)> operation) {
  if (!is_measuring()) return operation(thread);
  const Nanoseconds start = monotonic_time();
  operation(thread);
  const Nanoseconds end = monotonic_time();
  trace_slice("handshake", "Handshake", start, end);
  const Locked locked(records().mutex);
  records().times.push_back(end - start);
}

void handshake_mutators(FunctionRef<void(Thread&)> operation, FunctionRef<void()> prologue) {
  handshake_all([&](Thread& thread) { measure_handshake(thread, operation); }, prologue);
}

size_t handshake_count() {
  const Locked locked(records().mutex);
  return records().times.size();
}

std::vector<Nanoseconds> handshake_times(size_t first, size_t end) {
  const Locked locked(records().mutex);
  const auto at = [](size_t index) { return records().times.begin() + static_cast<ptrdiff_t>(index); };
  return {at(first), at(end)};
}

}  // namespace winnow::gc
