// A java.lang.invoke.MemberName stands for a Method or a Field, which its `clazz` keeps alive.
#pragma once

#include <string_view>

#include "vm/jdk/method_handles.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {

// None of these reaches a safepoint.

template <class Target>
Target& target_of(const Object* member_name) {
  return *from_low_address<Target>(member_name_target.in<uint32_t>(member_name));
}

// How a method handle of this kind (JVMS 5.4.3.5) calls its method.
InvokeKind invoke_kind(int32_t reference_kind);

// Makes it stand for an ordinary call of the method. Its name and type are filled in on demand.
void bind_member_name(JavaThread& thread, Object* member_name, const Method& method);

// The Linker that a method of MethodHandle stands for at a call with this descriptor; null if it is none.
Method* find_linker(Class& holder, std::string_view name, std::string_view descriptor);

}  // namespace winnow::vm
