#include "vm/jdk/mirror.h"

#include <vector>

#include "support/check.h"
#include "vm/jdk/boot_names.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/field_layout.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/module.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kClass = "java/lang/Class";
BootField mirror_loader{kClass, "classLoader"};
BootField mirror_module{kClass, "module"};
BootField mirror_component{kClass, "componentType"};
BootField mirror_class_data{kClass, "classData"};
BootField mirror_protection_domain{kClass, "protectionDomain"};

// Set before a second thread exists.
const Class* class_class = nullptr;
uint32_t vm_class_offset = 0;

}  // namespace

Object* mirror_of(JavaThread& thread, const Class& type) { return gc::load_root(thread, type.mirror_cell); }

Class& class_of_mirror(const Object* mirror) {
  return *from_low_address<Class>(mirror->field<uint32_t>(vm_class_offset));
}

bool create_mirror(JavaThread& thread, Class& type, Handle protection_domain, Handle class_data) {
  if (class_class == nullptr) return true;
  const Extension extension = lay_out_static_fields(type, class_class->base_size);
  Object* mirror = allocate_object(thread, *class_class, extension.object_size);
  if (mirror == nullptr) return false;
  mirror->field<Extension>(class_class->extension_offset) = extension;
  mirror->field<uint32_t>(class_class->owned_set_offset) = low_address(type.owner);
  mirror->field<uint32_t>(vm_class_offset) = low_address(&type);

  mirror_loader.store(thread, mirror, type.loader->java_object(thread));
  mirror_protection_domain.store(thread, mirror, protection_domain.get());
  mirror_class_data.store(thread, mirror, class_data.get());
  if (type.is_array()) mirror_component.store(thread, mirror, mirror_of(thread, *type.component));
  type.mirror_cell = type.loader->add_root(thread, mirror);
  set_mirror_module(thread, type);
  return true;
}

void start_making_mirrors(JavaThread& thread) {
  class_class = Loader::boot().find_loaded(kClass);
  vm_class_offset = BootField(kClass, "vmClass").offset();
  std::vector<Class*> early_classes;
  for_each_class([&](Class& type) { early_classes.push_back(&type); });
  for (Class* type : early_classes) WINNOW_CHECK(create_mirror(thread, *type, {}, {}));
}

Object* protection_domain_of(JavaThread& thread, const Class& type) {
  return mirror_protection_domain.load(thread, mirror_of(thread, type));
}

void set_mirror_module(JavaThread& thread, const Class& type) {
  Object* module = module_object(thread, module_of(type));
  if (module != nullptr && type.mirror_cell != nullptr) mirror_module.store(thread, mirror_of(thread, type), module);
}

}  // namespace winnow::vm
