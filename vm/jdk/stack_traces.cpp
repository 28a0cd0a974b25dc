// Throwable.backtrace is a long[] of packed frames. If any of their classes could be unloaded, it is instead an
// Object[] that holds the long[] and then the mirrors of those classes.
#include "vm/jdk/stack_traces.h"

#include <algorithm>

#include "vm/jdk/builtins.h"
#include "vm/jdk/class_attributes.h"
#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/module.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

constexpr size_t kMaxDepth = 1024;
constexpr size_t kReservedDepth = 32;

BootField throwable_backtrace{"java/lang/Throwable", "backtrace"};
BootField throwable_depth{"java/lang/Throwable", "depth"};
BootField loader_name{"java/lang/ClassLoader", "name"};

constexpr std::string_view kElement = "java/lang/StackTraceElement";
BootClass element_class{kElement};
BootField element_mirror{kElement, "declaringClassObject"};
BootField element_loader_name{kElement, "classLoaderName"};
BootField element_module_name{kElement, "moduleName"};
BootField element_module_version{kElement, "moduleVersion"};
BootField element_class_name{kElement, "declaringClass"};
BootField element_method_name{kElement, "methodName"};
BootField element_file_name{kElement, "fileName"};
BootField element_line_number{kElement, "lineNumber"};

struct PackedFrame {
  StackFrame unpack() const { return {from_low_address<Method>(method), bci}; }
  const Class& holder() const { return *unpack().method->holder; }

  uint32_t method;
  uint16_t bci;
  bool follows_hidden_frame;
};
static_assert(sizeof(PackedFrame) == sizeof(int64_t));

// Leaves out hidden frames, and those that are making the throwable.
std::span<PackedFrame> capture(JavaThread& thread, const Class& throwable, std::span<PackedFrame> buffer) {
  enum class Phase : uint8_t { kFilling, kConstructing, kRecording } phase = Phase::kFilling;
  size_t count = 0;
  bool saw_hidden = false;
  walk_stack(thread, [&](const StackFrame& frame) {
    const Method& method = *frame.method;
    if (phase != Phase::kRecording && is_subtype(throwable, *method.holder)) {
      if (phase == Phase::kFilling && method.name == "fillInStackTrace") return true;
      phase = Phase::kConstructing;
      if (method.is_constructor()) return true;
    }
    phase = Phase::kRecording;
    saw_hidden |= method.is_hidden;
    if (!method.is_hidden) buffer[count++] = {low_address(&method), static_cast<uint16_t>(frame.bci), saw_hidden};
    return count < buffer.size();
  });
  return buffer.first(count);
}

template <class Visit>
void for_each_unloadable_class(std::span<const PackedFrame> frames, Visit visit) {
  const void* last_owner = nullptr;
  for (const PackedFrame& frame : frames) {
    const void* owner = frame.holder().owner;
    if (owner == nullptr || owner == last_owner) continue;
    last_owner = owner;
    visit(frame.holder());
  }
}

// Null if the heap is full.
Object* try_new_backtrace(JavaThread& thread, size_t depth, size_t mirror_count) {
  Object* frames = try_new_array(thread, primitive_array_class(BasicType::kLong), static_cast<int32_t>(depth));
  if (frames == nullptr || mirror_count == 0) return frames;
  const Handle kept = thread.handle(frames);
  const Class& array_class = *array_class_of(thread, *object_class.peek());
  Object* backtrace = try_new_array(thread, array_class, static_cast<int32_t>(mirror_count + 1));
  if (backtrace != nullptr) store_element(thread, backtrace, 0, kept.get());
  return backtrace;
}

// Good until the next safepoint.
std::span<PackedFrame> frames_of(JavaThread& thread, Object* throwable) {
  Object* backtrace = throwable_backtrace.load(thread, throwable);
  if (backtrace == nullptr) return {};
  if (backtrace->shape().kind == ShapeKind::kReferenceArray) backtrace = load_element(thread, backtrace, 0);
  const int32_t depth = std::min(throwable_depth.in<int32_t>(throwable), backtrace->length());
  return {elements_of<PackedFrame>(backtrace), static_cast<size_t>(depth)};
}

void record(JavaThread& thread, Object* throwable, Object* backtrace, std::span<const PackedFrame> frames) {
  throwable_backtrace.store(thread, throwable, backtrace);
  throwable_depth.in<int32_t>(throwable) = static_cast<int32_t>(frames.size());
  std::ranges::copy(frames, frames_of(thread, throwable).begin());
  int32_t index = 0;
  for_each_unloadable_class(
      frames, [&](const Class& type) { store_element(thread, backtrace, ++index, mirror_of(thread, type)); });
}

Object* fill_in_stack_trace(JavaThread& thread, Handle self, int32_t /*unused*/) {
  fill_in_backtrace(thread, self);
  return self.get();
}

void describe_backtrace(JavaThread& thread, Handle elements, Handle throwable) {
  if (!elements || !throwable) return raise_null_pointer(thread);
  for (int32_t index = 0; index < elements->length() && !thread.has_exception(); ++index) {
    const HandleScope scope(thread);
    const std::span<const PackedFrame> frames = frames_of(thread, throwable.get());
    if (static_cast<size_t>(index) >= frames.size()) return raise(thread, "java/lang/IndexOutOfBoundsException");
    describe_frame(thread, thread.handle(load_element(thread, elements.get(), index)), frames[index].unpack());
  }
}

const BuiltinTable table{"java/lang/Throwable",
                         {{"fillInStackTrace", "(I)Ljava/lang/Throwable;", builtin<fill_in_stack_trace>}}};

}  // namespace

void fill_in_backtrace(JavaThread& thread, Handle throwable) {
  const HandleScope scope(thread);
  PackedFrame buffer[kMaxDepth];
  const std::span<const PackedFrame> frames = capture(thread, class_of(throwable.get()), buffer);
  size_t mirror_count = 0;
  for_each_unloadable_class(frames, [&](const Class&) { ++mirror_count; });
  Object* backtrace = try_new_backtrace(thread, frames.size(), mirror_count);
  record(thread, throwable.get(), backtrace, backtrace != nullptr ? frames : frames.first(0));
}

void reserve_backtrace(JavaThread& thread, Handle throwable) {
  Object* backtrace = try_new_backtrace(thread, kReservedDepth, kReservedDepth);
  throwable_backtrace.store(thread, throwable.get(), backtrace);
}

void fill_in_reserved_backtrace(JavaThread& thread, Object* throwable) {
  PackedFrame buffer[kReservedDepth];
  if (Object* backtrace = throwable_backtrace.load(thread, throwable)) {
    record(thread, throwable, backtrace, capture(thread, class_of(throwable), buffer));
  }
}

std::optional<StackFrame> throwing_frame(JavaThread& thread, Object* throwable) {
  const std::span<const PackedFrame> frames = frames_of(thread, throwable);
  if (frames.empty() || frames[0].follows_hidden_frame) return std::nullopt;
  return frames[0].unpack();
}

void describe_frame(JavaThread& thread, Handle element, StackFrame frame) {
  const Class& holder = *frame.method->holder;
  const Module& module = module_of(holder);
  const std::string_view file = text_attribute(holder, holder.attributes, "SourceFile");

  ObjectBuilder builder(thread, element);
  builder.set_mirror(element_mirror, holder);
  builder.set(element_class_name, [&] { return class_name_string(thread, holder); });
  builder.set_interned(element_method_name, frame.method->name);
  builder.set_interned(element_file_name, file);
  builder.set_primitive<int32_t>(element_line_number, frame.method->line_number(frame.bci));
  builder.set(element_loader_name, [&] {
    Object* loader = holder.loader->java_object(thread);
    return loader != nullptr ? loader_name.load(thread, loader) : nullptr;
  });
  if (module.is_named()) builder.set_interned(element_module_name, module.name);
  if (!module.version.empty()) builder.set_interned(element_module_version, module.version);
}

Object* new_stack_trace(JavaThread& thread, std::span<const StackFrame> frames) {
  return new_array_of(thread, element_class, frames.size(), [&](size_t index) {
    const Handle element = thread.handle(element_class.new_instance(thread));
    if (element) describe_frame(thread, element, frames[index]);
    return element.get();
  });
}

JVM_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) { enter<fill_in_backtrace>(env, throwable); }
JVM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobject elements, jobject throwable) {
  enter<describe_backtrace>(env, elements, throwable);
}

}  // namespace winnow::vm
