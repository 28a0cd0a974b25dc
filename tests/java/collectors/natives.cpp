// The native methods of Natives.java.

#include <jni.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <thread>

// The launcher brings jemalloc.
extern "C" [[gnu::visibility("default")]] int mallctl(const char* name, void* old_value, size_t* old_size,
                                                      void* new_value, size_t new_size);

// JNI fixes these functions' names.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
#define NATIVE(Result, name, ...)                                               \
  extern "C" JNIEXPORT Result Java_Natives_##name([[maybe_unused]] JNIEnv* env, \
                                                  [[maybe_unused]] jclass self __VA_OPT__(, ) __VA_ARGS__)

// It first hands back this thread's cache and the free pages of all arenas, which would blur the resident set.
NATIVE(jlong, allocatedBytes) {
  uint64_t epoch = 1;  // writing it refreshes the statistics
  size_t bytes = 0;
  size_t size = sizeof(bytes);
  if (mallctl("thread.tcache.flush", nullptr, nullptr, nullptr, 0) != 0 ||
      mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0) != 0 ||
      mallctl("epoch", nullptr, nullptr, &epoch, sizeof(epoch)) != 0 ||
      mallctl("stats.allocated", &bytes, &size, nullptr, 0) != 0) {
    env->FatalError("jemalloc gives no statistics");
  }
  return static_cast<jlong>(bytes);
}

NATIVE(jlong, leak, jint bytes) { return reinterpret_cast<jlong>(std::memset(std::malloc(bytes), 1, bytes)); }

NATIVE(void, setField, jobject holder, jobject field, jobject value) {
  env->SetObjectField(holder, env->FromReflectedField(field), value);
}

NATIVE(void, setElement, jobjectArray array, jint index, jobject value) {
  env->SetObjectArrayElement(array, index, value);
}

NATIVE(jlong, newGlobal, jobject object, jboolean weak) {
  return reinterpret_cast<jlong>(weak ? env->NewWeakGlobalRef(object) : env->NewGlobalRef(object));
}

NATIVE(jobject, takeGlobal, jlong handle, jboolean weak) {
  auto* global = reinterpret_cast<jobject>(handle);
  jobject object = env->NewLocalRef(global);
  weak ? env->DeleteWeakGlobalRef(global) : env->DeleteGlobalRef(global);
  return object;
}

// Stays in a critical section until another thread sets flags[1], and then adds one to each element
// through the pointer that it got at the start. flags[0] tells that thread that the section has begun.
NATIVE(void, incrementWhilePinned, jintArray array, jobject flags) {
  auto* flag = static_cast<jbyte*>(env->GetDirectBufferAddress(flags));
  const jsize length = env->GetArrayLength(array);
  auto* elements = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  std::atomic_ref(flag[0]).store(1);
  while (std::atomic_ref(flag[1]).load() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (jsize index = 0; index < length; ++index) ++elements[index];
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
