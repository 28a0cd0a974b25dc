// The load barrier. It tests the kind of the loaded object's block, so it needs no spare bit in a reference and no
// flag for the phase. Its slow path forwards the object and *heals* the slot.
#pragma once

#include "gc/collectors/concurrent_copy/relocation.h"
#include "gc/kit/snapshot.h"

namespace winnow::gc {

template <class Self>
struct HealingBarriers : BlockBarriers<Self> {
  HealingBarriers(BlockKinds kinds, Relocation& relocation) : BlockBarriers<Self>(kinds), relocation(relocation) {}

  template <class Ops, class Word>
  Word load(Ops& ops, Word /*holder*/, Word slot) const {
    return heal_if_condemned(ops, &heal_slot, slot, ops.decode(ops.load_slot(slot)));
  }
  template <class Ops, class Word>
  Word load_root(Ops& ops, Word cell) const {
    return heal_if_condemned(ops, &heal_cell, cell, ops.load64(cell));
  }

  // A slot that has been loaded holds no old address, so these then find and compare only new ones.
  template <class Ops, class Word>
  Word compare_exchange(Ops& ops, Word holder, Word slot, Word expected, Word value) const {
    load(ops, holder, slot);
    return BlockBarriers<Self>::compare_exchange(ops, holder, slot, expected, value);
  }
  template <class Ops, class Word>
  Word exchange(Ops& ops, Word holder, Word slot, Word value) const {
    load(ops, holder, slot);
    return BlockBarriers<Self>::exchange(ops, holder, slot, value);
  }
  // Only the update reads young objects. Whatever the collector may be reading is written a slot at a time.
  void copy(Thread& thread, Object* source, Slot* from, Object* target, Slot* to, size_t count) const {
    if (!relocation.is_active() && BlockKinds{this->kinds}[target] == BlockKind::kYoung)
      return copy_slots(from, to, count);
    DirectOps ops(&thread);
    for (size_t step = 0; step < count; ++step) {
      const size_t index = to < from ? step : count - 1 - step;
      const uintptr_t value = load(ops, source->address(), reinterpret_cast<uintptr_t>(from + index));
      DirectOps::store_slot(reinterpret_cast<uintptr_t>(to + index), DirectOps::encode(value));
    }
  }

  Relocation& relocation;

 private:
  template <class Ops, class Word, class Heal>
  Word heal_if_condemned(Ops& ops, Heal heal, Word place, Word object) const {
    return ops.rarely(this->kind_of(ops, object) == static_cast<uint8_t>(BlockKind::kFromOld), object, [&] {
      return ops.call(heal, reinterpret_cast<uintptr_t>(&relocation), ops.thread(), place, object);
    });
  }

  static uintptr_t forward(uintptr_t relocation, uintptr_t thread, uintptr_t object) {
    Span& buffer = Relocation::buffer_of(*reinterpret_cast<Thread*>(thread));
    return reinterpret_cast<Relocation*>(relocation)->forward(Object::at(object), buffer)->address();
  }
  // If a swap fails, another thread has healed or written the place.
  static uintptr_t heal_slot(uintptr_t relocation, uintptr_t thread, uintptr_t slot, uintptr_t object) {
    const uintptr_t moved = forward(relocation, thread, object);
    if (moved != object) DirectOps::compare_exchange_slot(slot, DirectOps::encode(object), DirectOps::encode(moved));
    return moved;
  }
  static uintptr_t heal_cell(uintptr_t relocation, uintptr_t thread, uintptr_t cell, uintptr_t object) {
    const uintptr_t moved = forward(relocation, thread, object);
    if (moved != object) DirectOps::compare_exchange64(cell, object, moved);
    return moved;
  }
};

struct CopyingBarriers : Snapshotting<HealingBarriers<CopyingBarriers>> {
  using Snapshotting::Snapshotting;
};

}  // namespace winnow::gc
