// java.lang.ClassLoader, as class loading uses it. Only the last two functions reach a safepoint.
#pragma once

#include <string>
#include <string_view>

#include "gc/api/access.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

class Loader;
struct Class;

enum class LoaderKind : uint8_t {
  kPlatform,
  kApplication,
  kReflection,  // holds one accessor that reflection has generated
  kOther,
};
LoaderKind loader_kind(const Object* class_loader);

Atomic<Loader*>& loader_link(const Object* class_loader);
// Makes the collector keep these roots for as long as the Java loader lives.
void set_loader_roots(const Object* class_loader, gc::RootSet& roots);

bool is_parallel_capable(JavaThread& thread, Object* class_loader);
Object* parent_loader(JavaThread& thread, Object* class_loader);
Object* unnamed_module_of(JavaThread& thread, Object* class_loader);
std::string loader_name(JavaThread& thread, Object* class_loader);

// `name` has slashes. Gives a mirror, or null.
Object* call_load_class(JavaThread& thread, Handle class_loader, std::string_view name);

// Lets the security manager, if there is one, refuse a class that `loader` has given to code of this protection domain.
bool check_package_access(JavaThread& thread, const Loader& loader, const Class& type, Object* protection_domain);

}  // namespace winnow::vm
