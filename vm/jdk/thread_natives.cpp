// java.lang.Thread, and the parking that LockSupport is built on.

#include <sched.h>

#include <algorithm>
#include <chrono>

#include "threads/locking.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/strings.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

BootClass thread_class{"java/lang/Thread"};
BootField interrupted_field{"java/lang/Thread", "interrupted"};
BootMethod run_method{"java/lang/Thread", "run", "()V"};

Atomic<bool>& interrupted(JavaThread& thread) { return interrupted_field.in<Atomic<bool>>(thread.java_object); }

Nanoseconds from_milliseconds(int64_t milliseconds) {
  constexpr int64_t kPerMillisecond = 1'000'000;
  return std::min(milliseconds, INT64_MAX / kPerMillisecond) * kPerMillisecond;
}

Object* current_thread(JavaThread& thread) { return thread.java_object; }

bool holds_lock_on(JavaThread& thread, Object* object) {
  if (object != nullptr) return holds_lock(thread, object);
  raise_null_pointer(thread);
  return false;
}

// `time` is a deadline in milliseconds since the epoch, or else a number of nanoseconds, where zero is for ever.
void park_thread(JavaThread& thread, Handle /*unsafe*/, bool is_absolute, int64_t time) {
  Nanoseconds timeout = time == 0 ? kForever : std::max<Nanoseconds>(time, 0);
  if (is_absolute) {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    timeout = std::max<Nanoseconds>(from_milliseconds(std::max<int64_t>(time, 0)) - now.count(), 0);
  }
  set_thread_status(thread.java_object, timeout == kForever ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
  park(thread, timeout, [&] { return interrupted(thread).load(kSeqCst); });
  set_thread_status(thread.java_object, ThreadStatus::kRunnable);
}

void unpark_thread(JavaThread& /*thread*/, Handle /*unsafe*/, Object* target) {
  if (target != nullptr) with_live_thread(target, [](ThreadPeer& peer) { unpark(peer.thread); });
}

// There is no way to make another thread throw, or to hold it between safepoints.
void refuse(JavaThread& thread, std::string_view method) {
  raise(thread, "java/lang/UnsupportedOperationException", "Winnow does not support Thread.{}", method);
}

const BuiltinTable thread_builtins{"java/lang/Thread",
                                   {{"currentThread", "()Ljava/lang/Thread;", builtin<current_thread>},
                                    {"holdsLock", "(Ljava/lang/Object;)Z", builtin<holds_lock_on>}}};
const BuiltinTable parking_builtins{
    "jdk/internal/misc/Unsafe",
    {{"park", "(ZJ)V", builtin<park_thread>}, {"unpark", "(Ljava/lang/Object;)V", builtin<unpark_thread>}}};

}  // namespace

JVM_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*type*/) {
  JniEntry entry(env);
  return entry.local(current_thread(entry.thread));
}

JVM_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*type*/, jobject object) {
  JniEntry entry(env);
  return holds_lock_on(entry.thread, entry.object(object));
}

JVM_EXPORT void JVM_StartThread(JNIEnv* env, jobject object) {
  JniEntry entry(env);
  start_thread(entry.thread, entry.handle(object),
               [](JavaThread& thread) { run_method.call_virtual(thread, thread.handle(thread.java_object)); });
}

JVM_EXPORT void JVM_Yield(JNIEnv* /*env*/, jclass /*type*/) { sched_yield(); }

JVM_EXPORT void JVM_Sleep(JNIEnv* env, jclass /*type*/, jlong milliseconds) {
  const JniEntry entry(env);
  JavaThread& thread = entry.thread;
  if (milliseconds < 0) return raise(thread, "java/lang/IllegalArgumentException", "timeout value is negative");
  set_thread_status(thread.java_object, ThreadStatus::kSleeping);
  const bool slept = sleep(thread, from_milliseconds(milliseconds), [&] { return interrupted(thread).load(kSeqCst); });
  set_thread_status(thread.java_object, ThreadStatus::kRunnable);
  if (!slept) {
    interrupted(thread).store(false, kSeqCst);
    raise(thread, "java/lang/InterruptedException", "sleep interrupted");
  } else if (milliseconds == 0) {
    const SafeScope safe(thread);
    sched_yield();
  }
}

JVM_EXPORT void JVM_Interrupt(JNIEnv* env, jobject object) {
  JniEntry entry(env);
  with_live_thread(entry.object(object), [](ThreadPeer& peer) { interrupt(peer.thread); });
}

// Linux gives ordinary threads one priority, whatever Java's is.
JVM_EXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject object, jint priority) {
  thread_priority.in<int32_t>(JniEntry(env).object(object)) = priority;
}

JVM_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject object, jstring name) {
  JniEntry entry(env);
  const bool is_our_own = entry.object(object) == entry.thread.java_object && ThreadPeer::of(env).body != nullptr;
  if (is_our_own) name_os_thread(string_text(entry.thread, entry.object(name)));
}

JVM_EXPORT void JVM_StopThread(JNIEnv* env, jobject object, jobject exception) {
  JniEntry entry(env);
  if (entry.object(object) == entry.thread.java_object) {
    entry.thread.exception = entry.object(exception);
  } else if (thread_status(entry.object(object)) != ThreadStatus::kTerminated) {
    refuse(entry.thread, "stop on another thread");
  }
}

JVM_EXPORT void JVM_SuspendThread(JNIEnv* env, jobject /*object*/) { refuse(JniEntry(env).thread, "suspend"); }
// No thread is ever suspended. Thread.stop calls this.
JVM_EXPORT void JVM_ResumeThread(JNIEnv* /*env*/, jobject /*object*/) {}

JVM_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv* env, jclass /*type*/) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  std::vector<std::pair<int64_t, Handle>> found;
  for_each_live_thread(
      [&](ThreadPeer& peer) { found.emplace_back(peer.id, thread.handle(gc::load_root(thread, peer.object_cell))); });
  std::ranges::sort(found, {}, &std::pair<int64_t, Handle>::first);

  const Class* type = array_class_of(thread, *thread_class.peek());
  Object* array = type != nullptr ? new_array(thread, *type, static_cast<int32_t>(found.size())) : nullptr;
  for (int32_t i = 0; array != nullptr && i < array->length(); ++i)
    store_element(thread, array, i, found[i].second.get());
  return entry.local<jobjectArray>(array);
}

}  // namespace winnow::vm
