// ThreadMXBean. In its calls a thread id of zero means the current thread.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "threads/safepoint.h"
#include "vm/jdk/management/interface.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/stack_traces.h"
#include "vm/jdk/thread_snapshot.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/loading.h"

namespace winnow::vm::management {
namespace {

BootClass thread_class{"java/lang/Thread"};
BootClass thread_info_class{"java/lang/management/ThreadInfo"};
BootMethod new_thread_info{"java/lang/management/ThreadInfo", "<init>",
                           "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                           "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

constexpr int64_t kUnknown = -1;

using Measure = FunctionRef<int64_t(const ThreadPeer&)>;

int64_t measure_thread(const ThreadPeer& caller, jlong id, Measure measure) {
  if (id == 0) return measure(caller);
  int64_t result = kUnknown;
  for_each_live_thread([&](ThreadPeer& peer) {
    if (peer.id == id) result = measure(peer);
  });
  return result;
}

// Leaves the result of a thread that is not alive as it is.
void measure_threads(const Object* ids, Object* results, Measure measure) {
  std::unordered_map<int64_t, int64_t> values;
  for_each_live_thread([&](ThreadPeer& peer) { values[peer.id] = measure(peer); });
  for (int32_t i = 0; i < ids->length(); ++i) {
    const auto found = values.find(elements_of<int64_t>(ids)[i]);
    if (found != values.end()) elements_of<int64_t>(results)[i] = found->second;
  }
}

constexpr auto kBytes = [](const ThreadPeer& peer) { return static_cast<int64_t>(allocated_bytes(peer.thread)); };

jlong thread_allocated_bytes(JNIEnv* env, jlong id) {
  const JniEntry entry(env);
  const ThreadPeer& caller = ThreadPeer::of(env);
  if (id == 0 || id == caller.id) return kBytes(caller);
  jlong bytes = 0;
  service_pause("Count Allocation", [&] { bytes = measure_thread(caller, id, kBytes); });
  return bytes;
}

void threads_allocated_bytes(JNIEnv* env, jlongArray ids, jlongArray results) {
  JniEntry entry(env);
  service_pause("Count Allocation", [&] { measure_threads(entry.object(ids), entry.object(results), kBytes); });
}

jlong total_allocated_bytes(JNIEnv* env) {
  const JniEntry entry(env);
  return static_cast<jlong>(all_allocated_bytes());
}

jlong thread_time(JNIEnv* env, jlong id, jboolean with_system) {
  return measure_thread(ThreadPeer::of(env), id,
                        [&](const ThreadPeer& peer) { return cpu_time_of(peer, with_system); });
}

void threads_time(JNIEnv* env, jlongArray ids, jlongArray results, jboolean with_system) {
  JniEntry entry(env);
  measure_threads(entry.object(ids), entry.object(results),
                  [&](const ThreadPeer& peer) { return cpu_time_of(peer, with_system); });
}

Handle array_of(JavaThread& thread, BootClass& component, const std::vector<Handle>& objects) {
  if (thread.has_exception()) return {};
  return thread.handle(new_array_of(thread, component, objects.size(), [&](size_t i) { return objects[i].get(); }));
}

// What one call asks for. With no ids, it is about all threads.
class Inquiry {
 public:
  Inquiry(JniEntry& entry, jlongArray ids, jint most_frames, bool wants_monitors, bool wants_synchronizers)
      : thread_(entry.thread), wants_monitors_(wants_monitors) {
    if (const Object* array = entry.object(ids))
      ids_.assign(elements_of<int64_t>(array), elements_of<int64_t>(array) + array->length());
    const std::unordered_set<int64_t> wanted(ids_.begin(), ids_.end());
    const bool needs_all = ids == nullptr || wants_synchronizers;
    threads_ = snapshot_threads(
        thread_, [&](const ThreadPeer& peer) { return needs_all || wanted.contains(peer.id); },
        most_frames < 0 ? SIZE_MAX : most_frames);
    for (const ThreadSnapshot& snapshot : threads_) {
      if (ids == nullptr) ids_.push_back(snapshot.id);
      if (wants_synchronizers && snapshot.is_parked() && snapshot.owner) note_synchronizer(snapshot);
    }
  }

  size_t size() const { return ids_.size(); }

  // Null if that thread is not alive.
  Object* thread_info(size_t index) {
    constexpr int32_t kInNative = 0x400000;
    const ThreadSnapshot* found = find_snapshot(threads_, ids_[index]);
    if (found == nullptr) return nullptr;
    const Handle stack = thread_.handle(new_stack_trace(thread_, found->frames));
    const Handle monitors = array_of(thread_, object_class, wants_monitors_ ? found->monitors : std::vector<Handle>());
    const Handle synchronizers = array_of(thread_, object_class, synchronizers_[found->id]);
    RETURN_IF_EXCEPTION(thread_, nullptr);
    // The lock stack does not say which frame took a lock.
    const Handle depths =
        thread_.handle(new_array(thread_, primitive_array_class(BasicType::kInt), monitors->length()));
    RETURN_IF_EXCEPTION(thread_, nullptr);
    std::fill_n(elements_of<int32_t>(depths.get()), depths->length(), kUnknown);
    const int32_t state = static_cast<int32_t>(found->status) | (found->is_in_native ? kInNative : 0);
    return new_thread_info.construct(thread_, found->object, state, found->blocker, found->owner, found->blocked_count,
                                     kUnknown, found->waited_count, kUnknown, stack, monitors, depths, synchronizers);
  }

 private:
  // Only a search of the heap could find the synchronizers that nobody waits for.
  void note_synchronizer(const ThreadSnapshot& waiter) {
    std::vector<Handle>& held = synchronizers_[thread_id(waiter.owner.get())];
    if (!std::ranges::contains(held, waiter.blocker.get(), &Handle::get)) held.push_back(waiter.blocker);
  }

  JavaThread& thread_;
  bool wants_monitors_;
  std::vector<int64_t> ids_;
  std::vector<ThreadSnapshot> threads_;
  std::unordered_map<int64_t, std::vector<Handle>> synchronizers_;  // by owner
};

jint fill_in_thread_info(JNIEnv* env, jlongArray ids, jint most_frames, jobjectArray results) {
  JniEntry entry(env);
  Inquiry inquiry(entry, ids, most_frames, false, false);
  for (size_t i = 0; i < inquiry.size() && !entry.thread.has_exception(); ++i) {
    Object* info = inquiry.thread_info(i);
    store_element(entry.thread, entry.object(results), static_cast<int32_t>(i), info);
  }
  return 0;
}

jobject dump_threads(JNIEnv* env, jlongArray ids, jboolean monitors, jboolean synchronizers, jint most_frames) {
  JniEntry entry(env);
  Inquiry inquiry(entry, ids, most_frames, monitors, synchronizers);
  return entry.local(
      new_array_of(entry.thread, thread_info_class, inquiry.size(), [&](size_t i) { return inquiry.thread_info(i); }));
}

// Null if there are none.
jobject deadlocked_threads(JNIEnv* env, jboolean monitors_only) {
  JniEntry entry(env);
  const std::vector<ThreadSnapshot> threads = snapshot_all_threads(entry.thread, 0);
  std::vector<Handle> members;
  for (const Deadlock& deadlock : find_deadlocks(threads, monitors_only)) {
    for (const ThreadSnapshot* member : deadlock) members.push_back(member->object);
  }
  return members.empty() ? nullptr : entry.local(array_of(entry.thread, thread_class, members).get());
}

}  // namespace

void add_thread_functions(Interface& table) {
  table.set(Function::kThreadInfo, fill_in_thread_info);
  table.set(Function::kDumpThreads, dump_threads);
  table.set(Function::kThreadAllocatedBytes, thread_allocated_bytes);
  table.set(Function::kThreadsAllocatedBytes, threads_allocated_bytes);
  table.set(Function::kTotalAllocatedBytes, total_allocated_bytes);
  table.set(Function::kThreadTime, thread_time);
  table.set(Function::kThreadsTime, threads_time);
  table.set(Function::kDeadlocks, deadlocked_threads);
  table.set(Function::kMonitorDeadlocks, +[](JNIEnv* env) { return deadlocked_threads(env, JNI_TRUE); });
}

}  // namespace winnow::vm::management
