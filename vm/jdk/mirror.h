// Making a class's java.lang.Class. mirror_of and class_of_mirror are in class.h.
#pragma once

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Also lays out the static fields. False if the heap is full. Before start_making_mirrors it does nothing.
bool create_mirror(JavaThread& thread, Class& type, Handle protection_domain, Handle class_data);

// Call it once java.lang.Class is loaded. The classes that were loaded on the way to it get their mirrors now.
void start_making_mirrors(JavaThread& thread);

Object* protection_domain_of(JavaThread& thread, const Class& type);

// Does nothing if the class has no mirror yet. No safepoint.
void set_mirror_module(JavaThread& thread, const Class& type);

}  // namespace winnow::vm
