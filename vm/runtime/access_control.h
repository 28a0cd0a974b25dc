// Who may use what (JVMS 5.4.4), and who may extend what (JVMS 5.3.5). A check that fails raises its error.
#pragma once

#include <string>
#include <string_view>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {

bool check_class_access(JavaThread& thread, const Class& referrer, const Class& target);
// `named` is the class through which the referrer names the member.
bool check_field_access(JavaThread& thread, Class& referrer, const Class& named, const Field& field);
bool check_method_access(JavaThread& thread, Class& referrer, const Class& named, const Method& method);

// A class that is being defined.
struct Subtype {
  std::string_view name;
  uint16_t access_flags;
  const Loader& loader;
  const Package& package;
};
bool check_superclass(JavaThread& thread, const Subtype& subtype, const Class& super);
bool check_superinterface(JavaThread& thread, const Subtype& subtype, const Class& interface);

// For messages: "interface", "abstract class" or "class".
std::string_view kind_of(uint16_t access_flags);
// describe_location (module.h), and then the loader's parent.
std::string describe_delegation(JavaThread& thread, const Class& type);

}  // namespace winnow::vm
