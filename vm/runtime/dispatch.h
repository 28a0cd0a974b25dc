// Interface calls. Each class has a hash table from an interface's method to its own, filled in as calls are made.
//
// Readers take no lock. An entry is one word that is written once, and a table that has been outgrown stays valid
// until its class is unloaded. Release stores publish both.
#pragma once

#include <cstdint>

#include "vm/runtime/class.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {

struct DispatchTable {
  static void start_empty(Class& type);
  static DispatchTable& of(const Class& type) {
    return *from_low_address<DispatchTable>(type.dispatch_table.load(kAcquire));
  }

  // Null if no call has been made yet.
  Method* find(const Method* selector) {
    for (uint32_t index = metadata_hash(selector);; ++index) {
      const uint64_t entry = entries()[index & mask].load(kAcquire);
      if (entry == 0 || static_cast<uint32_t>(entry) == low_address(selector)) [[likely]] {
        return from_low_address<Method>(entry >> 32);
      }
    }
  }

  // They follow the table: the selector's low address in the low half, and the target's in the high half.
  Atomic<uint64_t>* entries() { return reinterpret_cast<Atomic<uint64_t>*>(this + 1); }

  uint32_t mask;
  uint32_t count;
};

}  // namespace winnow::vm
