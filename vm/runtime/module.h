// Run-time modules and packages (JVMS 5.3.6). Each belongs to a loader's ClassTable and goes with it.
#pragma once

#include <string>
#include <vector>

#include "gc/api/roots.h"
#include "vm/runtime/class.h"

namespace winnow::vm {

// Whatever can change after its definition is guarded by class_tables_mutex (class_table.h).
struct Module {
  std::string name;  // empty for a loader's unnamed module
  std::string version;
  std::string location;
  Loader* loader = nullptr;
  gc::RootCell* java_object = nullptr;  // null until the class library has defined it
  bool is_open = false;
  bool reads_all_unnamed = false;
  bool is_listed = false;  // in some `reads` or `exported_to`
  std::vector<const Module*> reads;

  bool is_named() const { return !name.empty(); }
};

// Two classes are in the same run-time package exactly if they have the same Package.
struct Package {
  Module* module = nullptr;
  std::string_view boot_source;  // where the boot loader found its first class; empty until then
  bool is_exported_to_all = false;
  bool is_exported_to_unnamed = false;
  std::vector<const Module*> exported_to;
};

inline Module& module_of(const Class& type) { return *type.package->module; }

// The boot loader's classes belong to it from the start, before the class library defines it.
Module& java_base_module();
bool is_java_base_defined();

// None of the rest reaches a safepoint.

// Its java.lang.Module; null until the class library has made it.
Object* module_object(JavaThread& thread, const Module& module);
bool can_read(const Module& reader, const Module& target);
bool is_exported(const Package& package, const Module& reader);
void add_read(Module& reader, Module& target);
void add_export(Package& package, Module& reader);

// "module java.base", or "unnamed module @0x1b6d3586". This one may reach a safepoint.
std::string describe_module(JavaThread& thread, const Module& module);
// "p.C is in unnamed module of loader 'app'"
std::string describe_location(JavaThread& thread, const Class& type);
// "A and B are in module m of loader 'app'", or the two locations with a semicolon between them.
std::string describe_locations(JavaThread& thread, const Class& first, const Class& second);

}  // namespace winnow::vm
