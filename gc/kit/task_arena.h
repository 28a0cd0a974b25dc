// The threads behind WorkerPool. This is all that the collectors use of oneTBB.
#pragma once

#include <memory>

namespace winnow::gc {

class TaskArena {
 public:
  explicit TaskArena(unsigned threads);
  ~TaskArena();
  TaskArena(const TaskArena&) = delete;
  TaskArena& operator=(const TaskArena&) = delete;

  // Calls `task` with each index below `count`, index 0 on the caller, and waits.
  void run(unsigned count, void (*task)(void* context, unsigned index), void* context);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace winnow::gc
