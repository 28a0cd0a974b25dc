// The objects of java.lang.reflect that stand for members. Null means that an exception is pending.
#pragma once

#include <string_view>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// A java.lang.reflect.Method or Constructor, and a Field.
Object* reflect_method(JavaThread& thread, Method& method);
Object* reflect_field(JavaThread& thread, Field& field);

// The other way. No safepoint.
Method& reflected_method(JavaThread& thread, Object* executable);
Field& reflected_field(JavaThread& thread, Object* field);

// An instance whose constructor has not run, after the checks and the initialisation that reflection calls for.
Object* instantiate(JavaThread& thread, Class& type);

// A Class[] of a method descriptor's parameter types, as `loader` sees them.
Object* parameter_classes(JavaThread& thread, Loader& loader, std::string_view descriptor);

// A final field that not even reflection may write.
inline bool is_trusted_final(const Field& field) {
  return field.is_final() && (field.is_static() || field.holder->is_hidden || field.holder->is_record);
}

}  // namespace winnow::vm
