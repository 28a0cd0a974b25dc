// Small helpers for building the class library's objects from C++. Null means that an exception is pending.
#pragma once

#include <cstdint>
#include <span>

#include "support/function_ref.h"
#include "vm/jdk/boot_names.h"

namespace winnow::vm {

inline BootClass object_class{"java/lang/Object"};
inline BootClass class_class{"java/lang/Class"};
inline BootClass string_class{"java/lang/String"};

// Null for null. No safepoint.
inline Object* mirror_or_null(JavaThread& thread, const Class* type) {
  return type != nullptr ? mirror_of(thread, *type) : nullptr;
}

Object* new_array_of(JavaThread& thread, BootClass& component, size_t length);
// `element` makes each element in turn, in a handle scope of its own. It stops at the first exception.
Object* new_array_of(JavaThread& thread, BootClass& component, size_t length, FunctionRef<Object*(size_t)> element);
// A Class[]. The caller keeps the classes alive.
Object* new_class_array(JavaThread& thread, std::span<Class* const> classes);
// Null, with no exception, if bytes.data() is.
Object* new_byte_array(JavaThread& thread, Bytes bytes);

// Sets the fields of an object to values whose making may collect or fail. After a failure it makes no more.
class ObjectBuilder {
 public:
  ObjectBuilder(JavaThread& thread, Handle object) : thread_(thread), object_(object) {}
  // Runs no constructor.
  ObjectBuilder(JavaThread& thread, BootClass& type)
      : ObjectBuilder(thread, thread.handle(type.new_instance(thread))) {}

  void set(BootField& field, FunctionRef<Object*()> make);
  void set_mirror(BootField& field, const Class& type);
  void set_interned(BootField& field, std::string_view text);  // null if text.data() is
  void set_bytes(BootField& field, Bytes bytes);
  template <class T>
  void set_primitive(BootField& field, T value) {
    if (!thread_.has_exception()) field.in<T>(object_.get()) = value;
  }

  Object* result() const { return thread_.has_exception() ? nullptr : object_.get(); }

 private:
  JavaThread& thread_;
  Handle object_;
};

}  // namespace winnow::vm
