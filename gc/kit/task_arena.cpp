#include "gc/kit/task_arena.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <mutex>

#include "gc/kit/topology.h"

namespace winnow::gc {
namespace {

// TBB orders an observer's callbacks after its construction and before its destruction. ThreadSanitizer cannot see
// that, but sees this lock.
std::mutex observers_mutex;

class Observer final : public tbb::task_scheduler_observer {
 public:
  explicit Observer(tbb::task_arena& arena) : task_scheduler_observer(arena) {
    {
      const std::scoped_lock constructed(observers_mutex);
    }
    observe();
  }
  ~Observer() override {
    observe(false);
    const std::scoped_lock callbacks_ended(observers_mutex);
  }

  void on_scheduler_entry(bool is_worker) override {
    if (!is_worker) return;
    const std::scoped_lock locked(observers_mutex);
    placement.enlist();
  }

  WorkerPlacement placement;
};

}  // namespace

struct TaskArena::State {
  explicit State(unsigned threads)
      : limit(tbb::global_control::max_allowed_parallelism, threads), arena(static_cast<int>(threads)) {}

  tbb::global_control limit;  // without it, TBB gives no more threads than there are processors
  tbb::task_arena arena;
  Observer observer{arena};
};

TaskArena::TaskArena(unsigned threads) : state_(std::make_unique<State>(threads)) {}
TaskArena::~TaskArena() = default;

void TaskArena::run(unsigned count, void (*task)(void*, unsigned), void* context) {
  state_->observer.placement.make_way();
  state_->arena.execute([&] {
    tbb::task_group group;
    for (unsigned index = 1; index < count; ++index) group.run([=] { task(context, index); });
    task(context, 0);
    group.wait();
  });
}

}  // namespace winnow::gc
