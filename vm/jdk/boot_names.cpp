#include "vm/jdk/boot_names.h"

#include "support/check.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/member_lookup.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {

Class* BootClass::find() {
  Class* type = Loader::boot().find_loaded(name_);
  if (type != nullptr) class_.store(type, kRelease);
  return type;
}

Class* BootClass::load(JavaThread& thread) {
  Class* type = class_.load(kAcquire);
  if (type != nullptr) return type;
  type = load_class(thread, Loader::boot(), name_);
  if (type != nullptr) class_.store(type, kRelease);
  return type;
}

Class* BootClass::initialize(JavaThread& thread) {
  Class* type = load(thread);
  return type != nullptr && vm::initialize(thread, *type) ? type : nullptr;
}

Object* BootClass::new_instance(JavaThread& thread) {
  const Class* type = initialize(thread);
  return type != nullptr ? vm::new_instance(thread, *type) : nullptr;
}

bool BootClass::has_instance(const Object* object) {
  const Class* type = peek();
  return type != nullptr && is_instance(object, *type);
}

Field& BootField::find() {
  for (const Class* type = Loader::boot().find_loaded(class_name_); type != nullptr; type = type->super) {
    for (Field& field : type->fields) {
      if (field.name != name_) continue;
      field_.store(&field, kRelease);
      return field;
    }
  }
  WINNOW_FATAL("{} is not loaded, or has no field {}", class_name_, name_);
}

Method* BootMethod::resolve(JavaThread& thread) {
  const Class* type = class_.initialize(thread);
  if (type == nullptr) return nullptr;
  if (Method* known = method_.load(kAcquire)) return known;
  Method* method = look_up_method(*type, name_, descriptor_);
  if (method == nullptr) WINNOW_FATAL("{} has no method {}{}", type->name, name_, descriptor_);
  method_.store(method, kRelease);
  return method;
}

}  // namespace winnow::vm
