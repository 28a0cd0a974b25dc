// java.lang.ClassLoader, as class loading uses it. Only call_load_class reaches a safepoint.
#pragma once

#include <string>
#include <string_view>

#include "gc/api/access.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

class Loader;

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

}  // namespace winnow::vm
