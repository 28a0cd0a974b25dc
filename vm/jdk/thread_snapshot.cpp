#include "vm/jdk/thread_snapshot.h"

#include <algorithm>
#include <unordered_set>

#include "threads/locking.h"
#include "threads/safepoint.h"
#include "vm/jdk/stack_traces.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

BootClass ownable_synchronizer{"java/util/concurrent/locks/AbstractOwnableSynchronizer"};
BootField synchronizer_owner{"java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread"};
BootField park_blocker{"java/lang/Thread", "parkBlocker"};

void note_locks(JavaThread& thread, JavaThread& target, ThreadSnapshot& snapshot) {
  Object* blocker = snapshot.is_parked() ? park_blocker.load(thread, snapshot.object.get()) : blocking_object(target);
  snapshot.blocker = thread.handle(blocker);
  if (blocker != nullptr && !snapshot.is_parked()) {
    const auto* owner = static_cast<JavaThread*>(lock_owner(blocker));
    if (owner != nullptr && owner != &target) snapshot.owner = thread.handle(owner->java_object);
  } else if (blocker != nullptr && ownable_synchronizer.has_instance(blocker)) {
    snapshot.owner = thread.handle(synchronizer_owner.load(thread, blocker));
  }

  // A monitor that it waits on is still on its lock stack.
  std::unordered_set<Object*> seen{blocking_object(target)};
  for (size_t i = target.locks.size(); i-- > 0;) {
    Object* held = target.locks.base[i].object();
    if (seen.insert(held).second) snapshot.monitors.push_back(thread.handle(held));
  }
}

ThreadSnapshot take_snapshot(JavaThread& thread, ThreadPeer& peer, size_t most_frames) {
  ThreadSnapshot snapshot;
  snapshot.object = thread.handle(gc::load_root(thread, peer.object_cell));
  snapshot.id = peer.id;
  snapshot.kernel_id = peer.kernel_id.load(kRelaxed);
  snapshot.is_daemon = peer.is_daemon;
  snapshot.status = thread_status(snapshot.object.get());
  snapshot.blocked_count = blocked_count(peer.thread);
  snapshot.waited_count = waited_count(peer.thread);
  snapshot.cpu_time = cpu_time_of(peer);
  walk_stack(peer.thread, [&](const StackFrame& frame) {
    if (snapshot.frames.size() == most_frames) return false;
    if (frame.method->is_hidden) return true;
    snapshot.frames.push_back(frame);
    if (!frame.method->holder->loader->is_permanent()) thread.handle(mirror_of(thread, *frame.method->holder));
    return true;
  });
  walk_stack(peer.thread, [&](const StackFrame& frame) {
    snapshot.is_in_native =
        frame.method->is_native() && snapshot.status == ThreadStatus::kRunnable && &peer != thread.peer;
    return false;
  });
  note_locks(thread, peer.thread, snapshot);
  return snapshot;
}

}  // namespace

std::vector<ThreadSnapshot> snapshot_threads(JavaThread& thread, FunctionRef<bool(const ThreadPeer&)> is_wanted,
                                             size_t most_frames) {
  std::vector<ThreadSnapshot> threads;
  service_pause("Thread Dump", [&] {
    for_each_live_thread([&](ThreadPeer& peer) {
      if (is_wanted(peer)) threads.push_back(take_snapshot(thread, peer, most_frames));
    });
  });
  std::ranges::sort(threads, {}, &ThreadSnapshot::id);
  return threads;
}

std::vector<ThreadSnapshot> snapshot_all_threads(JavaThread& thread, size_t most_frames) {
  return snapshot_threads(thread, [](const ThreadPeer&) { return true; }, most_frames);
}

const ThreadSnapshot* find_snapshot(const std::vector<ThreadSnapshot>& threads, int64_t id) {
  const auto found = std::ranges::lower_bound(threads, id, {}, &ThreadSnapshot::id);
  return found != threads.end() && found->id == id ? &*found : nullptr;
}

// A thread waits for at most one other, so following that edge from each thread in turn finds every cycle.
std::vector<Deadlock> find_deadlocks(const std::vector<ThreadSnapshot>& threads, bool monitors_only) {
  const auto awaited = [&](const ThreadSnapshot& waiter) {
    const bool counts = waiter.status == ThreadStatus::kBlocked || (waiter.is_parked() && !monitors_only);
    return counts && waiter.owner ? find_snapshot(threads, thread_id(waiter.owner.get())) : nullptr;
  };
  std::vector<Deadlock> deadlocks;
  std::unordered_set<const ThreadSnapshot*> visited;
  for (const ThreadSnapshot& start : threads) {
    Deadlock path;
    const ThreadSnapshot* next = &start;
    for (; next != nullptr && visited.insert(next).second; next = awaited(*next)) path.push_back(next);
    path.erase(path.begin(), std::ranges::find(path, next));
    if (!path.empty()) deadlocks.push_back(std::move(path));
  }
  return deadlocks;
}

// Thread.getStackTrace and getAllStackTraces. A thread that is not alive gets null.
JVM_EXPORT jobjectArray JVM_DumpThreads(JNIEnv* env, jclass /*type*/, jobjectArray thread_array) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const Handle wanted = entry.handle(thread_array);
  std::vector<int64_t> ids(wanted->length());
  for (int32_t i = 0; i < wanted->length(); ++i) ids[i] = thread_id(load_element(thread, wanted.get(), i));
  const std::unordered_set<int64_t> id_set(ids.begin(), ids.end());
  const auto threads =
      snapshot_threads(thread, [&](const ThreadPeer& peer) { return id_set.contains(peer.id); }, SIZE_MAX);

  const Class* type = load_class(thread, Loader::boot(), "[[Ljava/lang/StackTraceElement;");
  const Handle traces = thread.handle(type != nullptr ? new_array(thread, *type, wanted->length()) : nullptr);
  for (int32_t i = 0; i < wanted->length() && !thread.has_exception(); ++i) {
    const ThreadSnapshot* snapshot = find_snapshot(threads, ids[i]);
    Object* trace = snapshot != nullptr ? new_stack_trace(thread, snapshot->frames) : nullptr;
    store_element(thread, traces.get(), i, trace);
  }
  return entry.local<jobjectArray>(traces.get());
}

}  // namespace winnow::vm
