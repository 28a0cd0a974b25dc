// Verification by type checking (JVMS 4.10.1), with the static constraints on code (JVMS 4.9.1). It needs no running
// VM: all that it asks about other classes goes through ClassHierarchy.
#pragma once

#include <optional>
#include <string_view>

#include "vm/classfile/class_file.h"

namespace winnow::vm {

// Names are those that the verified class sees. A question has no answer if a class that it needs cannot be loaded.
class ClassHierarchy {
 public:
  virtual std::optional<bool> is_interface(std::string_view name) = 0;
  virtual std::optional<bool> is_subclass(std::string_view name, std::string_view ancestor) = 0;
  // Whether `class_name` is a superclass of the verified class, and through it the reference names a protected member
  // of another run-time package.
  virtual bool is_protected_elsewhere(std::string_view class_name, const MemberReference& member) = 0;

 protected:
  ~ClassHierarchy() = default;
};

// The file has passed the format checks. `own_name` differs from its name only for a hidden class. An error with an
// empty `error_class` means that the hierarchy had no answer.
std::optional<ClassFileError> type_check(const ClassFile& file, std::string_view own_name, ClassHierarchy& hierarchy);

}  // namespace winnow::vm
