// The workers of parallel phases.
#pragma once

#include <cstddef>
#include <memory>

#include "gc/kit/task_arena.h"
#include "support/atomic.h"
#include "support/function_ref.h"
#include "threads/mutex.h"

namespace winnow::gc {

// One thread at a time leads it, and works as worker 0.
class WorkerPool {
 public:
  explicit WorkerPool(unsigned size) : size_(size) {}

  unsigned size() const { return size_; }

  // Starts the threads, which otherwise falls to the first `run`. Any thread may call it, at any time.
  void start();

  // Calls `work(0)` to `work(count - 1)` and waits. The calls may or may not overlap, so none may wait for another
  // to begin.
  void run(unsigned count, FunctionRef<void(unsigned)> work);

  // Calls `work` with each index below `count`. Workers claim `grain` indices at a time, in rising order.
  void for_each(size_t count, size_t grain, FunctionRef<void(size_t)> work);

 private:
  const unsigned size_;
  Mutex start_mutex_;
  Atomic<bool> is_started_;  // releases the arena
  std::unique_ptr<TaskArena> arena_;
  Atomic<FunctionRef<void(unsigned)>*> work_;  // released to the workers
  Atomic<unsigned> finished_;                  // released to the leader
};

}  // namespace winnow::gc
