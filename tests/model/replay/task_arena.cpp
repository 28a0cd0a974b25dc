// Stands in for oneTBB. As there, any number of workers may turn up, and the leader runs the tasks that they leave.
#include "gc/kit/task_arena.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "tests/model/simulated_futex.h"

namespace winnow::gc {

struct TaskArena::State {
  unsigned threads;
};

TaskArena::TaskArena(unsigned threads) : state_(std::make_unique<State>(threads)) {}
TaskArena::~TaskArena() = default;

void TaskArena::run(unsigned count, void (*task)(void*, unsigned), void* context) {
  Atomic<unsigned> next{1};
  const auto take_tasks = [&] {
    for (unsigned index = 0; (index = next.fetch_add(1, kRelaxed)) < count;) task(context, index);
  };
  const int wanted = static_cast<int>(std::min(count, state_->threads)) - 1;
  std::vector<std::jthread> workers(model::choose(4) == 0 ? model::choose(wanted + 1) : wanted);
  for (std::jthread& worker : workers) worker = std::jthread(take_tasks);
  task(context, 0);
  take_tasks();
}

}  // namespace winnow::gc
