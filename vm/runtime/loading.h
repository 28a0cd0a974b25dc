// Loading, linking and initialising classes (JVMS 5.3 to 5.5). On failure an exception is pending.
//
// A Class* stays valid while its mirror, its loader's Java object or an instance is reachable, or one of its
// methods is on a stack.
#pragma once

#include <string_view>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {

// Opens the boot image, loads Object, Class and the other classes that the VM itself needs, and makes the primitive
// types and their arrays. Runs no Java code. `appended_path` is -Xbootclasspath/a, and each patch is
// the "module=path" of a --patch-module.
void load_core_classes(JavaThread& thread, std::string_view appended_path, std::span<const std::string> patches);

// `name` is "java/lang/String" or "[I". A missing class raises NoClassDefFoundError.
Class* load_class(JavaThread& thread, Loader& loader, std::string_view name);
// As Class.forName does: a missing class raises ClassNotFoundException.
Class* load_class_for_name(JavaThread& thread, Loader& loader, std::string_view name);
// Null with no exception pending if it is missing.
Class* try_load_boot_class(JavaThread& thread, std::string_view name);
// The class that a field descriptor, or "V", names.
Class* load_descriptor_class(JavaThread& thread, Loader& loader, std::string_view descriptor);

Class& primitive_class(BasicType type);
Class& primitive_array_class(BasicType element);
Class* array_class_of(JavaThread& thread, Class& component);

struct ClassDefinition {
  std::string_view name;  // empty to take the class file's
  Bytes bytes;            // copied
  std::string_view source;
  Handle protection_domain;
  // For Lookup.defineClass and defineHiddenClass.
  Class* lookup = nullptr;
  Handle class_data;
  bool is_hidden = false;
  bool is_nestmate = false;
  bool is_strong = false;
  bool has_vm_annotations = false;
};
// Also leaves a handle to the new mirror in the caller's scope, which keeps a hidden class alive.
Class* define_class(JavaThread& thread, Loader& loader, const ClassDefinition& definition);

bool link_class(JavaThread& thread, Class& type);
bool initialize_slow(JavaThread& thread, Class& type);
// True also while this very thread is initialising it.
inline bool initialize(JavaThread& thread, Class& type) {
  return type.is_initialized() || initialize_slow(thread, type);
}

}  // namespace winnow::vm
