// The thread that leads concurrent work. It never works during a pause: whoever holds its mutex, be it this thread
// or a pause, owns the state of the concurrent cycle and the worker pool.
#pragma once

#include <algorithm>
#include <thread>
#include <vector>

#include "gc/kit/worker_pool.h"
#include "support/clock.h"
#include "threads/mutex.h"

namespace winnow::gc {

// -XX:ConcGCThreads and -XX:+ExplicitGCInvokesConcurrent.
unsigned read_concurrent_threads(unsigned parallel_threads);
bool is_explicit_collection_concurrent();
// Counts and logs a cycle that has run to its end.
void count_concurrent_cycle(Nanoseconds time);

// Takes items off the list, and calls `work(item, worker)` for them in parallel. False if it was interrupted.
template <class Item, class Work>
bool work_through(WorkerPool& pool, unsigned workers, std::vector<Item>& items, const Atomic<bool>& interrupt,
                  Work work) {
  Atomic<size_t> taken;
  pool.run(workers, [&](unsigned worker) {
    for (size_t index = 0; !interrupt.load(kRelaxed) && (index = taken.fetch_add(1, kRelaxed)) < items.size();) {
      work(items[items.size() - 1 - index], worker);
    }
  });
  items.resize(items.size() - std::min(items.size(), taken.load(kRelaxed)));
  return items.empty();
}

class BackgroundWork {
 public:
  enum class Next : uint8_t { kWork, kSynchronize, kSleep };

  // Runs with the mutex held, and returns soon after `interrupt` becomes true.
  virtual Next work(const Atomic<bool>& interrupt) = 0;
  // Runs without it, and so may start a pause or a handshake.
  virtual void synchronize() = 0;

 protected:
  ~BackgroundWork() = default;
};

class BackgroundThread {
 public:
  explicit BackgroundThread(BackgroundWork& work) : work_(work) {}

  // One thread calls both: around a pause, or to give an idle collector work. The thread starts at the first `resume`
  // that has work for it.
  void suspend();
  void resume(bool has_work);
  // Waits for it to end for good. No pause is in progress on the calling thread.
  void stop();
  bool is_stopped() const { return stopped_.load(kRelaxed); }

  // For `synchronize`.
  Mutex& mutex() { return mutex_; }

 private:
  void run();
  void wake();

  BackgroundWork& work_;
  Mutex mutex_;
  Atomic<bool> interrupt_;
  Atomic<bool> stopped_;
  Atomic<uint32_t> signal_;
  std::thread thread_;  // guarded by the mutex
};

}  // namespace winnow::gc
