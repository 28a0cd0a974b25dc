#include "gc/kit/worker_pool.h"

#include <algorithm>

#include "gc/telemetry/work.h"
#include "support/check.h"

namespace winnow::gc {

void WorkerPool::start() {
  if (size_ == 1 || is_started_.load(kAcquire)) return;
  const Locked locked(start_mutex_);
  if (is_started_.load(kRelaxed)) return;
  arena_ = std::make_unique<TaskArena>(size_);
  arena_->run(size_, [](void* /*context*/, unsigned /*index*/) {}, nullptr);
  is_started_.store(true, kRelease);
}

void WorkerPool::run(unsigned count, FunctionRef<void(unsigned)> work) {
  if (count <= 1) return work(0);
  start();
  ParallelRegion region(count);
  const auto measure = [&](unsigned index) { region.run_worker(index, work); };
  FunctionRef<void(unsigned)> measured_work = measure;
  finished_.store(0, kRelaxed);
  work_.store(&measured_work, kRelease);
  const auto task = [](void* context, unsigned index) {
    auto& pool = *static_cast<WorkerPool*>(context);
    (*pool.work_.load(kAcquire))(index);
    pool.finished_.fetch_add(1, kRelease);
  };
  arena_->run(count, task, this);
  WINNOW_CHECK(finished_.load(kAcquire) == count);
}

void WorkerPool::for_each(size_t count, size_t grain, FunctionRef<void(size_t)> work) {
  Atomic<size_t> next;
  run(std::min<size_t>(size_, count / grain), [&](unsigned) {
    for (size_t first = 0; (first = next.fetch_add(grain, kRelaxed)) < count;) {
      for (size_t index = first; index < std::min(first + grain, count); ++index) work(index);
      count_steps(1);
    }
  });
}

}  // namespace winnow::gc
