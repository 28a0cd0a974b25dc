// Resolving symbolic references (JVMS 5.4.3), with access checks and loader constraints. Results are cached, and
// so are linkage errors. None of these initialises a class. On failure an exception is pending.
#pragma once

#include <cstdint>
#include <string_view>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

enum class InvokeKind : uint8_t { kStatic, kSpecial, kVirtual, kInterface };

Class* resolve_class(JavaThread& thread, Class& referrer, uint16_t index);
// Also makes the checks of the instruction in `accessor`: static or not, and who may write a final field.
Field* resolve_field(JavaThread& thread, Method& accessor, uint16_t index, bool is_static, bool is_write);
// Also makes the checks of the instruction. For kSpecial, it gives the method that will run.
Method* resolve_method(JavaThread& thread, Class& referrer, uint16_t index, InvokeKind kind);
// The cell that holds a String, Class, MethodType, MethodHandle or Dynamic constant; a primitive is boxed.
gc::RootCell* resolve_constant(JavaThread& thread, Class& referrer, uint16_t index);

// The class that a Class entry names, if resolving it would load nothing; else null. No safepoint, no checks.
Class* peek_class(Class& referrer, uint16_t index);

// By name, for method handles and JNI. A null `referrer` skips the access checks.
Field* resolve_field_in(JavaThread& thread, Class* referrer, Class& type, std::string_view name,
                        std::string_view descriptor);
Method* resolve_method_in(JavaThread& thread, Class* referrer, Class& type, std::string_view name,
                          std::string_view descriptor, InvokeKind kind);

// The method that a receiver of this class runs for a resolved method of an interface (JVMS 5.4.6). Raises the
// errors of invokeinterface, that for a receiver which lacks the method's interface included.
Method* select_interface_method(JavaThread& thread, Class& receiver, Method& resolved);

// Never fails: a class whose host is unusable is its own.
Class& nest_host(JavaThread& thread, Class& type);

// JVMS 5.4.4, modules included. No safepoint, no exception.
bool can_access_class(const Class& referrer, const Class& target);

}  // namespace winnow::vm
