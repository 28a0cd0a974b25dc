// Searching a class and its supertypes for a member (JVMS 5.4.3.2 to 5.4.3.4). No access check, and no safepoint.
#pragma once

#include <string_view>
#include <vector>

#include "vm/runtime/class.h"

namespace winnow::vm {

Field* look_up_field(const Class& type, std::string_view name, std::string_view descriptor);
// What a reference to a method of this class or interface means.
Method* look_up_method(const Class& type, std::string_view name, std::string_view descriptor);

// The nearest method of the class or a superclass that can override an interface's method.
Method* find_overrider(const Class& type, const Method& overridden);
// Its superinterfaces' methods with this name and descriptor that have a body, and that no subinterface overrides.
std::vector<Method*> find_default_methods(const Class& type, std::string_view name, std::string_view descriptor);

// Direct and indirect, each once.
std::vector<Class*> superinterfaces_of(const Class& type);

// Imposes the loading constraints (JVMS 5.3.4) for each class in a field or method descriptor. Gives the name of one
// on which the loaders of the two classes disagree, or nothing.
std::string_view constrain_descriptor(std::string_view descriptor, const Class& first, const Class& second);

}  // namespace winnow::vm
