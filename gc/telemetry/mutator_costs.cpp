#include "gc/telemetry/mutator_costs.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "gc/telemetry/timeline.h"
#include "threads/mutex.h"
#include "threads/safepoint.h"

namespace winnow::gc {
namespace {

Atomic<Nanoseconds> paused_time;  // the release of the world orders it
thread_local unsigned open_stalls = 0;

Mutex mutex;
MutatorCosts kept;  // all stalls, and the rest for threads that have left
Nanoseconds longest_stall = 0;

thread_local std::optional<Stall> realized_stall;

void begin_waiting() {
  if (current_activity() != Activity::kMutator) return;
  Thread::current()->before_waiting = nullptr;
  realized_stall.emplace();
}

template <class Read>
void add_counts(MutatorCosts& total, Thread& thread, Read read) {
  total.allocated_bytes += read(thread.bytes_granted);
  total.slow_path_calls += read(thread.slow_path_calls);
  total.logged_entries += read(thread.logged_entries);
  total.assists += read(thread.assists);
  total.assist_time += read(thread.assist_time);
}

}  // namespace

Stall::Stall() : start_(monotonic_time()), paused_before_(paused_time.load(kRelaxed)) { ++open_stalls; }

Stall::~Stall() {
  if (--open_stalls != 0 || !is_measuring()) return;
  const Nanoseconds end = monotonic_time();
  // A pause may have been requested just before the stall began.
  const Nanoseconds time = std::max<Nanoseconds>(end - start_ - (paused_time.load(kRelaxed) - paused_before_), 0);
  trace_slice("stall", "Allocation Stall", start_, end);
  const Locked locked(mutex);
  ++kept.stalls;
  kept.stall_time += time;
  longest_stall = std::max(longest_stall, time);
}

PossibleStall::PossibleStall(Thread& thread) : thread_(thread) { thread.before_waiting = begin_waiting; }

PossibleStall::~PossibleStall() {
  if (std::exchange(thread_.before_waiting, nullptr) == nullptr) realized_stall.reset();
}

MutatorCosts mutator_costs() {
  const Locked locked(mutex);
  MutatorCosts total = kept;
  for_each_attached_thread([&](Thread& thread) {
    add_counts(total, thread, [](const Atomic<uint64_t>& count) { return count.load(kRelaxed); });
  });
  return total;
}

void keep_mutator_costs(Thread& thread) {
  const Locked locked(mutex);
  add_counts(kept, thread, [](Atomic<uint64_t>& count) { return count.exchange(0, kRelaxed); });
}

Nanoseconds take_longest_stall() {
  const Locked locked(mutex);
  return std::exchange(longest_stall, 0);
}

void count_paused_time(Nanoseconds duration) { paused_time.fetch_add(duration, kRelaxed); }

}  // namespace winnow::gc
