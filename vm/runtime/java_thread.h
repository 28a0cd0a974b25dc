#pragma once

#include <cstddef>
#include <cstdint>

#include "threads/thread.h"
#include "vm/runtime/handle.h"
#include "vm/runtime/value.h"

namespace winnow::vm {

struct Activation;
struct ThreadPeer;

// A thread that can run Java code. Every attached Thread in the VM is one.
class JavaThread : public Thread {
 public:
  // Native stack beyond -Xss: room for native code, class loading, collections and throwing the overflow.
  static constexpr size_t kStackReserve = 384 * kKiB;
  static constexpr unsigned kMaxArguments = 256;

  static JavaThread& current() { return static_cast<JavaThread&>(*Thread::current()); }

  ~JavaThread();
  // The one part of `start` that can fail, for a parent to do beforehand.
  bool map_register_stack(size_t stack_size);

  // Called by the OS thread itself. `start` attaches it to the thread list and the heap, and leaves it running;
  // Java frames may then use `stack_size` bytes, or what the OS thread has beyond kStackReserve if that is less.
  void start(size_t stack_size);
  void finish();

  // Lasts until the innermost HandleScope ends. Each call from Java into the runtime has a scope of its own.
  Handle handle(Object* object) { return handles.push(object); }
  bool has_exception() const { return exception != nullptr; }
  Object* take_exception() {
    Object* taken = exception;
    exception = nullptr;
    return taken;
  }

  // Roots.
  Object* exception = nullptr;    // pending
  Object* java_object = nullptr;  // its java.lang.Thread; null for a thread of the VM's own
  HandleArea handles;

  // The innermost run of Java frames (activation.h).
  Activation* activation = nullptr;
  // Interpreter frames, growing upwards.
  Value* register_stack = nullptr;
  size_t register_stack_bytes = 0;
  uintptr_t native_stack_base = 0;
  size_t stack_budget = 0;
  // Arguments on their way into a function or a method. No safepoint falls while they are here.
  Value runtime_arguments[6];  // from compiled code to C++
  Value outgoing[kMaxArguments];

  // What JNI and the class library keep for this thread.
  ThreadPeer* peer = nullptr;
};

class HandleScope {
 public:
  explicit HandleScope(JavaThread& thread) : area_(thread.handles), mark_(area_.mark()) {}
  ~HandleScope() { area_.release(mark_); }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

 private:
  HandleArea& area_;
  HandleArea::Mark mark_;
};

}  // namespace winnow::vm

// A Java exception is a pending value: the function that raised it returns null, false or zero.
#define RETURN_IF_EXCEPTION(thread, ...)       \
  do {                                         \
    if ((thread).has_exception()) [[unlikely]] \
      return __VA_ARGS__;                      \
  } while (false)
