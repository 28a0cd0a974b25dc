// Making a Class in its loader's metadata. Every check has passed by now, and nothing here reaches a safepoint.
#pragma once

#include <span>

#include "vm/classfile/class_file.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/vtable.h"

namespace winnow::vm {

struct ClassParts {
  const ClassFile& file;
  std::string_view name;  // differs from the file's only for a hidden class
  Package* package = nullptr;
  Class* super = nullptr;
  std::vector<Class*> interfaces = {};
  VtablePlan vtable = {};
  bool is_hidden = false;
  bool is_trusted = false;
  bool has_vm_annotations = false;
};

// None of these has a mirror yet.
Class& build_class(Loader& loader, const ClassParts& parts);
Class& build_array_class(Class& component);
Class& build_primitive_class(BasicType type);

}  // namespace winnow::vm
