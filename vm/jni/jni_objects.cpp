// Exceptions, monitors and direct buffers.

#include <algorithm>
#include <cstdio>

#include "support/check.h"
#include "threads/locking.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/strings.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/jni_entry.h"
#include "vm/jni/references.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

BootMethod print_stack_trace{"java/lang/Throwable", "printStackTrace", "()V"};
BootMethod wrap_memory{"java/nio/DirectByteBuffer", "<init>", "(JI)V"};
BootClass direct_buffer{"sun/nio/ch/DirectBuffer"};
BootField buffer_address{"java/nio/Buffer", "address"};
BootField buffer_capacity{"java/nio/Buffer", "capacity"};

jint throw_object(JNIEnv* env, jthrowable exception) {
  JniEntry entry(env);
  entry.thread.exception = entry.object(exception);
  return entry.thread.has_exception() ? JNI_OK : JNI_ERR;
}

jint throw_new(JNIEnv* env, jclass type, const char* message) {
  env->ExceptionClear();
  env->PushLocalFrame(2);
  jmethodID constructor = env->GetMethodID(type, "<init>", message != nullptr ? "(Ljava/lang/String;)V" : "()V");
  jstring text = env->NewStringUTF(message);
  jobject exception = env->ExceptionCheck() ? nullptr : env->NewObject(type, constructor, text);
  const jint status = throw_object(env, static_cast<jthrowable>(exception));
  env->PopLocalFrame(nullptr);
  return status;
}

jthrowable pending_exception(JNIEnv* env) {
  JniEntry entry(env);
  return entry.local<jthrowable>(entry.earlier_exception());
}

jboolean has_exception(JNIEnv* env) { return JniEntry(env).earlier_exception() != nullptr; }
void clear_exception(JNIEnv* env) { JniEntry(env).clear_earlier_exception(); }

void describe_exception(JNIEnv* env) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const Handle exception = thread.handle(entry.earlier_exception());
  entry.clear_earlier_exception();
  if (!exception) return;
  std::fprintf(stderr, "Exception in thread \"%s\" ", thread_name(thread, thread.java_object).c_str());
  print_stack_trace.call_virtual(thread, exception);
  if (thread.take_exception() != nullptr)
    std::fprintf(stderr, "%s\n", class_of(exception.get()).external_name().c_str());
}

[[noreturn]] void fatal_error(JNIEnv* /*env*/, const char* message) {
  std::printf("FATAL ERROR in native method: %s\n", message);
  std::fflush(stdout);
  std::abort();
}

jint enter_monitor(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  const Handle object = entry.handle(reference);
  if (!object) {
    raise_null_pointer(entry.thread);
    return JNI_ERR;
  }
  lock(entry.thread, object.get());
  return JNI_OK;
}

jint exit_monitor(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  Object* object = entry.object(reference);
  if (object == nullptr) {
    raise_null_pointer(entry.thread);
  } else if (!unlock(entry.thread, object)) {
    raise(entry.thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
  }
  return entry.thread.has_exception() ? JNI_ERR : JNI_OK;
}

jobject new_direct_buffer(JNIEnv* env, void* address, jlong capacity) {
  JniEntry entry(env);
  if (capacity < 0 || capacity > INT32_MAX) {
    raise(entry.thread, "java/lang/IllegalArgumentException", "capacity out of range: {}", capacity);
    return nullptr;
  }
  return entry.local(
      wrap_memory.construct(entry.thread, reinterpret_cast<jlong>(address), static_cast<jint>(capacity)));
}

void* direct_buffer_address(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  const Object* buffer = entry.object(reference);
  return buffer != nullptr && direct_buffer.has_instance(buffer) ? buffer_address.in<void*>(buffer) : nullptr;
}

jlong direct_buffer_capacity(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  const Object* buffer = entry.object(reference);
  return buffer != nullptr && direct_buffer.has_instance(buffer) ? buffer_capacity.in<jint>(buffer) : -1;
}

}  // namespace

void add_object_functions(JNINativeInterface_& table) {
  table.Throw = throw_object;
  table.ThrowNew = throw_new;
  table.ExceptionOccurred = pending_exception;
  table.ExceptionCheck = has_exception;
  table.ExceptionClear = clear_exception;
  table.ExceptionDescribe = describe_exception;
  table.FatalError = fatal_error;
  table.MonitorEnter = enter_monitor;
  table.MonitorExit = exit_monitor;
  table.NewDirectByteBuffer = new_direct_buffer;
  table.GetDirectBufferAddress = direct_buffer_address;
  table.GetDirectBufferCapacity = direct_buffer_capacity;
}

}  // namespace winnow::vm
