#include "gc/kit/background_thread.h"

#include <fmt/core.h>
#include <pthread.h>

#include "gc/kit/settings.h"
#include "gc/telemetry/activity.h"
#include "gc/telemetry/telemetry.h"
#include "support/counter.h"
#include "support/futex.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<int64_t> conc_gc_threads{"ConcGCThreads", 0,
                                "Workers in concurrent phases; by default a quarter of ParallelGCThreads"};
Option<bool> explicit_is_concurrent{"ExplicitGCInvokesConcurrent", false,
                                    "Serve System.gc() with a concurrent cycle, if the collector has them"};
Counter concurrent_cycles{"gc.concurrent_cycles"};

}  // namespace

unsigned read_concurrent_threads(unsigned parallel_threads) {
  obey_options({conc_gc_threads.name(), explicit_is_concurrent.name()});
  if (!conc_gc_threads.is_given()) conc_gc_threads.set((parallel_threads + 3) / 4);
  if (*conc_gc_threads < 1 || *conc_gc_threads > parallel_threads) {
    conc_gc_threads.reject(fmt::format("it must be between 1 and ParallelGCThreads, which is {}", parallel_threads));
  }
  return *conc_gc_threads;
}

bool is_explicit_collection_concurrent() { return *explicit_is_concurrent; }

void count_concurrent_cycle(Nanoseconds time) {
  concurrent_cycles.add();
  log_event(fmt::format("Concurrent Cycle {:.3f}ms", milliseconds(time)));
}

void BackgroundThread::run() {
  pthread_setname_np(pthread_self(), "GC Concurrent");
  switch_activity(Activity::kConcurrent);
  using Next = BackgroundWork::Next;
  for (uint32_t signal = signal_.load(kAcquire); !is_stopped(); signal = signal_.load(kAcquire)) {
    Next next = Next::kSleep;
    if (!interrupt_.load(kRelaxed)) {
      const Locked locked(mutex_);
      next = work_.work(interrupt_);
    }
    if (next == Next::kSynchronize) work_.synchronize();
    if (next == Next::kSleep) futex_wait(signal_, signal);
  }
}

void BackgroundThread::wake() {
  signal_.fetch_add(1, kRelease);
  futex_wake_one(signal_);
}

void BackgroundThread::suspend() {
  interrupt_.store(true, kRelaxed);
  mutex_.lock();
}

void BackgroundThread::resume(bool has_work) {
  interrupt_.store(false, kRelaxed);
  if (has_work && !thread_.joinable() && !is_stopped()) thread_ = std::thread([this] { run(); });
  mutex_.unlock();
  if (has_work) wake();
}

void BackgroundThread::stop() {
  stopped_.store(true, kRelaxed);
  while_safe([this] {
    suspend();
    std::thread thread = std::move(thread_);
    mutex_.unlock();
    wake();
    if (thread.joinable()) thread.join();
  });
}

}  // namespace winnow::gc
