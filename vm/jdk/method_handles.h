// Linking through java.lang.invoke. The class library turns each call site into a call to an adapter, and builds
// method handles on the Linker methods (member.h), which the interpreter and the compiler implement.
#pragma once

#include <cstdint>

#include "vm/jdk/boot_names.h"

namespace winnow::vm {

// Call `adapter`, a static method or a Linker, with the site's arguments and then the appendix, if it has one. The
// caller's loader keeps both alive. A null `adapter` means that an exception is pending.
struct LinkedCall {
  Method* adapter = nullptr;
  gc::RootCell* appendix = nullptr;
};

// Runs the bootstrap method each time. A failure is a LinkageError or another Error.
LinkedCall link_invokedynamic(JavaThread& thread, Class& caller, uint16_t index);
// For a reference that has resolved to the signature-polymorphic method `declared`.
LinkedCall link_polymorphic_call(JavaThread& thread, Class& caller, uint16_t index, Method& declared);

// A MethodType, MethodHandle or Dynamic constant, for resolve_constant to cache. A primitive is boxed.
Object* link_invoke_constant(JavaThread& thread, Class& caller, uint16_t index);

// The path from a method handle to the method that runs it.
inline BootField method_handle_form{"java/lang/invoke/MethodHandle", "form"};
inline BootField lambda_form_entry{"java/lang/invoke/LambdaForm", "vmentry"};
inline BootField member_name_target{"java/lang/invoke/MemberName", "vmTarget"};

}  // namespace winnow::vm
