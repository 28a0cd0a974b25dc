#include "tests/model/replay/scheduler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <random>
#include <unordered_map>
#include <vector>

#include "support/check.h"
#include "tests/model/simulated_futex.h"

namespace winnow::model {
namespace {

constexpr Nanoseconds kSecond = 1'000'000'000;
constexpr Nanoseconds kTimeOfStep = 10;
// Lengths of time are drawn evenly over their logarithm, up to these powers of two steps.
constexpr unsigned kLongestTurns[] = {10, 13, 16};  // the seed picks one
constexpr unsigned kLongestDelay = 19;
// One preempted thread in so many is left out for a while, as if the kernel had taken its processor.
constexpr unsigned kDelayPeriod = 16;

struct ScheduledThread {
  ScheduledThread() { sem_init(&turn, 0, 0); }

  size_t number = 0;
  pthread_t handle{};
  void* (*body)(void*) = nullptr;
  void* argument = nullptr;
  sem_t turn{};
  Sleep sleep;
  uint64_t delayed_until = 0;  // a step
  Atomic<uint32_t> has_ended;
};

// An access in the code. Races hide where the code runs seldom, so the gaps between a site's switches start short,
// and grow with its visits.
struct Site {
  uint64_t visits = 0;
  uint64_t next_switch = 0;
};

// Only the running thread touches any of this, and the semaphores hand it on.
struct Scheduler {
  uint64_t below(uint64_t bound) { return random() % bound; }
  uint64_t any_length(unsigned longest) { return 1 + below(uint64_t{2} << below(longest)); }

  std::mt19937_64 random;
  Schedule& schedule;
  bool spins = false;
  unsigned longest_turn = 0;
  uint64_t end_of_turn = 0;
  std::deque<ScheduledThread> all{};
  std::vector<ScheduledThread*> living{};
  std::unordered_map<const void*, Site> sites{};
};

Scheduler* scheduler = nullptr;
Nanoseconds now = kSecond;
thread_local ScheduledThread* self = nullptr;  // null once its body has returned

template <class Function>
Function* in_c_library(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

ScheduledThread& add_thread() {
  ScheduledThread& thread = scheduler->all.emplace_back();
  thread.number = scheduler->all.size();
  return *scheduler->living.emplace_back(&thread);
}

// If all are asleep, the clock jumps to the first deadline.
ScheduledThread& pick_thread() {
  Nanoseconds first_wake = kNoDeadline;
  const auto wake_time = [](const ScheduledThread* each) {
    return each->sleep.word == nullptr ? 0 : each->sleep.deadline;
  };
  for (const ScheduledThread* each : scheduler->living) first_wake = std::min(first_wake, wake_time(each));
  if (first_wake == kNoDeadline) WINNOW_FATAL("deadlock: all {} threads are asleep", scheduler->living.size());
  now = std::max(now, first_wake);

  std::vector<ScheduledThread*> ready = scheduler->living;
  std::erase_if(ready, [&](const ScheduledThread* each) { return wake_time(each) > now; });
  const auto is_delayed = [](const ScheduledThread* each) { return each->delayed_until > scheduler->schedule.steps; };
  if (!std::ranges::all_of(ready, is_delayed)) std::erase_if(ready, is_delayed);
  return *ready[scheduler->below(ready.size())];
}

// Returns whether another thread now runs.
bool hand_over() {
  ScheduledThread& next = pick_thread();
  Schedule& schedule = scheduler->schedule;
  scheduler->end_of_turn = schedule.steps + scheduler->any_length(scheduler->longest_turn);
  if (&next == self) return false;
  schedule.switches++;
  schedule.digest.add(schedule.steps);
  schedule.digest.add(next.number);
  sem_post(&next.turn);
  return true;
}

void await_turn() {
  while (sem_wait(&self->turn) != 0) WINNOW_CHECK(errno == EINTR);
}

void step(const void* code) {
  if (self == nullptr) return;
  now += kTimeOfStep;
  const uint64_t steps = ++scheduler->schedule.steps;
  Site& site = scheduler->sites[code];
  if (++site.visits >= site.next_switch) {
    site.next_switch = site.visits + 1 + scheduler->below(site.visits / 16 + 8);
  } else if (steps < scheduler->end_of_turn) {
    return;
  }
  if (scheduler->below(kDelayPeriod) == 0) self->delayed_until = steps + scheduler->any_length(kLongestDelay);
  suspend();
}

void* run_thread(void* thread) {
  self = static_cast<ScheduledThread*>(thread);
  await_turn();
  void* result = self->body(self->argument);
  self->has_ended.store(1, kRelease);
  futex_wake_all(self->has_ended);
  std::erase(scheduler->living, self);
  self = nullptr;
  hand_over();
  return result;
}

}  // namespace

void Digest::add(std::string_view bytes) { value_ = 31 * value_ + std::hash<std::string_view>()(bytes); }

void start_scheduler(uint64_t seed, Schedule& record) {
  scheduler = new Scheduler{.random = std::mt19937_64(seed), .schedule = record};
  scheduler->spins = scheduler->below(2) == 0;
  scheduler->longest_turn = kLongestTurns[scheduler->below(std::size(kLongestTurns))];
  self = &add_thread();
  // Handing over is much quicker on one processor.
  cpu_set_t processor{};
  CPU_SET(sched_getcpu(), &processor);
  sched_setaffinity(0, sizeof processor, &processor);
}

int thread_count() { return self != nullptr ? static_cast<int>(scheduler->living.size()) : 0; }
Sleep& sleep_of(int thread) { return scheduler->living[thread]->sleep; }
Sleep& own_sleep() { return self->sleep; }
void yield() { step(__builtin_return_address(0)); }
int choose(int count) { return static_cast<int>(scheduler->below(count)); }

void suspend() {
  const int saved = errno;
  if (hand_over()) await_turn();
  errno = saved;
}

}  // namespace winnow::model

// What the code under test sees of the kernel and the C library.
namespace winnow {

void schedule_point(const void* /*location*/, unsigned /*size*/) { model::step(__builtin_return_address(0)); }
bool spinning_can_help() { return model::scheduler->spins; }

}  // namespace winnow

using namespace winnow::model;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*body)(void*), void* argument) noexcept {
  static const auto create = in_c_library<decltype(pthread_create)>("pthread_create");
  ScheduledThread& thread = add_thread();
  thread.body = body;
  thread.argument = argument;
  WINNOW_CHECK(create(&thread.handle, attributes, run_thread, &thread) == 0);
  *handle = thread.handle;
  return 0;
}

int pthread_join(pthread_t handle, void** result) {
  static const auto join = in_c_library<decltype(pthread_join)>("pthread_join");
  // Handles are used again, so it is the newest thread with this one.
  const ScheduledThread& thread = *std::find_if(scheduler->all.rbegin(), scheduler->all.rend(),
                                                [=](const ScheduledThread& each) { return each.handle == handle; });
  while (thread.has_ended.load(winnow::kAcquire) == 0) futex_wait(thread.has_ended, 0);
  while (std::ranges::contains(scheduler->living, &thread)) yield();
  return join(handle, result);
}

// The holder may be waiting for its turn.
int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  int error = 0;
  while ((error = pthread_mutex_trylock(mutex)) == EBUSY) yield();
  return error;
}

int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  yield();
  *time = {.tv_sec = now / kSecond, .tv_nsec = now % kSecond};
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
