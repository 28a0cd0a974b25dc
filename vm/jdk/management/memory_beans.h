// The beans of memory pools and of their managers. A bean is known by its name. Each kind of collection is one
// manager, of all the heap's pools; class metadata and machine code have a pool and a manager each.
#pragma once

#include "gc/api/heap.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm::management {

// A GcInfo has to carry some attribute of the VM's own. Ours is the number of workers.
constexpr int kCollectionAttributeCount = 1;

// No safepoint in these two.
gc::CycleReport cycle_of(JavaThread& thread, Object* collector_bean);
void reset_peak(JavaThread& thread, Object* pool_bean);

}  // namespace winnow::vm::management
