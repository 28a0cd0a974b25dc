#include "vm/jdk/management/memory_beans.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <set>

#include "support/futex.h"
#include "support/options.h"
#include "vm/jdk/management/interface.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/strings.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/references.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/loading.h"

namespace winnow::vm::management {
namespace {

constexpr std::string_view kFactory = "sun/management/ManagementFactoryHelper";
constexpr std::string_view kExtendedCollector = "com/sun/management/internal/GarbageCollectorExtImpl";
constexpr std::string_view kCreateCollector =
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";

BootClass pool_class{"java/lang/management/MemoryPoolMXBean"};
BootClass manager_class{"java/lang/management/MemoryManagerMXBean"};
BootClass usage_class{"java/lang/management/MemoryUsage"};
BootField pool_name{"sun/management/MemoryPoolImpl", "name"};
BootField manager_name{"sun/management/MemoryManagerImpl", "name"};
BootMethod new_usage{"java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"};
BootMethod create_pool{kFactory, "createMemoryPool", "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;"};
BootMethod create_manager{kFactory, "createMemoryManager",
                          "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;"};
BootMethod create_collector{kFactory, "createGarbageCollector", kCreateCollector};
BootMethod create_extended_collector{kExtendedCollector, "createGarbageCollector", kCreateCollector};
BootMethod info_builder{kExtendedCollector, "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;"};
BootMethod send_notification{kExtendedCollector, "createGCNotification",
                             "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"};
BootMethod new_collection_info{"com/sun/management/GcInfo", "<init>",
                               "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
                               "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V"};
BootMethod box_integer{"java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;"};

constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kNoThresholds = -1;
constexpr size_t kNoLimit = SIZE_MAX;  // Java reads it as -1

// A pool outside the heap. Its peak is the highest that a bean has seen.
struct NativePool {
  std::string_view name;
  std::string_view manager;
  gc::Usage (*sample)();
  Atomic<size_t> peak{};

  gc::Usage usage() {
    const gc::Usage now = sample();
    if (now.used > peak.load(kRelaxed)) peak.store(now.used, kRelaxed);
    return now;
  }
};

gc::Usage usage_of(size_t used, size_t max) { return {.used = used, .committed = used, .max = std::max(max, used)}; }

NativePool native_pools[] = {
    {"Metaspace", "Metaspace Manager",
     [] { return usage_of(loading_totals().metadata_bytes, loading_totals().max_metadata_bytes); }},
    {"CodeCache", "CodeCacheManager", [] { return usage_of(counter_value("compiler.code_bytes"), kNoLimit); }},
};

Mutex mutex;
std::map<std::string, jobject> beans;  // by "pool NAME" or "manager NAME"
std::set<std::string> notifying_collectors;
std::deque<gc::CycleReport> unsent_notifications;
Atomic<uint32_t> notification_count;

NativePool* find_native(std::string_view name, std::string_view NativePool::* key) {
  auto* found = std::ranges::find(native_pools, name, key);
  return found != std::end(native_pools) ? found : nullptr;
}

std::string name_of(JavaThread& thread, BootField& field, Object* bean) {
  return string_text(thread, field.load(thread, bean));
}

size_t heap_pool_index(const std::vector<gc::PoolReport>& pools, std::string_view name) {
  return std::ranges::find(pools, name, &gc::PoolReport::name) - pools.begin();
}

// Makes each bean once. If two threads race, the first to finish wins.
Object* bean_named(JavaThread& thread, const std::string& kind, std::string_view name,
                   FunctionRef<Value(Handle)> make) {
  const std::string key = kind + " " + std::string(name);
  if (const Locked locked(mutex); beans.contains(key)) return object_of(thread, beans[key]);
  const Handle text = thread.handle(new_string(thread, name));
  RETURN_IF_EXCEPTION(thread, nullptr);
  Object* made = make(text).object();
  RETURN_IF_EXCEPTION(thread, nullptr);
  const Locked locked(mutex);
  if (!beans.contains(key)) beans[key] = new_global_reference(thread, made);
  return object_of(thread, beans[key]);
}

Object* pool_bean(JavaThread& thread, std::string_view name) {
  const bool is_heap = find_native(name, &NativePool::name) == nullptr;
  return bean_named(thread, "pool", name,
                    [&](Handle text) { return create_pool.call(thread, text, is_heap, kNoThresholds, kNoThresholds); });
}

Object* manager_bean(JavaThread& thread, std::string_view name) {
  return bean_named(thread, "manager", name, [&](Handle text) {
    if (find_native(name, &NativePool::manager) != nullptr) return create_manager.call(thread, text);
    const bool has_extensions = try_load_boot_class(thread, kExtendedCollector) != nullptr;
    RETURN_IF_EXCEPTION(thread, Value{});
    return (has_extensions ? create_extended_collector : create_collector).call(thread, text, nullptr);
  });
}

// The heap's own names, and then those of the native pools; or, for one bean, those that go with it.
template <class Report>
std::vector<std::string> related_names(const std::vector<Report>& heap_reports, std::string_view NativePool::* key,
                                       const std::string& bean, std::string_view NativePool::* bean_key) {
  if (const NativePool* pool = find_native(bean, bean_key)) return {std::string(pool->*key)};
  std::vector<std::string> names;
  names.reserve(heap_reports.size() + std::size(native_pools));
  for (const Report& report : heap_reports) names.push_back(report.name);
  for (const NativePool& pool : native_pools) {
    if (bean.empty()) names.emplace_back(pool.*key);
  }
  return names;
}

jobject pools_of(JNIEnv* env, jobject manager) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const std::string bean = manager != nullptr ? name_of(thread, manager_name, entry.object(manager)) : "";
  const auto names = related_names(gc::pool_reports(), &NativePool::name, bean, &NativePool::manager);
  return entry.local(
      new_array_of(thread, pool_class, names.size(), [&](size_t i) { return pool_bean(thread, names[i]); }));
}

jobject managers_of(JNIEnv* env, jobject pool) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const std::string bean = pool != nullptr ? name_of(thread, pool_name, entry.object(pool)) : "";
  const auto names = related_names(gc::cycle_reports(), &NativePool::manager, bean, &NativePool::name);
  return entry.local(
      new_array_of(thread, manager_class, names.size(), [&](size_t i) { return manager_bean(thread, names[i]); }));
}

Object* to_java(JavaThread& thread, const gc::Usage& usage) {
  return new_usage.construct(thread, usage.initial, usage.used, usage.committed, usage.max);
}

template <gc::Usage gc::PoolReport::* kFigure>
jobject pool_usage(JNIEnv* env, jobject pool) {
  JniEntry entry(env);
  const std::string name = name_of(entry.thread, pool_name, entry.object(pool));
  if (NativePool* native = find_native(name, &NativePool::name)) {
    if (kFigure == &gc::PoolReport::after_collection) return nullptr;
    const gc::Usage now = native->usage();
    const bool is_peak = kFigure == &gc::PoolReport::peak;
    return entry.local(to_java(entry.thread, is_peak ? usage_of(native->peak.load(kRelaxed), now.max) : now));
  }
  const std::vector<gc::PoolReport> pools = gc::pool_reports();
  return entry.local(to_java(entry.thread, pools[heap_pool_index(pools, name)].*kFigure));
}

jobject memory_usage(JNIEnv* env, jboolean of_heap) {
  JniEntry entry(env);
  if (of_heap) return entry.local(to_java(entry.thread, gc::heap_usage()));
  size_t used = 0;
  for (NativePool& pool : native_pools) used += pool.usage().used;
  return entry.local(to_java(entry.thread, usage_of(used, kNoLimit)));
}

int32_t worker_count() { return static_cast<int32_t>(std::get<int64_t>(find_option("ParallelGCThreads")->value())); }

// One MemoryUsage for each pool. The native pools show their present figures.
Object* all_usages(JavaThread& thread, std::vector<gc::Usage> usages) {
  RETURN_IF_EXCEPTION(thread, nullptr);
  for (NativePool& pool : native_pools) usages.push_back(pool.usage());
  return new_array_of(thread, usage_class, usages.size(), [&](size_t i) { return to_java(thread, usages[i]); });
}

struct CollectionAttribute {
  const char* name;
  char type;
  const char* description;
};

jint collection_attributes(JNIEnv* /*env*/, jobject /*collector*/, CollectionAttribute* attributes, jint /*count*/) {
  attributes[0] = {"GcThreadCount", 'I', "Number of GC threads"};
  return kCollectionAttributeCount;
}

// The caller provides the arrays.
struct LastCollection {
  jlong number;  // zero if there has been none
  jlong start_ms, end_ms;
  jobjectArray before, after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

void last_collection(JNIEnv* env, jobject collector, LastCollection* last) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const gc::CycleReport cycle = cycle_of(thread, entry.object(collector));
  last->number = static_cast<jlong>(cycle.count);
  if (cycle.count == 0) return;
  last->start_ms = cycle.last.start / kMillisecond;
  last->end_ms = cycle.last.end / kMillisecond;
  last->attributes[0].i = worker_count();
  last->attribute_count = kCollectionAttributeCount;
  const Handle before = thread.handle(all_usages(thread, cycle.last.before));
  const Handle after = thread.handle(all_usages(thread, cycle.last.after));
  RETURN_IF_EXCEPTION(thread);
  copy_array(thread, before, 0, entry.handle(last->before), 0, before->length());
  copy_array(thread, after, 0, entry.handle(last->after), 0, after->length());
}

void notify_listeners(JavaThread& thread, const gc::CycleReport& cycle) {
  // Each step is skipped once one has failed.
  const auto step = [&](auto make) { return thread.handle(thread.has_exception() ? nullptr : make()); };
  const Handle bean = step([&] { return manager_bean(thread, cycle.name); });
  const Handle builder = step([&] { return info_builder.call(thread, bean).object(); });
  const Handle before = step([&] { return all_usages(thread, cycle.last.before); });
  const Handle after = step([&] { return all_usages(thread, cycle.last.after); });
  const Handle attributes = step([&] {
    return new_array_of(thread, object_class, kCollectionAttributeCount,
                        [&](size_t) { return box_integer.call(thread, worker_count()).object(); });
  });
  const Handle info = step([&] {
    return new_collection_info.construct(thread, builder, cycle.count, cycle.last.start / kMillisecond,
                                         cycle.last.end / kMillisecond, before, after, attributes);
  });
  const Handle name = step([&] { return new_string(thread, cycle.name); });
  const Handle action = step([&] { return new_string(thread, "end of " + cycle.name); });
  const Handle cause = step([&] { return new_string(thread, cycle.last.cause); });
  const auto now = duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  if (!thread.has_exception()) send_notification.call(thread, bean, now.count(), name, action, cause, info);
}

void send_notifications(JavaThread& thread) {
  for (;;) {
    const uint32_t seen = notification_count.load(kAcquire);
    std::deque<gc::CycleReport> batch;
    {
      const Locked locked(mutex);
      batch.swap(unsent_notifications);
    }
    for (const gc::CycleReport& cycle : batch) {
      const HandleScope scope(thread);
      notify_listeners(thread, cycle);
      thread.take_exception();  // a listener's, or a full heap
    }
    while_safe([&] { futex_wait(notification_count, seen); });
  }
}

void queue_notification(const gc::CycleReport& cycle) {
  const Locked locked(mutex);
  if (!notifying_collectors.contains(cycle.name)) return;
  unsent_notifications.push_back(cycle);
  notification_count.fetch_add(1, kRelease);
  futex_wake_one(notification_count);
}

void enable_notifications(JNIEnv* env, jobject collector, jboolean enable) {
  JniEntry entry(env);
  const std::string name = name_of(entry.thread, manager_name, entry.object(collector));
  if (const Locked locked(mutex); enable) {
    notifying_collectors.insert(name);
  } else {
    notifying_collectors.erase(name);
  }
  static Atomic<bool> is_started;
  if (is_started.exchange(true, kRelaxed)) return;
  gc::set_cycle_listener(queue_notification);
  start_system_thread(entry.thread, "Notification Thread", send_notifications);
}

}  // namespace

gc::CycleReport cycle_of(JavaThread& thread, Object* collector_bean) {
  const std::vector<gc::CycleReport> cycles = gc::cycle_reports();
  return *std::ranges::find(cycles, name_of(thread, manager_name, collector_bean), &gc::CycleReport::name);
}

void reset_peak(JavaThread& thread, Object* pool_bean) {
  const std::string name = name_of(thread, pool_name, pool_bean);
  if (NativePool* native = find_native(name, &NativePool::name))
    return native->peak.store(native->sample().used, kRelaxed);
  gc::reset_pool_peak(heap_pool_index(gc::pool_reports(), name));
}

void add_memory_functions(Interface& table) {
  table.set(Function::kPools, pools_of);
  table.set(Function::kManagers, managers_of);
  table.set(Function::kPoolUsage, pool_usage<&gc::PoolReport::now>);
  table.set(Function::kPoolPeakUsage, pool_usage<&gc::PoolReport::peak>);
  table.set(Function::kPoolCollectionUsage, pool_usage<&gc::PoolReport::after_collection>);
  table.set(Function::kMemoryUsage, memory_usage);
  table.set(Function::kCollectionAttributes, collection_attributes);
  table.set(Function::kLastCollection, last_collection);
  table.set(Function::kEnableCollectionNotifications, enable_notifications);
}

}  // namespace winnow::vm::management
