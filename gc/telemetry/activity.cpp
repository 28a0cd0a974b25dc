#include "gc/telemetry/activity.h"

#include <pthread.h>
#include <unistd.h>

#include <unordered_set>
#include <utility>

#include "gc/api/measurement.h"
#include "gc/telemetry/timeline.h"
#include "support/check.h"
#include "threads/mutex.h"

namespace winnow::gc {
namespace {

void add_difference(Cost& total, const Cost& later, const Cost& earlier) {
  total.cpu += later.cpu - earlier.cpu;
  for (size_t index = 0; index < kMostPerfEvents; ++index) {
    total.events[index] += later.events[index] - earlier.events[index];
  }
}

// One thread's accounts. Other threads read them while that thread lives.
class Meter {
 public:
  // The thread's CPU time after `counted` goes to its first activity.
  Meter(Activity activity, Nanoseconds counted) : activity_(activity), last_{.cpu = counted} {
    WINNOW_CHECK(pthread_getcpuclockid(thread_, &clock_) == 0);
    add_earlier_cpu_time(costs_[std::to_underlying(activity)].events, thread_cpu_time() - counted);
  }

  void switch_to(Activity activity) {
    const Locked locked(mutex_);
    charge();
    activity_ = activity;
  }

  // Returns the thread's CPU time that the accounts now cover.
  Nanoseconds add_to(ActivityCosts& totals) {
    const Locked locked(mutex_);
    charge();
    for (size_t index = 0; index < totals.size(); ++index) add_difference(totals[index], costs_[index], {});
    return last_.cpu;
  }

  void trace_lane() const {
    if (!is_tracing()) return;
    char name[16] = "";
    pthread_getname_np(thread_, name, sizeof(name));
    trace_thread(id_, name, start_);
  }

 private:
  void charge() {
    Cost now{.cpu = read_clock(clock_)};
    counters_.read(now.events);
    add_difference(costs_[std::to_underlying(activity_)], now, last_);
    last_ = now;
  }

  const pthread_t thread_ = pthread_self();
  const pid_t id_ = gettid();
  const Nanoseconds start_ = monotonic_time();
  const PerfCounters counters_;
  clockid_t clock_{};

  Mutex mutex_;
  Activity activity_;
  Cost last_;
  ActivityCosts costs_{};
};

Atomic<bool> measuring;
thread_local Activity own_activity = Activity::kConcurrent;
thread_local Meter* own_meter = nullptr;
// A thread that calls into the VM from a destructor of its own gets a second meter.
thread_local Nanoseconds counted_by_earlier_meters = 0;

void retire_meter(void* meter);

struct Meters {
  Meters() { WINNOW_CHECK(pthread_key_create(&exit_hook, retire_meter) == 0); }

  pthread_key_t exit_hook{};
  Mutex mutex;
  std::unordered_set<Meter*> living;
  ActivityCosts of_dead{};
};

Meters& meters() {
  static auto* const all = new Meters;  // threads may outlive static destructors
  return *all;
}

void start_meter(Activity activity) {
  own_meter = new Meter(activity, counted_by_earlier_meters);
  pthread_setspecific(meters().exit_hook, own_meter);
  const Locked locked(meters().mutex);
  meters().living.insert(own_meter);
}

void retire_meter(void* /*meter*/) {
  own_meter->trace_lane();
  {
    const Locked locked(meters().mutex);
    meters().living.erase(own_meter);
    counted_by_earlier_meters = own_meter->add_to(meters().of_dead);
  }
  delete std::exchange(own_meter, nullptr);
}

}  // namespace

void set_measuring(bool is_wanted) {
  measuring.store(is_wanted, kRelaxed);
  static bool has_started = false;
  if (!is_wanted || std::exchange(has_started, true)) return;
  // The launcher's first thread has loaded the VM, and will never attach.
  const Nanoseconds own = thread_cpu_time();
  Cost& launcher = meters().of_dead[std::to_underlying(Activity::kMutator)];
  launcher.cpu = process_cpu_time() - own;
  add_earlier_cpu_time(launcher.events, launcher.cpu);
}
bool is_measuring() { return measuring.load(kRelaxed); }
Nanoseconds measured_cpu_time() { return is_measuring() ? thread_cpu_time() : 0; }

Activity current_activity() { return own_activity; }

Activity switch_activity(Activity activity) {
  if (own_meter == nullptr) {
    if (is_measuring()) start_meter(activity);
  } else if (activity != own_activity) {
    own_meter->switch_to(activity);
  }
  return std::exchange(own_activity, activity);
}

void become_compiler_thread() { switch_activity(Activity::kCompiler); }

ActivityCosts activity_costs() {
  const Locked locked(meters().mutex);
  ActivityCosts totals = meters().of_dead;
  for (Meter* meter : meters().living) meter->add_to(totals);
  return totals;
}

void trace_living_threads() {
  const Locked locked(meters().mutex);
  for (const Meter* meter : meters().living) meter->trace_lane();
}

}  // namespace winnow::gc
