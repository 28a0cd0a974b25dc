// The chosen collector's barriers, in the two forms that a host needs. Both come from one template.
#pragma once

#include <cstddef>

#include "gc/api/roots.h"
#include "memory/fast_path_recorder.h"
#include "threads/thread.h"

namespace winnow::gc {

// For the interpreter and the runtime, through access.h. A null entry means the plain access.
struct BarrierTable {
  Object* (*load)(Thread&, Object* holder, Slot*) = nullptr;
  Object* (*load_weak)(Thread&, Object* holder, Slot*) = nullptr;
  Object* (*peek_weak)(Thread&, Object* holder, Slot*) = nullptr;
  void (*store)(Thread&, Object* holder, Slot*, Object* value) = nullptr;
  Object* (*compare_exchange)(Thread&, Object* holder, Slot*, Object* expected, Object* value) = nullptr;
  Object* (*exchange)(Thread&, Object* holder, Slot*, Object* value) = nullptr;
  void (*copy)(Thread&, Object* source, Slot* from, Object* target, Slot* to, size_t count) = nullptr;
  Object* (*load_root)(Thread&, RootCell*) = nullptr;
  Object* (*load_weak_root)(Thread&, RootCell*) = nullptr;
  void (*store_root)(Thread&, RootCell*, Object* value) = nullptr;
  Object* (*allocate)(Thread&, size_t bytes) = nullptr;  // returns null where the fast path gives up
};

// For the compiler. None is empty: a plain access is recorded like any other.
struct RecordedBarriers {
  FastPath load;              // (holder, slot) -> object
  FastPath load_weak;         // (holder, slot) -> object
  FastPath store;             // (holder, slot, value)
  FastPath initialize;        // as `store`, into a non-array that this thread allocated since its last safepoint
  FastPath compare_exchange;  // (holder, slot, expected, value) -> the object found
  FastPath exchange;          // (holder, slot, value) -> the object found
  FastPath load_root;         // (cell) -> object
  FastPath allocate;          // (bytes) -> zeroed memory; may give up
};

inline BarrierTable barrier_table;
const RecordedBarriers& recorded_barriers();

}  // namespace winnow::gc
