// The VM's side of a class loader. It owns the metadata, roots and compiled code of the classes that it defines,
// and all of them go when it is unloaded.
#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <string_view>

#include "gc/api/roots.h"
#include "support/function_ref.h"
#include "vm/runtime/class.h"
#include "vm/runtime/handle.h"

namespace winnow::vm {

class Loader {
 public:
  static Loader& boot();
  // Makes it on first use; null gives the boot loader. No safepoint.
  static Loader& of(JavaThread& thread, Object* class_loader);

  // Its java.lang.ClassLoader; null for the boot loader. No safepoint.
  Object* java_object(JavaThread& thread) const;

  // The boot, platform and application loaders are never unloaded.
  bool is_permanent() const;
  gc::RootSet& roots() const;
  // A new cell in its roots.
  gc::RootCell* add_root(JavaThread& thread, Object* object);

  // Zeroed metadata in the low space, from any thread, with no safepoint. It does not fail: limits are enforced
  // when a class is defined. No destructor is run.
  void* allocate(size_t bytes, size_t alignment = 8);
  template <class T>
  std::span<T> allocate_array(size_t count) {
    T* elements = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
    for (size_t i = 0; i < count; ++i) new (elements + i) T();
    return {elements, count};
  }
  template <class T>
  T* create() {
    return allocate_array<T>(1).data();
  }

  // A class that it has defined or initiated, or null. No safepoint.
  Class* find_loaded(std::string_view name) const;
};

// Every class of every loader, arrays and hidden classes included. `visit` must not reach a safepoint.
void for_each_class(FunctionRef<void(Class&)> visit);

// Frees the loaders whose roots are dead, after calling forget_dead_classes (calls.h). The world is stopped.
void unload_dead_loaders();

}  // namespace winnow::vm
