// Primitives whose type is known only at run time: in fields, in arrays and in their wrapper classes.
#pragma once

#include <optional>

#include "vm/classfile/descriptor.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

struct Primitive {
  BasicType type;
  Value value;

  // These four reach no safepoint.
  static Primitive read(const void* address, BasicType type);
  void write(void* address) const;
  // Nothing if the object is not a box.
  static std::optional<Primitive> unbox(const Object* object);
  // Nothing unless the conversion is an identity or a widening (JLS 5.1.2).
  std::optional<Primitive> widen(BasicType target) const;

  // A new box; null if an exception is pending.
  Object* box(JavaThread& thread) const;
};

}  // namespace winnow::vm
