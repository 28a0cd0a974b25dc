// Making objects. Each function may collect; null means that an exception is pending.
#pragma once

#include <cstdint>
#include <span>

#include "gc/api/access.h"
#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

inline Object* with_header(Object* memory, const Class& type) {
  memory->header_word().store(Header(low_address(&type), 0).bits(), kRelaxed);
  return memory;
}

// `bytes` is a multiple of 8. The object has its header and is otherwise zero.
Object* allocate_object(JavaThread& thread, const Class& type, size_t bytes);

// As `allocate_object` and `new_array`, but null means that the heap is full, and nothing is raised.
Object* try_allocate_object(JavaThread& thread, const Class& type, size_t bytes);
Object* try_new_array(JavaThread& thread, const Class& array_class, int32_t length);

// The class is concrete; the caller has initialised it. Object.<init> registers the object for finalization.
inline Object* new_instance(JavaThread& thread, const Class& type) {
  return allocate_object(thread, type, type.base_size);
}
// These raise NegativeArraySizeException too.
Object* new_array(JavaThread& thread, const Class& array_class, int32_t length);
Object* new_multi_array(JavaThread& thread, const Class& array_class, std::span<const int32_t> lengths);

// Object.clone().
Object* clone_object(JavaThread& thread, Handle original);
// Puts an object whose class has a finalizer under the class library's watch.
void register_finalizer(JavaThread& thread, Handle object);

}  // namespace winnow::vm
