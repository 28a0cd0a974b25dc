// What names mean to one class loader: its classes, packages and modules, and the loading constraints (JVMS 5.3.4)
// that tie its names to those of other loaders.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "threads/mutex.h"
#include "vm/runtime/module.h"

namespace winnow::vm {

// Guards every table, since constraints and module edges span them. Look-ups are cached, so it is seldom contended.
inline Mutex class_tables_mutex;

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <class T>
using NameMap = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

// The caller of each method holds class_tables_mutex.
struct ClassTable {
  // Tables that must agree on what one name means.
  struct Constraint {
    std::unordered_set<ClassTable*> members;
    Class* type = nullptr;
    size_t loaded_count = 0;  // members that have loaded `type`, and so keep it alive
  };

  Class* find(std::string_view name) const;
  // The class that a constraint demands for this name, or null.
  Class* demanded(std::string_view name) const;
  // Its name is free, and no other class is demanded for it.
  void add(Class& type);
  // False if the two tables already disagree about this name.
  bool constrain(std::string_view name, ClassTable& other);
  // Its loader is dead, but no dead class has been freed yet.
  void leave_constraints();

  Package* find_package(std::string_view name);
  // A package that is not yet known goes to `module`.
  Package& package(std::string_view name, Module& module);

  std::unordered_map<std::string_view, Class*> classes;  // defined or initiated; no arrays or hidden classes
  NameMap<Package> packages;
  NameMap<std::shared_ptr<Constraint>> constraints;
  Module unnamed_module;
  std::list<Module> named_modules;
};

}  // namespace winnow::vm
