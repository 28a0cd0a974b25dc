// Overriding (JVMS 5.4.5), worked out before the Class exists, because its vtable is part of its allocation.
#pragma once

#include <vector>

#include "vm/classfile/class_file.h"
#include "vm/runtime/class.h"

namespace winnow::vm {

struct VtablePlan {
  struct Entry {
    uint32_t slot;
    uint32_t method;  // its position in the class file
  };

  uint32_t length = 0;
  std::vector<int32_t> own_slots;            // each method's vtable_index
  std::vector<Entry> entries;                // where the vtable differs from the superclass's
  const Method* overridden_final = nullptr;  // if it is set, the class is illegal
};

VtablePlan plan_vtable(const ClassFile& file, const Class* super, const Package& package);
void fill_vtable(Class& type, const VtablePlan& plan);

}  // namespace winnow::vm
