// Every reference access that a host makes from C++. The thread is running; none of these reaches a safepoint.
// Loads acquire and stores release: a volatile store adds its own fence.
#pragma once

#include <cstddef>

#include "gc/api/barrier_set.h"
#include "memory/fast_path.h"

namespace winnow::gc {

inline Object* plain_load(Slot* slot) { return Slot::decode(DirectOps::load_slot(reinterpret_cast<uintptr_t>(slot))); }

inline Object* load(Thread& thread, Object* holder, size_t offset) {
  Slot* slot = holder->slot(offset);
  if (barrier_table.load != nullptr) [[unlikely]] {
    return barrier_table.load(thread, holder, slot);
  }
  return plain_load(slot);
}

inline void store(Thread& thread, Object* holder, size_t offset, Object* value) {
  if (barrier_table.store != nullptr) return barrier_table.store(thread, holder, holder->slot(offset), value);
  DirectOps::store_slot(holder->address() + offset, Slot::encode(value));
}

// Reads a referent and keeps it alive.
Object* load_weak(Thread& thread, Object* holder, size_t offset);
// Reads a referent only to compare it.
Object* peek_weak(Thread& thread, Object* holder, size_t offset);

// Sequentially consistent. Each returns the object that it found.
Object* compare_exchange(Thread& thread, Object* holder, size_t offset, Object* expected, Object* value);
Object* exchange(Thread& thread, Object* holder, size_t offset, Object* value);

// Copies `count` slots. The ranges may overlap.
void copy(Thread& thread, Object* source, size_t from_offset, Object* target, size_t to_offset, size_t count);

// From a strong or conditional set.
inline Object* load_root(Thread& thread, RootCell* cell) {
  if (barrier_table.load_root != nullptr) [[unlikely]] {
    return barrier_table.load_root(thread, cell);
  }
  return Object::at(DirectOps::load64(reinterpret_cast<uintptr_t>(cell)));
}
// From a weak set; keeps the object alive.
Object* load_weak_root(Thread& thread, RootCell* cell);
// Whether a weak cell is null, without reviving its object. Also valid in Host::after_collection.
inline bool is_cleared(const RootCell* cell) { return DirectOps::load64(reinterpret_cast<uintptr_t>(cell)) == 0; }
// Into a set of any kind.
void store_root(Thread& thread, RootCell* cell, Object* value);

// Zeroed memory from the thread's own buffer, or null: then call `allocate_slow`. `bytes` is a multiple of 8. The
// caller writes the header, and an array's length, before the next safepoint.
inline Object* allocate_fast(Thread& thread, size_t bytes) {
  if (barrier_table.allocate != nullptr) [[unlikely]] {
    return barrier_table.allocate(thread, bytes);
  }
  const uintptr_t start = thread.tlab.top;
  if (start + bytes > thread.tlab.end) return nullptr;
  thread.tlab.top = start + bytes;
  return Object::at(start);
}

}  // namespace winnow::gc
