// What the class library asks of the operating system through the VM: clocks, libraries, mutexes and printing.

#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>
#include <ctime>

#include "support/clock.h"
#include "support/machine.h"
#include "threads/mutex.h"
#include "vm/jdk/arguments.h"
#include "vm/jdk/builtins.h"
#include "vm/jni/function_table.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

timespec wall_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now;
}

int64_t wall_clock_ms() {
  const timespec now = wall_clock();
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

template <auto kClock>
int64_t read_clock(JavaThread& /*thread*/) {
  return kClock();
}

// The Vector API then uses its plain Java code.
int32_t max_vector_lanes(JavaThread& /*thread*/, Handle /*element_type*/) { return -1; }

const BuiltinTable clocks{"java/lang/System",
                          {{"nanoTime", "()J", builtin<read_clock<monotonic_time>>},
                           {"currentTimeMillis", "()J", builtin<read_clock<wall_clock_ms>>}}};
const BuiltinTable vectors{"jdk/internal/vm/vector/VectorSupport",
                           {{"getMaxLaneCount", "(Ljava/lang/Class;)I", builtin<max_vector_lanes>}}};

}  // namespace

JVM_EXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*type*/) { return monotonic_time(); }
JVM_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv* /*env*/, jclass /*type*/) { return wall_clock_ms(); }

// Nanoseconds since a given second, or -1 if that is more than 2^32 seconds away.
JVM_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv* /*env*/, jclass /*type*/, jlong offset_seconds) {
  constexpr int64_t kFarthest = int64_t{1} << 32;
  const timespec now = wall_clock();
  if (offset_seconds <= now.tv_sec - kFarthest || offset_seconds >= now.tv_sec + kFarthest) return -1;
  return (now.tv_sec - offset_seconds) * 1'000'000'000 + now.tv_nsec;
}

JVM_EXPORT jint JVM_ActiveProcessorCount() { return static_cast<jint>(available_processors()); }
JVM_EXPORT jboolean JVM_IsUseContainerSupport() { return JNI_TRUE; }
JVM_EXPORT jboolean JVM_SupportsCX8() { return JNI_TRUE; }  // compare-and-swap of a long
JVM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return is_supported_jni_version(version); }

JVM_EXPORT void* JVM_LoadLibrary(const char* path, jboolean should_throw) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && should_throw) {
    const std::string reason = dlerror();
    raise(JniEntry().thread, "java/lang/UnsatisfiedLinkError", "{}: {}", path, reason);
  }
  return library;
}
JVM_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
JVM_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }

JVM_EXPORT char* JVM_NativePath(char* path) { return path; }

JVM_EXPORT void* JVM_RawMonitorCreate() { return new BlockingMutex; }
JVM_EXPORT void JVM_RawMonitorDestroy(void* monitor) { delete static_cast<BlockingMutex*>(monitor); }
JVM_EXPORT jint JVM_RawMonitorEnter(void* monitor) {
  static_cast<BlockingMutex*>(monitor)->lock();
  return 0;
}
JVM_EXPORT void JVM_RawMonitorExit(void* monitor) { static_cast<BlockingMutex*>(monitor)->unlock(); }

// Unlike vsnprintf, it returns -1 if the text does not fit.
JVM_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list values) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, values);
  return static_cast<size_t>(length) < size ? length : -1;
}

JVM_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = jio_vsnprintf(buffer, size, format, values);
  va_end(values);
  return length;
}

JVM_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list values) {
  const auto hook = arguments().print_hook;
  return hook != nullptr ? hook(file, format, values) : std::vfprintf(file, format, values);
}

JVM_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = jio_vfprintf(file, format, values);
  va_end(values);
  return length;
}

}  // namespace winnow::vm
