#include "vm/runtime/module.h"

#include <fmt/core.h>

#include <algorithm>

#include "threads/locking.h"
#include "vm/jdk/library_loaders.h"
#include "vm/runtime/class_table.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

bool contains(const std::vector<const Module*>& modules, const Module& module) {
  return std::ranges::contains(modules, &module);
}

// The class library filters out repeated edges.
void add_edge(std::vector<const Module*>& modules, Module& module) {
  const Locked locked(class_tables_mutex);
  module.is_listed = true;
  modules.push_back(&module);
}

std::string module_and_loader(JavaThread& thread, const Class& type) {
  const Module& module = module_of(type);
  const std::string loader = type.loader->description(thread);
  if (!module.is_named()) return fmt::format("unnamed module of loader {}", loader);
  // The version of the JDK's own modules goes without saying.
  const bool shows_version = !module.version.empty() && !module.location.starts_with("jrt:/");
  return fmt::format("module {}{}{} of loader {}", module.name, shows_version ? "@" : "",
                     shows_version ? module.version : "", loader);
}

}  // namespace

Module& java_base_module() {
  static Module& module = []() -> Module& {
    Module& made = Loader::boot().table().named_modules.emplace_back();
    made.name = "java.base";
    made.location = "jrt:/java.base";
    made.loader = &Loader::boot();
    return made;
  }();
  return module;
}

bool is_java_base_defined() {
  const Module& module = java_base_module();
  const Locked locked(class_tables_mutex);
  return module.java_object != nullptr;
}

Object* module_object(JavaThread& thread, const Module& module) {
  if (!module.is_named() && !module.loader->is_boot()) {
    return unnamed_module_of(thread, module.loader->java_object(thread));
  }
  const Locked locked(class_tables_mutex);
  return module.java_object != nullptr ? gc::load_root(thread, module.java_object) : nullptr;
}

bool can_read(const Module& reader, const Module& target) {
  if (&reader == &target || !reader.is_named() || &target == &java_base_module()) return true;
  const Locked locked(class_tables_mutex);
  return (reader.reads_all_unnamed && !target.is_named()) || contains(reader.reads, target);
}

bool is_exported(const Package& package, const Module& reader) {
  const Module& owner = *package.module;
  if (&owner == &reader || !owner.is_named() || owner.is_open) return true;
  const Locked locked(class_tables_mutex);
  return package.is_exported_to_all || (package.is_exported_to_unnamed && !reader.is_named()) ||
         contains(package.exported_to, reader);
}

void add_read(Module& reader, Module& target) {
  if (reader.is_named()) add_edge(reader.reads, target);
}

void add_export(Package& package, Module& reader) { add_edge(package.exported_to, reader); }

std::string describe_module(JavaThread& thread, const Module& module) {
  if (module.is_named()) return "module " + module.name;
  return fmt::format("unnamed module @{:#x}", identity_hash(thread, module_object(thread, module)));
}

std::string describe_location(JavaThread& thread, const Class& type) {
  return fmt::format("{} is in {}", type.external_name(), module_and_loader(thread, type));
}

std::string describe_locations(JavaThread& thread, const Class& first, const Class& second) {
  if (&module_of(first) != &module_of(second)) {
    return describe_location(thread, first) + "; " + describe_location(thread, second);
  }
  return fmt::format("{} and {} are in {}", first.external_name(), second.external_name(),
                     module_and_loader(thread, first));
}

}  // namespace winnow::vm
