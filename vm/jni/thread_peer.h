// What JNI and the class library keep for a thread. It is the thread's JNIEnv, and it owns the JavaThread.
#pragma once

#include <jni.h>
#include <pthread.h>
#include <sys/types.h>

#include <optional>
#include <vector>

#include "gc/api/roots.h"
#include "vm/jdk/crash_report.h"
#include "vm/jni/function_table.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Local references are roots in the thread's handle area. A frame is a native method's call or a PushLocalFrame.
struct LocalReferences {
  struct PushedFrame {
    HandleArea::Mark mark;
    size_t outer_first_free;
  };

  // Deleted references, for reuse. Only those from `first_free` on belong to the innermost frame.
  std::vector<Object**> free;
  size_t first_free = 0;
  std::vector<PushedFrame> pushed_frames;
  size_t first_pushed_frame = 0;  // of the innermost native method
};

struct ThreadPeer : JNIEnv {
  ThreadPeer() {
    functions = &jni_function_table();
    thread.peer = this;
  }
  static ThreadPeer& of(JNIEnv* env) { return *static_cast<ThreadPeer*>(env); }

  JavaThread thread;

  LocalReferences locals;
  // Arrays in critical sections that the collector would not pin. While there are any, the thread stays running.
  std::vector<Object*> unpinned_arrays;

  // For vm/jdk/thread_lifecycle.h. A thread is listed from Thread.start on, which is before it attaches.
  gc::RootCell* object_cell = nullptr;  // its java.lang.Thread
  size_t list_index = 0;
  int64_t id = 0;  // Thread.getId()
  bool is_daemon = false;
  size_t stack_size = 0;
  void (*body)(JavaThread&) = nullptr;
  Atomic<clockid_t> cpu_clock;  // zero until the OS thread runs
  Atomic<pid_t> kernel_id;
  std::optional<CrashStack> crash_stack;
};

}  // namespace winnow::vm
