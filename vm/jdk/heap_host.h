// The VM as the collector's host.
#pragma once

#include "gc/api/host.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

gc::Host& heap_host();

// Tells the host where the fields of java.lang.ref are. Call it before any Java code runs.
void load_reference_classes(JavaThread& thread);

}  // namespace winnow::vm
