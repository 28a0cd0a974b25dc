#include "gc/telemetry/work.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "gc/telemetry/phase.h"
#include "gc/telemetry/timeline.h"
#include "threads/mutex.h"

namespace winnow::gc {
namespace {

thread_local WorkerTally* own_tally = nullptr;
// The regions that this thread has led. Its own CPU time in them is not serial, so `serial` holds minus that.
thread_local Work led_regions;
thread_local bool is_leader = false;

Mutex totals_mutex;

std::vector<WorkerTally>& totals(size_t workers) {
  static auto* const all = new std::vector<WorkerTally>;  // threads may outlive static destructors
  if (all->size() < workers) all->resize(workers);
  return *all;
}

void add(WorkerTally& total, const WorkerTally& part) {
  total.work += part.work;
  total.idle += part.idle;
  total.steps += part.steps;
  total.lone_steps += part.lone_steps;
  total.steals += part.steals;
}

// A stopwatch: each start subtracts the clocks, and each stop adds them. Idle time is the region's less the rest.
void clock_work(int sign) {
  if (own_tally == nullptr) return;
  own_tally->work += sign * thread_cpu_time();
  own_tally->idle -= sign * monotonic_time();
}
void start_work() { clock_work(-1); }
void stop_work() { clock_work(1); }

void name_worker_once() {
  thread_local bool is_named = false;
  if (!is_leader && !std::exchange(is_named, true)) pthread_setname_np(pthread_self(), "GC Worker");
}

}  // namespace

Work work_so_far() { return led_regions + Work{.serial = measured_cpu_time()}; }

ParallelRegion::ParallelRegion(unsigned workers) : phase_(own_phase_name()), tallies_(is_measuring() ? workers : 0) {
  is_leader = true;
}

void ParallelRegion::run_worker(unsigned worker, FunctionRef<void(unsigned)> work) {
  name_worker_once();
  if (tallies_.empty()) return work(worker);
  // A worker never switches back, so the time that it spins after the region is charged to the same activity.
  switch_activity(activity_);
  const Nanoseconds start = monotonic_time();
  WorkerTally& tally = tallies_[worker];
  own_tally = &tally;
  start_work();
  work(worker);
  stop_work();
  own_tally = nullptr;
  if (!is_tracing()) return;
  trace_slice("worker", phase_, start, monotonic_time(),
              fmt::format(R"("worker":{},"work_us":{},"steals":{})", worker, tally.work / 1000, tally.steals));
}

ParallelRegion::~ParallelRegion() {
  if (tallies_.empty()) return;
  const Nanoseconds elapsed = monotonic_time() - start_;
  WorkerTally sum;
  for (WorkerTally& tally : tallies_) {
    tally.idle += elapsed;
    add(sum, tally);
  }
  Nanoseconds span = std::ranges::max(tallies_, {}, &WorkerTally::work).work;
  if (sum.steps != 0) {
    // Lone steps follow one another, whoever takes them. Chains on different workers may overlap.
    const int64_t chain = std::ranges::max(tallies_, {}, &WorkerTally::chain_steps).chain_steps;
    const double share =
        static_cast<double>(std::max<int64_t>(sum.lone_steps + chain, 1)) / static_cast<double>(sum.steps);
    span = static_cast<Nanoseconds>(share * static_cast<double>(sum.work));
  }
  led_regions = led_regions + Work{.serial = leader_cpu_ - thread_cpu_time(), .parallel = sum.work, .span = span};

  if (activity_ != Activity::kPause) return;
  const Locked locked(totals_mutex);
  for (size_t worker = 0; worker < tallies_.size(); ++worker) add(totals(tallies_.size())[worker], tallies_[worker]);
}

void count_steps(size_t steps, Sharing sharing) {
  if (own_tally == nullptr) return;
  own_tally->steps += static_cast<int64_t>(steps);
  if (sharing == Sharing::kChain) own_tally->chain_steps += static_cast<int64_t>(steps);
  if (sharing == Sharing::kAlone) own_tally->lone_steps += static_cast<int64_t>(steps);
}

void count_steal() {
  if (own_tally != nullptr) ++own_tally->steals;
}

Idle::Idle() { stop_work(); }
Idle::~Idle() { start_work(); }

std::vector<WorkerTally> worker_totals() {
  const Locked locked(totals_mutex);
  return totals(1);
}

void count_serial_work(Nanoseconds work) {
  const Locked locked(totals_mutex);
  totals(1)[0].work += work;
}

}  // namespace winnow::gc
