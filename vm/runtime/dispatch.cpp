#include "vm/runtime/dispatch.h"

#include "threads/mutex.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

Mutex writers;

DispatchTable& new_table(Loader& loader, uint32_t capacity) {
  return *new (loader.allocate(sizeof(DispatchTable) + capacity * sizeof(uint64_t))) DispatchTable{capacity - 1, 0};
}

void insert(DispatchTable& table, uint64_t entry) {
  uint32_t index = metadata_hash(from_low_address<Method>(entry));
  while (table.entries()[index & table.mask].load(kRelaxed) != 0) ++index;
  table.entries()[index & table.mask].store(entry, kRelease);
  ++table.count;
}

void remember(Class& receiver, const Method& selector, const Method& target) {
  const Locked locked(writers);
  DispatchTable* table = &DispatchTable::of(receiver);
  if (table->find(&selector) != nullptr) return;
  // A sparse table, since compiled code inlines only the first probe.
  if (4 * table->count >= table->mask) {
    DispatchTable& larger = new_table(*receiver.loader, table->mask == 0 ? 8 : 4 * (table->mask + 1));
    for (uint32_t index = 0; index <= table->mask; ++index) {
      if (const uint64_t entry = table->entries()[index].load(kRelaxed)) insert(larger, entry);
    }
    table = &larger;
  }
  insert(*table, uint64_t{low_address(&target)} << 32 | low_address(&selector));
  receiver.dispatch_table.store(low_address(table), kRelease);
}

}  // namespace

void DispatchTable::start_empty(Class& type) {
  static const DispatchTable& empty = new_table(Loader::boot(), 1);
  type.dispatch_table.store(low_address(&empty), kRelaxed);
}

Method* dispatch(JavaThread& thread, Class& receiver, Method& resolved) {
  if (!resolved.holder->is_interface() || resolved.is_static()) {
    return resolved.vtable_index == Method::kNoVtableIndex ? &resolved : &*receiver.vtable()[resolved.vtable_index];
  }
  Method* target = DispatchTable::of(receiver).find(&resolved);
  if (target == nullptr) {
    target = select_interface_method(thread, receiver, resolved);
    if (target != nullptr) remember(receiver, resolved, *target);
  }
  return target;
}

}  // namespace winnow::vm
