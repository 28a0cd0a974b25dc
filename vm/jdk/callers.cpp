// Natives that ask who is calling: caller-sensitive methods, and access control.
#include <vector>

#include "vm/jdk/builtins.h"
#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/stack_walk.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kController = "java/security/AccessController";
constexpr std::string_view kContext = "java/security/AccessControlContext";

BootClass domain_class{"java/security/ProtectionDomain"};
BootClass context_class{kContext};
BootField context_domains{kContext, "context"};
BootField context_is_privileged{kContext, "isPrivileged"};
BootField context_is_authorized{kContext, "isAuthorized"};
BootField context_privileged_context{kContext, "privilegedContext"};
BootField mirror_protection_domain{"java/lang/Class", "protectionDomain"};
BootField thread_inherited_context{"java/lang/Thread", "inheritedAccessControlContext"};
BootMethod check_context{kController, "checkContext",
                         "(Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/security/AccessControlContext;"};
BootMethod run_action{"java/security/PrivilegedAction", "run", "()Ljava/lang/Object;"};
BootMethod run_exception_action{"java/security/PrivilegedExceptionAction", "run", "()Ljava/lang/Object;"};

bool is_boot_class(const Class& type, std::string_view name) { return type.name == name && type.loader->is_boot(); }

bool extends(const Class& type, std::string_view boot_class) {
  return is_boot_class(type, boot_class) || (type.super != nullptr && extends(*type.super, boot_class));
}

// Frames of reflection and method handles, which pass a call on for someone else.
bool is_go_between(const Method& method) {
  return method.is_lambda_form || method.linker != Linker::kNone ||
         (method.name == "invoke" && is_boot_class(*method.holder, "java/lang/reflect/Method")) ||
         extends(*method.holder, "jdk/internal/reflect/MethodAccessorImpl");
}

// The stack starts with Reflection.getCallerClass and the method that asks.
Object* caller_class(JavaThread& thread) {
  unsigned depth = 0;
  bool may_ask = true;
  const Class* caller = nullptr;
  walk_stack(thread, [&](const StackFrame& frame) {
    if (depth == 1) may_ask = frame.method->is_caller_sensitive;
    if (depth++ >= 2 && !is_go_between(*frame.method)) caller = frame.method->holder;
    return may_ask && caller == nullptr;
  });
  if (!may_ask) raise(thread, "java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
  return mirror_or_null(thread, caller);
}

Object* class_context(JavaThread& thread) {
  std::vector<Class*> classes;
  walk_stack(thread, [&](const StackFrame& frame) {
    if (!frame.method->is_native() && !is_go_between(*frame.method)) classes.push_back(frame.method->holder);
    return true;
  });
  return new_class_array(thread, classes);
}

Object* latest_user_defined_loader(JavaThread& thread) {
  Object* loader = nullptr;
  walk_stack(thread, [&](const StackFrame& frame) {
    const Class& holder = *frame.method->holder;
    if (!holder.loader->principal().is_privileged() && !holder.is_magic_accessor)
      loader = holder.loader->java_object(thread);
    return loader == nullptr;
  });
  return loader;
}

// Access control needs the arguments of each AccessController.executePrivileged on the stack. That method is a
// builtin, so that neither tier has to expose its variables.
struct PrivilegedCall {
  Handle context;
  Handle caller;
  const PrivilegedCall* outer;
};
[[gnu::tls_model("initial-exec")]] thread_local const PrivilegedCall* innermost_privileged_call = nullptr;

template <BootMethod& kRun>
Object* execute_privileged(JavaThread& thread, Handle action, Handle context, Handle caller) {
  const PrivilegedCall call{context, caller, innermost_privileged_call};
  innermost_privileged_call = &call;
  if (context) context.set(check_context.call(thread, context, caller).object());
  if (!action && !thread.has_exception()) raise_null_pointer(thread);
  Object* result = thread.has_exception() ? nullptr : kRun.call_virtual(thread, action).object();
  innermost_privileged_call = call.outer;
  return result;
}

Object* domain_of(JavaThread& thread, Object* mirror) {
  return mirror != nullptr ? mirror_protection_domain.load(thread, mirror) : nullptr;
}

// The domains on the stack, as far as the innermost privileged call. Null stands for all permissions.
Object* stack_context(JavaThread& thread) {
  const PrivilegedCall* privileged = nullptr;
  std::vector<Handle> domains;
  walk_stack(thread, [&](const StackFrame& frame) {
    const Class& holder = *frame.method->holder;
    if (frame.method->name == "executePrivileged" && is_boot_class(holder, kController)) {
      privileged = innermost_privileged_call;
    }
    Object* domain = domain_of(thread, privileged != nullptr ? privileged->caller.get() : mirror_of(thread, holder));
    if (domain != nullptr && (domains.empty() || domains.back().get() != domain))
      domains.push_back(thread.handle(domain));
    return privileged == nullptr;
  });
  if (domains.empty() && privileged != nullptr && !privileged->context) return nullptr;

  ObjectBuilder builder(thread, context_class);
  builder.set_primitive(context_is_privileged, privileged != nullptr);
  builder.set_primitive(context_is_authorized, true);
  if (privileged != nullptr) builder.set(context_privileged_context, [&] { return privileged->context.get(); });
  if (!domains.empty()) {
    builder.set(context_domains, [&] {
      return new_array_of(thread, domain_class, domains.size(), [&](size_t index) { return domains[index].get(); });
    });
  }
  return builder.result();
}

Object* inherited_context(JavaThread& thread) { return thread_inherited_context.load(thread, thread.java_object); }

const BuiltinTable reflection_table{"jdk/internal/reflect/Reflection",
                                    {{"getCallerClass", "()Ljava/lang/Class;", builtin<caller_class>}}};
const BuiltinTable controller_table{
    kController,
    {{"executePrivileged",
      "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;",
      builtin<execute_privileged<run_action>>},
     {"executePrivileged",
      "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/"
      "Object;",
      builtin<execute_privileged<run_exception_action>>}}};

}  // namespace

JVM_EXPORT jobject JVM_GetCallerClass(JNIEnv* env) { return enter<caller_class>(env); }
JVM_EXPORT jobject JVM_GetClassContext(JNIEnv* env) { return enter<class_context>(env); }
JVM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) { return enter<latest_user_defined_loader>(env); }
JVM_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv* env, jclass) { return enter<stack_context>(env); }
JVM_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv* env, jclass) { return enter<inherited_context>(env); }

}  // namespace winnow::vm
