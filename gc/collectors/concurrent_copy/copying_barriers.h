// The barriers. A load tests the kind of the loaded object's block, so it needs no spare bit in a reference and no
// flag for the phase. Its slow path forwards the object and *heals* the slot. A store tests one flag of the thread.
#pragma once

#include "gc/collectors/concurrent_copy/relocation.h"
#include "gc/collectors/concurrent_copy/stage.h"

namespace winnow::gc {

template <class Self>
struct HealingBarriers : BlockBarriers<Self> {
  HealingBarriers(BlockKinds kinds, const LiveMap& map, Relocation& relocation)
      : BlockBarriers<Self>(kinds), map(map), relocation(relocation) {}

  template <class Ops, class Word>
  Word load(Ops& ops, Word /*holder*/, Word slot) const {
    return heal_if_condemned(ops, &heal_slot, slot, ops.decode(ops.load_slot(slot)));
  }
  template <class Ops, class Word>
  Word load_root(Ops& ops, Word cell) const {
    return heal_if_condemned(ops, &heal_cell, cell, ops.load64(cell));
  }

  template <class Ops, class Word>
  Word peek_weak(Ops& ops, Word /*holder*/, Word slot) const {
    return heal_if_condemned(ops, &heal_slot, slot, unless_dead(ops, ops.decode(ops.load_slot(slot))));
  }
  template <class Ops, class Word>
  Word load_weak_root(Ops& ops, Word cell) const {
    return heal_if_condemned(ops, &heal_cell, cell, unless_dead(ops, ops.load64(cell)));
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
  // Whatever the collector may be reading is written a slot at a time. Only the update reads young objects.
  void copy(Thread& thread, Object* source, Slot* from, Object* target, Slot* to, size_t count) const {
    const Stage stage = stage_of(thread);
    if ((stage == Stage::kIdle || stage == Stage::kMarking) && BlockKinds{this->kinds}[target] == BlockKind::kYoung) {
      return copy_slots(from, to, count);
    }
    DirectOps ops(&thread);
    for (size_t step = 0; step < count; ++step) {
      const size_t index = to < from ? step : count - 1 - step;
      const uintptr_t value = load(ops, source->address(), reinterpret_cast<uintptr_t>(from + index));
      DirectOps::store_slot(reinterpret_cast<uintptr_t>(to + index), DirectOps::encode(value));
      static_cast<const Self&>(*this).snoop(ops, value);
    }
  }

  const LiveMap& map;
  Relocation& relocation;

 private:
  template <class Ops, class Word>
  Word unless_dead(Ops& ops, Word object) const {
    return ops.rarely(is_in_stage(ops, Stage::kClearing), object,
                      [&] { return ops.call(&null_if_dead, this->kinds, reinterpret_cast<uintptr_t>(&map), object); });
  }
  static uintptr_t null_if_dead(uintptr_t kinds, uintptr_t map, uintptr_t object) {
    if (object == 0 || BlockKinds{kinds}[object] == BlockKind::kYoung) return object;
    return reinterpret_cast<const LiveMap*>(map)->test(object) ? object : 0;
  }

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

  template <class Ops, class Word>
  void snoop(Ops& ops, Word value) const {
    ops.rarely(is_in_stage(ops, Stage::kSnooping), [&] { keep_alive(ops, value); });
  }

  // A plain store is frequent, so outside marking it makes one test for both hooks.
  template <class Ops, class Word>
  void store(Ops& ops, Word holder, Word slot, Word value) const {
    while_marking(ops, [&] {
      keep_overwritten_alive(ops, holder, slot);
      snoop(ops, value);
    });
    ops.store_slot(slot, ops.encode(value));
  }
  template <class Ops, class Word>
  void after_write(Ops& ops, Word /*holder*/, Word /*slot*/, Word value) const {
    snoop(ops, value);
  }
  template <class Ops, class Word>
  void store_root(Ops& ops, Word cell, Word value) const {
    Snapshotting::store_root(ops, cell, value);
    snoop(ops, value);
  }
};

}  // namespace winnow::gc
