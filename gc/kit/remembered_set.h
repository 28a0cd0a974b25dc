// References from old objects to young ones, and to watched ones.
//
// The write barrier filters by the kinds of the two blocks, and logs the slot in the thread's sequential store
// buffer. A full buffer is sorted into an exact set. Invariant: when the world is stopped, each old slot that holds
// a young object is in that set or in a buffer. A thread that overwrites a logged slot logs it again if need be, so
// a buffer is sorted by what its slots hold *now*.
#pragma once

#include <span>

#include "gc/kit/slot_set.h"
#include "gc/kit/thread_buffer.h"

namespace winnow::gc {

// Hears of old slots that have come to hold an object in a watched block. Mutators and workers call it at once.
class Watcher {
 public:
  virtual void record(std::span<Slot* const> slots) = 0;

 protected:
  ~Watcher() = default;
};

class RememberedSet {
 public:
  using Buffer = ThreadBuffer<RememberedSet, Slot*, 2>;

  explicit RememberedSet(const Blocks& blocks) : young(blocks.heap()), kinds(blocks.kinds()) {}

  void consume(std::span<Slot*> slots);

  SlotSet young;
  const BlockKinds kinds;
  Watcher* watcher = nullptr;  // a collector that watches blocks sets it at start-up
};

// For a collector that allocates in young blocks, and whose write barriers pass over young objects.
template <class Self>
struct BlockBarriers : PlainBarriers<Self> {
  explicit BlockBarriers(BlockKinds kinds) : kinds(kinds.table) {}

  template <class Ops, class Word>
  void initialize(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    ops.store_slot(slot, ops.encode(value));
  }

  template <class Ops, class Word>
  Word kind_of(Ops& ops, Word object) const {
    return ops.load8((object >> kBlockShift) + kinds);
  }

  uintptr_t kinds;
};

template <class Self>
struct RememberingBarriers : BlockBarriers<Self> {
  using BlockBarriers<Self>::kind_of;
  using BlockBarriers<Self>::kinds;

  explicit RememberingBarriers(RememberedSet& set) : BlockBarriers<Self>(set.kinds), set(set) {}

  template <class Ops, class Word>
  void after_write(Ops& ops, Word holder, Word slot, Word value) const {
    ops.when(kind_of(ops, holder) != static_cast<uint8_t>(BlockKind::kYoung), [&] {
      ops.rarely(kind_of(ops, value) > static_cast<uint8_t>(BlockKind::kOld),
                 [&] { RememberedSet::Buffer::log(ops, set, slot); });
    });
  }

  void copy(Thread& thread, Object* /*source*/, Slot* from, Object* target, Slot* to, size_t count) const {
    const BlockKinds kind{kinds};
    if (kind[target] == BlockKind::kYoung) return copy_slots(from, to, count);
    DirectOps ops(&thread);
    for (size_t step = 0; step < count; ++step) {
      const size_t index = to < from ? step : count - 1 - step;
      const auto slot = reinterpret_cast<uintptr_t>(to + index);
      const uintptr_t bits = DirectOps::load_slot(reinterpret_cast<uintptr_t>(from + index));
      DirectOps::store_slot(slot, bits);
      if (kind[Slot::decode_not_null(bits)] > BlockKind::kOld) RememberedSet::Buffer::log(ops, set, slot);
    }
  }

  RememberedSet& set;
};

struct GenerationalBarriers : RememberingBarriers<GenerationalBarriers> {
  using RememberingBarriers::RememberingBarriers;
};

}  // namespace winnow::gc
