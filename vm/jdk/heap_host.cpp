#include "vm/jdk/heap_host.h"

#include <fmt/core.h>

#include <unordered_set>

#include "gc/api/heap.h"
#include "gc/api/pending.h"
#include "vm/jdk/boot_names.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/stack_walk.h"

namespace winnow::vm {
namespace {

BootClass soft_reference{"java/lang/ref/SoftReference"};
BootField referent{"java/lang/ref/Reference", "referent"};
BootField next_reference{"java/lang/ref/Reference", "next"};
BootField discovered{"java/lang/ref/Reference", "discovered"};
BootField soft_timestamp{"java/lang/ref/SoftReference", "timestamp"};
BootField soft_clock{"java/lang/ref/SoftReference", "clock"};

Atomic<Nanoseconds> last_pause_time;

const Field* field_at(const Class& type, uint32_t offset, bool is_static) {
  for (const Field& field : type.fields) {
    if (field.offset == offset && field.is_static() == is_static) return &field;
  }
  return type.super != nullptr && !is_static ? field_at(*type.super, offset, false) : nullptr;
}

class JavaHost final : public gc::Host {
 public:
  void find_reference_fields() {
    layout_ = {.referent = referent.offset(), .next = next_reference.offset(), .timestamp = soft_timestamp.offset()};
    soft_clock_field_ = &soft_clock.field();
  }

  void scan_thread(Thread& thread, gc::ThreadRootVisitor& visitor) override {
    scan_thread_roots(static_cast<JavaThread&>(thread), visitor);
  }

  gc::ReferenceLayout reference_layout() const override { return layout_; }
  int64_t soft_clock_ms() const override { return soft_clock_ms_.load(kRelaxed); }

  void after_collection(const StoppedWorld& world) override {
    unload_dead_loaders();
    known_shapes_.clear();
    last_pause_time.store(uptime(), kRelaxed);
    advance_soft_clock(world);
  }

  bool is_shape(const Shape* shape) const override {
    const Locked locked(shapes_mutex_);
    if (!known_shapes_.contains(shape)) for_each_class([&](const Class& type) { known_shapes_.insert(&type); });
    return known_shapes_.contains(shape);
  }

  std::string shape_name(const Shape& shape) const override { return static_cast<const Class&>(shape).external_name(); }

  std::string field_name(const Object& holder, uint32_t offset) const override {
    const Class& type = class_of(&holder);
    if (type.is_array()) return fmt::format("[{}]", (offset - reference_offset(0)) / sizeof(Slot));
    const Field* field = field_at(type, offset, false);
    if (field == nullptr && type.kind == ShapeKind::kExtended) field = field_at(class_of_mirror(&holder), offset, true);
    return field != nullptr ? std::string(field->name) : fmt::format("offset {}", offset);
  }

 private:
  void advance_soft_clock(const StoppedWorld& world) {
    // A barrier needs a mutator. A collector's own thread borrows one of those that are stopped.
    Thread* mutator = Thread::current();
    if (mutator == nullptr) world.for_each_thread([&](Thread& thread) { mutator = &thread; });
    if (mutator == nullptr || soft_clock_field_ == nullptr) return;
    const int64_t now = uptime() / 1'000'000;
    soft_clock_ms_.store(now, kRelaxed);
    mirror_of(static_cast<JavaThread&>(*mutator), *soft_clock_field_->holder)
        ->field<int64_t>(soft_clock_field_->offset) = now;
  }

  gc::ReferenceLayout layout_;
  const Field* soft_clock_field_ = nullptr;
  Atomic<int64_t> soft_clock_ms_;

  mutable Mutex shapes_mutex_;
  mutable std::unordered_set<const Shape*> known_shapes_;  // filled only for the heap verifier
};

JavaHost host;

}  // namespace

gc::Host& heap_host() { return host; }

void load_reference_classes(JavaThread& thread) {
  if (soft_reference.load(thread) != nullptr) host.find_reference_fields();
}

JVM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  const JniEntry entry(env);
  return gc::has_pending_references();
}

JVM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) {
  gc::await_pending_references([env] { return JVM_HasReferencePendingList(env) != 0; });
}

JVM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const Handle list = thread.handle(nullptr);
  while (Object* reference = gc::take_pending_reference(thread)) {
    discovered.store(thread, reference, list.get());
    list.set(reference);
    thread.poll();
  }
  return entry.local(list.get());
}

JVM_EXPORT void JVM_GC() { gc::collect(JniEntry().thread, gc::Request::kExplicit); }

// Milliseconds since the last collection. RMI asks, to decide when to request one.
JVM_EXPORT jlong JVM_MaxObjectInspectionAge() { return (uptime() - last_pause_time.load(kRelaxed)) / 1'000'000; }

JVM_EXPORT jlong JVM_TotalMemory() {
  const JniEntry entry;
  return static_cast<jlong>(gc::heap_usage().committed);
}

JVM_EXPORT jlong JVM_FreeMemory() {
  const JniEntry entry;
  const gc::Usage usage = gc::heap_usage();
  return static_cast<jlong>(usage.committed - usage.used);
}

JVM_EXPORT jlong JVM_MaxMemory() {
  const JniEntry entry;
  return static_cast<jlong>(gc::heap_usage().max);
}

}  // namespace winnow::vm
