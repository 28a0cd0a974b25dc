// The invocation API: creating the VM, attaching threads to it and destroying it.

#include <fmt/core.h>

#include "vm/jdk/arguments.h"
#include "vm/jdk/boot.h"
#include "vm/jdk/shutdown.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/jni_entry.h"
#include "vm/jni/references.h"

namespace winnow::vm {
namespace {

enum class State : uint8_t { kAbsent, kCreated, kDestroyed };
Atomic<State> state;

// What version 1.1 of JNI_GetDefaultJavaVMInitArgs fills in. The launcher asks for it to size the main thread.
struct FirstVersionArguments {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

ThreadPeer* current_peer() { return Thread::current() != nullptr ? JavaThread::current().peer : nullptr; }

jint attach(void** env, const JavaVMAttachArgs* given, bool is_daemon) {
  if (state.load(kAcquire) != State::kCreated) return JNI_ERR;
  if (current_peer() == nullptr) {
    const bool has_arguments = given != nullptr && is_supported_jni_version(given->version);
    ThreadPeer& peer = attach_os_thread();
    JavaThread& thread = peer.thread;
    {
      const HandleScope scope(thread);
      const Handle group = thread.handle(has_arguments ? object_of(thread, given->group) : nullptr);
      create_thread_object(peer, has_arguments ? given->name : nullptr, group, is_daemon);
    }
    if (thread.take_exception() != nullptr) {
      end_thread(peer);
      return JNI_ERR;
    }
    thread.become_safe();
  }
  *env = static_cast<JNIEnv*>(current_peer());
  return JNI_OK;
}

jint attach_thread(JavaVM* /*vm*/, void** env, void* given) {
  return attach(env, static_cast<JavaVMAttachArgs*>(given), false);
}

jint attach_daemon(JavaVM* /*vm*/, void** env, void* given) {
  return attach(env, static_cast<JavaVMAttachArgs*>(given), true);
}

jint detach_thread(JavaVM* /*vm*/) {
  ThreadPeer* peer = current_peer();
  if (peer == nullptr || state.load(kAcquire) != State::kCreated) return JNI_OK;
  if (peer->thread.activation != nullptr) return JNI_ERR;
  peer->thread.become_running();
  end_thread(*peer);
  return JNI_OK;
}

jint get_env(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (current_peer() == nullptr) return JNI_EDETACHED;
  if (!is_supported_jni_version(version)) return JNI_EVERSION;  // JVMTI's versions, for one
  *env = static_cast<JNIEnv*>(current_peer());
  return JNI_OK;
}

jint destroy_vm(JavaVM* /*vm*/) {
  if (state.load(kAcquire) != State::kCreated) return JNI_ERR;
  ThreadPeer* peer = current_peer();
  if (peer == nullptr) {
    peer = &attach_os_thread();
    create_thread_object(*peer, "DestroyJavaVM", {}, false);
  } else if (peer->thread.activation == nullptr) {
    peer->thread.become_running();
  } else {
    return JNI_ERR;
  }
  shut_down(*peer);
  state.store(State::kDestroyed, kRelease);
  return JNI_OK;
}

const JNIInvokeInterface_ invoke_interface{nullptr,       nullptr,       nullptr, destroy_vm,
                                           attach_thread, detach_thread, get_env, attach_daemon};
JavaVM the_vm{&invoke_interface};

}  // namespace

JavaVM* java_vm() { return &the_vm; }

JVM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* given) {
  auto* first_version = static_cast<FirstVersionArguments*>(given);
  if (first_version->version != JNI_VERSION_1_1)
    return is_supported_jni_version(first_version->version) ? JNI_OK : JNI_ERR;
  first_version->version = JNI_VERSION_1_2;
  first_version->java_stack_size = static_cast<jint>(default_stack_size() + JavaThread::kStackReserve);
  return JNI_ERR;
}

JVM_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* given) {
  const auto& options = *static_cast<JavaVMInitArgs*>(given);
  if (options.version == JNI_VERSION_1_1 || !is_supported_jni_version(options.version)) return JNI_EVERSION;
  State found = State::kAbsent;
  if (!state.compare_exchange(found, State::kCreated, kAcqRel)) return found == State::kCreated ? JNI_EEXIST : JNI_ERR;
  if (const std::string error = parse_arguments(options); !error.empty()) {
    fmt::print(stderr, "{}\n", error);
    state.store(State::kAbsent, kRelease);
    return JNI_EINVAL;
  }
  ThreadPeer& main = boot();
  main.thread.become_safe();
  *vm = &the_vm;
  *env = static_cast<JNIEnv*>(&main);
  return JNI_OK;
}

JVM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool exists = state.load(kAcquire) == State::kCreated;
  if (exists && capacity > 0) *vms = &the_vm;
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}

}  // namespace winnow::vm
