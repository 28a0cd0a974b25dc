#include "vm/runtime/member_lookup.h"

#include <algorithm>

#include "vm/runtime/class_table.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

// Depth first, as field lookup requires.
void add_superinterfaces(const Class& type, std::vector<Class*>& found) {
  for (Class* interface : type.interfaces) {
    if (std::ranges::contains(found, interface)) continue;
    found.push_back(interface);
    add_superinterfaces(*interface, found);
  }
}

bool is_inherited(const Method* method) { return method != nullptr && !method->is_static() && !method->is_private(); }

std::vector<Method*> find_maximally_specific(const Class& type, std::string_view name, std::string_view descriptor) {
  std::vector<Method*> found;
  for (const Class* interface : superinterfaces_of(type)) {
    Method* method = interface->find_method(name, descriptor);
    if (!is_inherited(method)) continue;
    if (std::ranges::any_of(found, [&](const Method* other) { return is_subtype(*other->holder, *interface); }))
      continue;
    std::erase_if(found, [&](const Method* other) { return is_subtype(*interface, *other->holder); });
    found.push_back(method);
  }
  return found;
}

Method* find_signature_polymorphic(const Class& type, std::string_view name) {
  if (!type.has_polymorphic_methods) return nullptr;
  const auto found = std::ranges::find_if(
      type.methods, [&](const Method& method) { return method.is_signature_polymorphic && method.name == name; });
  return found != type.methods.end() ? &*found : nullptr;
}

}  // namespace

std::vector<Class*> superinterfaces_of(const Class& type) {
  std::vector<Class*> found;
  for (const Class* ancestor = &type; ancestor != nullptr; ancestor = ancestor->super) {
    add_superinterfaces(*ancestor, found);
  }
  return found;
}

Field* look_up_field(const Class& type, std::string_view name, std::string_view descriptor) {
  std::vector<Class*> interfaces;
  size_t searched = 0;
  for (const Class* ancestor = &type; ancestor != nullptr; ancestor = ancestor->super) {
    if (Field* field = ancestor->find_field(name, descriptor)) return field;
    for (add_superinterfaces(*ancestor, interfaces); searched < interfaces.size(); ++searched) {
      if (Field* field = interfaces[searched]->find_field(name, descriptor)) return field;
    }
  }
  return nullptr;
}

Method* look_up_method(const Class& type, std::string_view name, std::string_view descriptor) {
  for (const Class* ancestor = &type; ancestor != nullptr; ancestor = ancestor->super) {
    if (Method* polymorphic = find_signature_polymorphic(*ancestor, name)) return polymorphic;
    Method* method = ancestor->find_method(name, descriptor);
    if (method == nullptr) continue;
    // Of Object's methods, an interface has only the public instance ones.
    if (!type.is_interface() || ancestor == &type || (method->is_public() && !method->is_static())) return method;
  }
  const std::vector<Method*> candidates = find_maximally_specific(type, name, descriptor);
  const auto with_body = std::ranges::find(candidates, false, &Method::is_abstract);
  if (with_body != candidates.end()) return *with_body;
  return candidates.empty() ? nullptr : candidates.front();
}

Method* find_overrider(const Class& type, const Method& overridden) {
  for (const Class* ancestor = &type; ancestor != nullptr; ancestor = ancestor->super) {
    Method* method = ancestor->find_method(overridden.name, overridden.descriptor);
    if (is_inherited(method)) return method;
  }
  return nullptr;
}

std::vector<Method*> find_default_methods(const Class& type, std::string_view name, std::string_view descriptor) {
  std::vector<Method*> found = find_maximally_specific(type, name, descriptor);
  std::erase_if(found, [](const Method* method) { return method->is_abstract(); });
  return found;
}

std::string_view constrain_descriptor(std::string_view descriptor, const Class& first, const Class& second) {
  ClassTable& ours = first.loader->table();
  ClassTable& theirs = second.loader->table();
  if (&ours == &theirs) return {};
  for (size_t start = descriptor.find('L'); start != std::string_view::npos; start = descriptor.find('L', start)) {
    const std::string_view name = descriptor.substr(start + 1, descriptor.find(';', start) - start - 1);
    const size_t brackets = start - 1 - descriptor.substr(0, start).find_last_not_of('[');
    const std::string_view whole =
        brackets == 0 ? name : descriptor.substr(start - brackets, brackets + name.size() + 2);
    start += name.size() + 2;
    const Locked locked(class_tables_mutex);
    if (!ours.constrain(name, theirs)) return whole;
  }
  return {};
}

}  // namespace winnow::vm
