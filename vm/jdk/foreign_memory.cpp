// What the incubating memory-segment and vector interfaces need from the VM.
#include <algorithm>
#include <thread>
#include <vector>

#include "threads/mutex.h"
#include "threads/safepoint.h"
#include "vm/jdk/builtins.h"
#include "vm/runtime/stack_walk.h"

namespace winnow::vm {
namespace {

bool is_accessing_a_segment(JavaThread& thread) {
  bool found = false;
  walk_stack(thread, [&](const StackFrame& frame) {
    found = frame.method->is_scoped;
    return !found;
  });
  return found;
}

// The scope is already marked, so an access that starts from now on fails its check. One that had started is in a
// @Scoped method, and those never block: wait until each thread has been seen outside them.
bool close_scope(JavaThread& thread) {
  std::vector<const Thread*> suspects;
  for_each_attached_thread([&](Thread& each) { suspects.push_back(&each); });
  while (true) {
    Mutex mutex;
    std::vector<const Thread*> busy;
    handshake_all([&](Thread& each) {
      if (!std::ranges::contains(suspects, &each) || !is_accessing_a_segment(static_cast<JavaThread&>(each))) return;
      const Locked locked(mutex);
      busy.push_back(&each);
    });
    if (busy.empty()) return true;
    suspects = std::move(busy);
    const SafeScope safe(thread);
    std::this_thread::yield();
  }
}

// Vectors have no support from the compiler, so the class library computes them lane by lane.
int32_t max_lane_count(JavaThread& /*thread*/) { return -1; }

const BuiltinTable scope_table{
    "jdk/internal/misc/ScopedMemoryAccess",
    {{"closeScope0",
      "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z",
      builtin<close_scope>}}};
const BuiltinTable vector_table{"jdk/internal/vm/vector/VectorSupport",
                                {{"getMaxLaneCount", "(Ljava/lang/Class;)I", builtin<max_lane_count>}}};

}  // namespace
}  // namespace winnow::vm
