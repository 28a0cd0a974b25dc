#include "gc/api/access.h"

#include "gc/kit/barriers.h"
#include "gc/kit/root_storage.h"

namespace winnow::gc {

Object* load_weak(Thread& thread, Object* holder, size_t offset) {
  Slot* slot = holder->slot(offset);
  return barrier_table.load_weak != nullptr ? barrier_table.load_weak(thread, holder, slot) : plain_load(slot);
}

Object* peek_weak(Thread& thread, Object* holder, size_t offset) {
  Slot* slot = holder->slot(offset);
  return barrier_table.peek_weak != nullptr ? barrier_table.peek_weak(thread, holder, slot) : plain_load(slot);
}

Object* compare_exchange(Thread& thread, Object* holder, size_t offset, Object* expected, Object* value) {
  if (barrier_table.compare_exchange != nullptr) {
    return barrier_table.compare_exchange(thread, holder, holder->slot(offset), expected, value);
  }
  return Slot::decode(
      DirectOps::compare_exchange_slot(holder->address() + offset, Slot::encode(expected), Slot::encode(value)));
}

Object* exchange(Thread& thread, Object* holder, size_t offset, Object* value) {
  if (barrier_table.exchange != nullptr) return barrier_table.exchange(thread, holder, holder->slot(offset), value);
  return Slot::decode(DirectOps::exchange_slot(holder->address() + offset, Slot::encode(value)));
}

void copy(Thread& thread, Object* source, size_t from_offset, Object* target, size_t to_offset, size_t count) {
  Slot* from = source->slot(from_offset);
  Slot* to = target->slot(to_offset);
  if (barrier_table.copy != nullptr) return barrier_table.copy(thread, source, from, target, to, count);
  copy_slots(from, to, count);
}

Object* load_weak_root(Thread& thread, RootCell* cell) {
  return barrier_table.load_weak_root != nullptr ? barrier_table.load_weak_root(thread, cell) : read_cell(*cell);
}

void store_root(Thread& thread, RootCell* cell, Object* value) {
  if (value != nullptr) RootChunk::of(cell).make_dirty();
  if (barrier_table.store_root != nullptr) return barrier_table.store_root(thread, cell, value);
  write_cell(*cell, value);
}

}  // namespace winnow::gc
