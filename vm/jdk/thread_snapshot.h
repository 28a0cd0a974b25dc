// The stacks and locks of threads at one instant, for thread dumps and the management beans.
#pragma once

#include <vector>

#include "vm/jdk/thread_lifecycle.h"
#include "vm/runtime/stack_walk.h"

namespace winnow::vm {

// Its handles are in the scope of the thread that took it. They keep the frames' classes loaded too.
struct ThreadSnapshot {
  Handle object;
  int64_t id = 0;
  pid_t kernel_id = 0;
  bool is_daemon = false;
  bool is_in_native = false;
  ThreadStatus status = ThreadStatus::kNew;
  uint64_t blocked_count = 0;
  uint64_t waited_count = 0;
  Nanoseconds cpu_time = 0;
  std::vector<StackFrame> frames;  // innermost first
  std::vector<Handle> monitors;    // held; the latest first

  // The monitor that it is entering or waiting on, or the blocker that it has parked for.
  Handle blocker;
  Handle owner;  // the java.lang.Thread that holds the blocker

  bool is_parked() const { return status == ThreadStatus::kParked || status == ThreadStatus::kTimedParked; }
};

// Stops the world. The result is in order of thread id.
std::vector<ThreadSnapshot> snapshot_threads(JavaThread& thread, FunctionRef<bool(const ThreadPeer&)> is_wanted,
                                             size_t most_frames);
std::vector<ThreadSnapshot> snapshot_all_threads(JavaThread& thread, size_t most_frames);
const ThreadSnapshot* find_snapshot(const std::vector<ThreadSnapshot>& threads, int64_t id);

// The cycles of threads in which each waits for the next. No safepoint.
using Deadlock = std::vector<const ThreadSnapshot*>;
std::vector<Deadlock> find_deadlocks(const std::vector<ThreadSnapshot>& threads, bool monitors_only);

}  // namespace winnow::vm
