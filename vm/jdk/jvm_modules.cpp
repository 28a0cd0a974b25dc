// The JVM_ functions through which java.lang.Module tells the VM of modules and their edges. It has checked its own
// arguments; what is left to check is how they fit with the classes and modules that a loader already has.
#include <algorithm>

#include "vm/classfile/names.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/mirror.h"
#include "vm/jdk/strings.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/class_table.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

BootField module_link{"java/lang/Module", "vmModule"};
BootField module_name{"java/lang/Module", "name"};
BootField module_loader{"java/lang/Module", "loader"};

std::string text_or_empty(JavaThread& thread, Object* string) {
  return string != nullptr ? string_text(thread, string) : std::string();
}

std::string package_name(JavaThread& thread, Object* string) {
  std::string name = string_text(thread, string);
  std::ranges::replace(name, '.', '/');
  return name;
}

Module& module_for(JniEntry& entry, jobject reference) {
  Object* object = entry.object(reference);
  if (Module* named = module_link.in<Module*>(object)) return *named;
  return Loader::of(entry.thread, module_loader.load(entry.thread, object)).table().unnamed_module;
}

// Null if the module is unnamed, and so exports everything already, or if an exception is pending.
Package* exported_package(JniEntry& entry, jobject from, jstring package) {
  const Module& module = module_for(entry, from);
  if (!module.is_named()) return nullptr;
  const std::string name = package_name(entry.thread, entry.object(package));
  {
    const Locked locked(class_tables_mutex);
    Package* found = module.loader->table().find_package(name);
    if (found != nullptr && found->module == &module) return found;
  }
  raise(entry.thread, "java/lang/IllegalArgumentException", "Package {} not found in from_module {}", name,
        module.name);
  return nullptr;
}

// Why the loader cannot take this module; empty if it can.
std::string find_conflict(ClassTable& table, const std::string& name, const std::vector<std::string>& packages) {
  if (std::ranges::contains(table.named_modules, name, &Module::name)) {
    return fmt::format("Module {} is already defined", name);
  }
  for (const std::string& package : packages) {
    const Package* existing = table.find_package(package);
    if (existing == nullptr) continue;
    const Module& owner = *existing->module;
    return fmt::format("Package {} for module {} is already in {} defined to the class loader", package, name,
                       owner.is_named() ? "another module, " + owner.name + "," : "the unnamed module");
  }
  return {};
}

}  // namespace

JVM_EXPORT void JVM_DefineModule(JNIEnv* env, jobject reference, jboolean is_open, jstring version, jstring location,
                                 jobjectArray package_array) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  Object* object = entry.object(reference);
  Loader& loader = Loader::of(thread, module_loader.load(thread, object));
  const std::string name = string_text(thread, module_name.load(thread, object));
  std::vector<std::string> packages(entry.object(package_array)->length());
  for (size_t i = 0; i < packages.size(); ++i) {
    packages[i] = package_name(thread, load_element(thread, entry.object(package_array), static_cast<int32_t>(i)));
  }

  const bool is_java_base = loader.is_boot() && name == java_base_module().name;
  // Finding a BootField takes the lock, so the heap is read first.
  Module*& link = module_link.in<Module*>(object);
  const std::string version_text = text_or_empty(thread, entry.object(version));
  const std::string location_text = text_or_empty(thread, entry.object(location));
  std::string conflict;
  {
    const Locked locked(class_tables_mutex);
    ClassTable& table = loader.table();
    if (!is_java_base) conflict = find_conflict(table, name, packages);
    if (conflict.empty()) {
      Module& module = is_java_base ? java_base_module() : table.named_modules.emplace_back();
      if (!is_java_base) {
        module.name = name;
        module.location = location_text;
        module.loader = &loader;
        module.is_open = is_open != 0;
      }
      module.version = version_text;
      module.java_object = loader.add_root(thread, object);
      for (const std::string& package : packages) table.package(package, module);
      link = &module;
    }
  }
  if (!conflict.empty()) raise_with_message(thread, "java/lang/IllegalStateException", conflict);
  if (is_java_base) for_each_class([&](const Class& type) { set_mirror_module(thread, type); });
}

JVM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) {
  JniEntry entry(env);
  Loader& loader = Loader::boot();
  const Locked locked(class_tables_mutex);
  loader.table().unnamed_module.java_object = loader.add_root(entry.thread, entry.object(module));
}

JVM_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) {
  JniEntry entry(env);
  Module& reader = module_for(entry, from);
  if (to != nullptr) return add_read(reader, module_for(entry, to));
  const Locked locked(class_tables_mutex);
  reader.reads_all_unnamed = true;
}

JVM_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring name, jobject to) {
  JniEntry entry(env);
  if (Package* package = exported_package(entry, from, name)) add_export(*package, module_for(entry, to));
}

JVM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring name) {
  JniEntry entry(env);
  Package* package = exported_package(entry, from, name);
  const Locked locked(class_tables_mutex);
  if (package != nullptr) package->is_exported_to_all = true;
}

JVM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring name) {
  JniEntry entry(env);
  Package* package = exported_package(entry, from, name);
  const Locked locked(class_tables_mutex);
  if (package != nullptr) package->is_exported_to_unnamed = true;
}

// The class library calls it only when it has booted from a class-data archive.
JVM_EXPORT void JVM_DefineArchivedModules(JNIEnv* env, jobject /*platform_loader*/, jobject /*system_loader*/) {
  const JniEntry entry(env);
  raise(entry.thread, "java/lang/UnsupportedOperationException", "Winnow does not support class-data sharing");
}

JVM_EXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  JniEntry entry(env);
  const std::string text = string_text(entry.thread, entry.object(name));
  std::string_view source;
  {
    const Locked locked(class_tables_mutex);
    if (const Package* package = Loader::boot().table().find_package(text)) source = package->boot_source;
  }
  return source.empty() ? nullptr : entry.local<jstring>(new_string(entry.thread, source));
}

JVM_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv* env) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  std::vector<std::string_view> names;
  {
    const Locked locked(class_tables_mutex);
    for (const auto& [name, package] : Loader::boot().table().packages) {
      if (!package.boot_source.empty()) names.push_back(name);
    }
  }
  const Class* array_class = load_class(thread, Loader::boot(), "[Ljava/lang/String;");
  RETURN_IF_EXCEPTION(thread, nullptr);
  const Handle array = thread.handle(new_array(thread, *array_class, static_cast<int32_t>(names.size())));
  for (int32_t i = 0; array && i < array->length(); ++i) {
    Object* name = new_string(thread, names[i]);
    RETURN_IF_EXCEPTION(thread, nullptr);
    store_element(thread, array.get(), i, name);
  }
  return entry.local<jobjectArray>(array.get());
}

}  // namespace winnow::vm
