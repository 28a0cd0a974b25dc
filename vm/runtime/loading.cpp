// Finding a class by name (JVMS 5.3). No thread waits for another here: two that want the same class both ask its
// loader, and the first answer to be recorded is the one that both get.
#include "vm/runtime/loading.h"

#include <array>

#include "support/check.h"
#include "threads/locking.h"
#include "vm/classfile/names.h"
#include "vm/jdk/library_classes.h"
#include "vm/jdk/library_loaders.h"
#include "vm/jdk/mirror.h"
#include "vm/runtime/class_builder.h"
#include "vm/runtime/defining.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kNotFound = "java/lang/ClassNotFoundException";
constexpr std::string_view kPrimitiveDescriptors = "ZBCSIJFDV";

std::array<Class*, 'Z' - 'A' + 1> primitive_classes;

Class* ask_java_loader(JavaThread& thread, Loader& loader, std::string_view name) {
  const HandleScope scope(thread);
  const Handle java_loader = thread.handle(loader.java_object(thread));
  if (loader_kind(java_loader.get()) == LoaderKind::kReflection) {
    // A generated accessor sees just what its target sees.
    Loader& parent = Loader::of(thread, parent_loader(thread, java_loader.get()));
    return parent.is_boot() ? try_load_boot_class(thread, name) : load_class_for_name(thread, parent, name);
  }
  const LoaderLock lock(thread, loader);
  if (Class* loaded_meanwhile = loader.find_loaded(name)) return loaded_meanwhile;
  const Handle mirror = thread.handle(call_load_class(thread, java_loader, name));
  if (!mirror) return nullptr;
  Class& type = class_of_mirror(mirror.get());
  if (type.name != name || type.is_hidden || type.is_primitive()) return nullptr;
  return record_class(thread, loader, type);
}

// A missing class gives null, with or without a ClassNotFoundException.
Class* find_class(JavaThread& thread, Loader& loader, std::string_view name) {
  if (name.size() > kMaxNameLength) return nullptr;
  if (!name.starts_with('[')) {
    if (Class* known = loader.find_loaded(name)) return known;
    if (!loader.is_boot()) return ask_java_loader(thread, loader.principal(), name);
    std::optional<BootClassFile> file = find_boot_class_file(name);
    const HandleScope scope(thread);
    return file ? define_boot_class(thread, name, std::move(*file)) : nullptr;
  }

  if (!is_field_descriptor(name)) return nullptr;
  const size_t dimensions = name.find_first_not_of('[');
  const std::string_view element = name.substr(dimensions);
  Class* type = element[0] == 'L' ? find_class(thread, loader, element.substr(1, element.size() - 2))
                                  : &primitive_class(basic_type(element));
  for (size_t i = 0; i < dimensions && type != nullptr; ++i) type = array_class_of(thread, *type);
  return type;
}

void load_core_class(JavaThread& thread, std::string_view name) {
  if (try_load_boot_class(thread, name) == nullptr) {
    exit_with_error(fmt::format("Could not load {} from the JDK's boot image", dotted(name)));
  }
}

}  // namespace

LoaderLock::LoaderLock(JavaThread& thread, Loader& loader) : thread_(thread) {
  if (loader.is_boot() || is_parallel_capable(thread, loader.java_object(thread))) return;
  locked_ = thread.handle(loader.java_object(thread));
  lock(thread, locked_.get());
}

LoaderLock::~LoaderLock() {
  // This fails only if the loader's own native code has given the lock up.
  if (locked_) static_cast<void>(unlock(thread_, locked_.get()));
}

void load_core_classes(JavaThread& thread, std::string_view appended_path, std::span<const std::string> patches) {
  open_boot_class_path(appended_path, patches);
  load_core_class(thread, "java/lang/Object");
  load_core_class(thread, "java/lang/Class");
  start_making_mirrors(thread);
  for (const std::string_view name : core_class_names()) load_core_class(thread, name);

  for (const char descriptor : kPrimitiveDescriptors) {
    const auto type = static_cast<BasicType>(descriptor);
    Class& primitive = build_primitive_class(type);
    primitive_classes[descriptor - 'A'] = &primitive;
    WINNOW_CHECK(create_mirror(thread, primitive, {}, {}));
    announce_class(thread, primitive);
    WINNOW_CHECK(type == BasicType::kVoid || array_class_of(thread, primitive) != nullptr);
  }
}

Class* load_class(JavaThread& thread, Loader& loader, std::string_view name) {
  if (Class* type = find_class(thread, loader, name)) return type;
  if (thread.has_exception() && !pending_exception_is(thread, kNotFound)) return nullptr;
  const HandleScope scope(thread);
  raise_with_message(thread, "java/lang/NoClassDefFoundError", name, thread.handle(thread.take_exception()));
  return nullptr;
}

Class* load_class_for_name(JavaThread& thread, Loader& loader, std::string_view name) {
  Class* type = find_class(thread, loader, name);
  if (type == nullptr && !thread.has_exception()) raise_with_message(thread, kNotFound, name);
  return type;
}

Class* try_load_boot_class(JavaThread& thread, std::string_view name) {
  return find_class(thread, Loader::boot(), name);
}

Class* load_descriptor_class(JavaThread& thread, Loader& loader, std::string_view descriptor) {
  if (descriptor[0] == '[') return load_class(thread, loader, descriptor);
  if (descriptor[0] == 'L') return load_class(thread, loader, descriptor.substr(1, descriptor.size() - 2));
  return &primitive_class(basic_type(descriptor));
}

Class& primitive_class(BasicType type) { return *primitive_classes[static_cast<char>(type) - 'A']; }

Class& primitive_array_class(BasicType element) {
  return *from_low_address<Class>(primitive_class(element).array_class.load(kRelaxed));
}

Class* array_class_of(JavaThread& thread, Class& component) {
  uint32_t known = component.array_class.load(kAcquire);
  if (known != 0) return from_low_address<Class>(known);
  Class& array = build_array_class(component);
  if (!create_mirror(thread, array, {}, {})) return nullptr;
  if (!component.array_class.compare_exchange(known, low_address(&array), kAcqRel))
    return from_low_address<Class>(known);
  announce_class(thread, array);
  return &array;
}

}  // namespace winnow::vm
