#include "vm/jdk/objects.h"

#include <algorithm>

#include "vm/jdk/strings.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {

Object* new_array_of(JavaThread& thread, BootClass& component, size_t length) {
  Class* type = component.load(thread);
  if (type != nullptr) type = array_class_of(thread, *type);
  return type != nullptr ? new_array(thread, *type, static_cast<int32_t>(length)) : nullptr;
}

Object* new_array_of(JavaThread& thread, BootClass& component, size_t length, FunctionRef<Object*(size_t)> element) {
  const Handle array = thread.handle(new_array_of(thread, component, length));
  for (size_t index = 0; array && index < length; ++index) {
    const HandleScope scope(thread);
    Object* value = element(index);
    RETURN_IF_EXCEPTION(thread, nullptr);
    store_element(thread, array.get(), static_cast<int32_t>(index), value);
  }
  return array.get();
}

Object* new_class_array(JavaThread& thread, std::span<Class* const> classes) {
  return new_array_of(thread, class_class, classes.size(), [&](size_t i) { return mirror_of(thread, *classes[i]); });
}

Object* new_byte_array(JavaThread& thread, Bytes bytes) {
  if (bytes.data() == nullptr) return nullptr;
  Object* array = new_array(thread, primitive_array_class(BasicType::kByte), static_cast<int32_t>(bytes.size()));
  if (array != nullptr) std::ranges::copy(bytes, elements_of<uint8_t>(array));
  return array;
}

void ObjectBuilder::set(BootField& field, FunctionRef<Object*()> make) {
  RETURN_IF_EXCEPTION(thread_);
  Object* value = make();
  if (!thread_.has_exception()) field.store(thread_, object_.get(), value);
}

void ObjectBuilder::set_mirror(BootField& field, const Class& type) {
  set(field, [&] { return mirror_of(thread_, type); });
}

void ObjectBuilder::set_interned(BootField& field, std::string_view text) {
  if (text.data() != nullptr) set(field, [&] { return intern(thread_, text); });
}

void ObjectBuilder::set_bytes(BootField& field, Bytes bytes) {
  set(field, [&] { return new_byte_array(thread_, bytes); });
}

}  // namespace winnow::vm
