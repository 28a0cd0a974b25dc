#include "gc/kit/task_arena.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <sched.h>

#include "gc/kit/topology.h"

namespace winnow::gc {

struct TaskArena::State {
  explicit State(unsigned threads)
      : limit(tbb::global_control::max_allowed_parallelism, threads), arena(static_cast<int>(threads)) {}

  tbb::global_control limit;  // without it, TBB gives no more threads than there are processors
  tbb::task_arena arena;
};

TaskArena::TaskArena(unsigned threads) : state_(std::make_unique<State>(threads)) {}
TaskArena::~TaskArena() = default;

void TaskArena::run(unsigned count, void (*task)(void*, unsigned), void* context) {
  state_->arena.execute([&] {
    tbb::task_group group;
    const int processor = sched_getcpu();
    for (unsigned index = 1; index < count; ++index) {
      group.run([=] {
        // The caller is the arena's thread 0, and may run any task.
        if (const int worker = tbb::this_task_arena::current_thread_index()) pin_worker(worker, processor);
        task(context, index);
      });
    }
    task(context, 0);
    group.wait();
  });
}

}  // namespace winnow::gc
