#include "vm/runtime/class_table.h"

namespace winnow::vm {
namespace {

using Constraint = ClassTable::Constraint;

std::shared_ptr<Constraint> constraint_on(ClassTable& table, std::string_view name) {
  if (const auto found = table.constraints.find(name); found != table.constraints.end()) return found->second;
  Class* type = table.find(name);
  auto alone = std::make_shared<Constraint>(Constraint{{&table}, type, type != nullptr ? 1U : 0U});
  table.constraints.emplace(name, alone);
  return alone;
}

}  // namespace

Class* ClassTable::find(std::string_view name) const {
  const auto found = classes.find(name);
  return found != classes.end() ? found->second : nullptr;
}

Class* ClassTable::demanded(std::string_view name) const {
  const auto found = constraints.find(name);
  return found != constraints.end() ? found->second->type : nullptr;
}

void ClassTable::add(Class& type) {
  if (const auto found = constraints.find(type.name); found != constraints.end()) {
    found->second->type = &type;
    ++found->second->loaded_count;
  }
  classes.emplace(type.name, &type);
}

bool ClassTable::constrain(std::string_view name, ClassTable& other) {
  if (const Class* mine = find(name)) {
    if (const Class* theirs = other.find(name)) return mine == theirs;
  }
  std::shared_ptr<Constraint> larger = constraint_on(*this, name);
  std::shared_ptr<Constraint> smaller = constraint_on(other, name);
  if (larger == smaller) return true;
  if (larger->type != nullptr && smaller->type != nullptr && larger->type != smaller->type) return false;

  if (larger->members.size() < smaller->members.size()) larger.swap(smaller);
  if (larger->type == nullptr) larger->type = smaller->type;
  larger->loaded_count += smaller->loaded_count;
  for (ClassTable* member : smaller->members) {
    larger->members.insert(member);
    member->constraints.find(name)->second = larger;
  }
  return true;
}

void ClassTable::leave_constraints() {
  for (const auto& [name, constraint] : constraints) {
    constraint->members.erase(this);
    if (classes.contains(name) && --constraint->loaded_count == 0) constraint->type = nullptr;
    if (constraint->members.size() != 1) continue;
    // One member alone is bound to nothing.
    NameMap<std::shared_ptr<Constraint>>& theirs = (*constraint->members.begin())->constraints;
    theirs.erase(theirs.find(name));
  }
  constraints.clear();
}

Package* ClassTable::find_package(std::string_view name) {
  const auto found = packages.find(name);
  return found != packages.end() ? &found->second : nullptr;
}

Package& ClassTable::package(std::string_view name, Module& module) {
  if (Package* known = find_package(name)) return *known;
  Package& added = packages[std::string(name)];
  added.module = &module;
  return added;
}

}  // namespace winnow::vm
