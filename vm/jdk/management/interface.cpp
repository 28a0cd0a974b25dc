// The table itself, and the single numbers and switches of all the beans.

#include "vm/jdk/management/interface.h"

#include <unistd.h>

#include <chrono>

#include "support/counter.h"
#include "support/log.h"
#include "support/options.h"
#include "vm/jdk/boot.h"
#include "vm/jdk/management/memory_beans.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"

namespace winnow::vm::management {
namespace {

constexpr jint kVersion = 0x20030000;
constexpr int64_t kMillisecond = 1'000'000;

enum class Number : int32_t {
  kLoadedClasses = 1,
  kUnloadedClasses = 2,
  kStartedThreads = 3,
  kLiveThreads = 4,
  kPeakThreads = 5,
  kDaemonThreads = 6,
  kStartTime = 7,
  kCompileTime = 8,
  kCollectionTime = 9,
  kCollectionCount = 10,
  kUptime = 11,
  kOptionCount = 104,
  kProcessId = 201,
  kCollectionAttributeCount = 401,
};

enum class Switch : int32_t { kVerboseGc = 21, kVerboseClass = 22, kCpuTime = 24, kAllocatedBytes = 25 };

// The beans only ask for these two; the figures are kept either way.
Atomic<bool> reports_cpu_time{true};
Atomic<bool> reports_allocated_bytes{true};

jint optional_support(JNIEnv* /*env*/, uint32_t* bits) {
  enum : uint8_t { kCompileTime = 1, kOwnCpuTime = 3, kOthersCpuTime, kMonitors, kSynchronizers, kAllocatedBytes };
  *bits = 1 << kCompileTime | 1 << kOwnCpuTime | 1 << kOthersCpuTime | 1 << kMonitors | 1 << kSynchronizers |
          1 << kAllocatedBytes;
  return 0;
}

// When the VM became ready, in milliseconds since the epoch.
int64_t start_time() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return (now.count() - uptime() + boot_duration()) / kMillisecond;
}

// -1 stands for a figure that the VM does not keep.
jlong number(JNIEnv* env, jobject bean, Number which) {
  JniEntry entry(env);
  switch (which) {
    case Number::kLoadedClasses: return loading_totals().loaded_classes;
    case Number::kUnloadedClasses: return loading_totals().unloaded_classes;
    case Number::kStartedThreads: return thread_counts().started;
    case Number::kLiveThreads: return thread_counts().live;
    case Number::kPeakThreads: return thread_counts().peak;
    case Number::kDaemonThreads: return thread_counts().daemons;
    case Number::kStartTime: return start_time();
    case Number::kCompileTime: return counter_value("compiler.cpu_time_ns") / kMillisecond;
    case Number::kCollectionTime: return cycle_of(entry.thread, entry.object(bean)).time / kMillisecond;
    case Number::kCollectionCount: return static_cast<jlong>(cycle_of(entry.thread, entry.object(bean)).count);
    case Number::kUptime: return uptime() / kMillisecond;
    case Number::kOptionCount: return static_cast<jlong>(all_options().size());
    case Number::kProcessId: return getpid();
    case Number::kCollectionAttributeCount: return kCollectionAttributeCount;
  }
  return -1;
}

jboolean is_on(JNIEnv* /*env*/, Switch which) {
  switch (which) {
    case Switch::kVerboseGc: return is_log_enabled("gc");
    case Switch::kVerboseClass: return is_log_enabled("class,load");
    case Switch::kCpuTime: return reports_cpu_time.load(kRelaxed);
    case Switch::kAllocatedBytes: return reports_allocated_bytes.load(kRelaxed);
  }
  return JNI_FALSE;
}

// Returns the state before.
jboolean turn(JNIEnv* env, Switch which, jboolean on) {
  static Mutex mutex;
  const Locked locked(mutex);
  const jboolean was_on = is_on(env, which);
  switch (which) {
    case Switch::kVerboseGc: configure_log(on ? "gc" : "gc=off"); break;
    case Switch::kVerboseClass: configure_log(on ? "class+load" : "class+load=off"); break;
    case Switch::kCpuTime: reports_cpu_time.store(on, kRelaxed); break;
    case Switch::kAllocatedBytes: reports_allocated_bytes.store(on, kRelaxed); break;
  }
  return was_on;
}

jboolean reset_statistic(JNIEnv* env, jvalue subject, int32_t which) {
  constexpr int32_t kPeakThreadCount = 801;
  constexpr int32_t kPoolPeak = 805;
  JniEntry entry(env);
  if (which == kPeakThreadCount) reset_peak_thread_count();
  if (which == kPoolPeak) reset_peak(entry.thread, entry.object(subject.l));
  return which == kPeakThreadCount || which == kPoolPeak;
}

void refuse(JNIEnv* env, std::string_view feature) {
  raise(JniEntry(env).thread, "java/lang/UnsupportedOperationException", "Winnow does not support {}", feature);
}

Interface make_interface() {
  Interface table{};
  // The beans check optional_support before most of these.
  table.slots.fill(reinterpret_cast<void*>(+[](JNIEnv* env) -> jlong {
    refuse(env, "usage thresholds, diagnostic commands, setting options or HotSpot's internal beans");
    return 0;
  }));
  table.set(Function::kDumpHeap, +[](JNIEnv* env) { refuse(env, "heap dumps"); });
  table.set(Function::kVersion, +[](JNIEnv*) { return kVersion; });
  table.set(Function::kOptionalSupport, optional_support);
  table.set(Function::kNumber, number);
  table.set(Function::kSwitch, is_on);
  table.set(Function::kSetSwitch, turn);
  table.set(Function::kResetStatistic, reset_statistic);
  add_memory_functions(table);
  add_thread_functions(table);
  add_option_functions(table);
  return table;
}

}  // namespace

int64_t counter_value(std::string_view name) {
  for (const Counter* counter : all_counters()) {
    if (counter->name() == name) return counter->value();
  }
  return 0;
}

JVM_EXPORT void* JVM_GetManagement(jint version) {
  static Interface table = make_interface();
  return version == kVersion ? &table : nullptr;
}

}  // namespace winnow::vm::management
