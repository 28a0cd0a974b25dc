// References from old objects to young ones, and to watched ones.
//
// The write barrier filters by the kinds of the two blocks, and logs the slot in the thread's sequential store
// buffer. A full buffer is sorted into an exact set. Invariant: when the world is stopped, each old slot that holds
// a young object is in that set or in a buffer. A thread that overwrites a logged slot logs it again if need be, so
// a buffer is sorted by what its slots hold *now*.
#pragma once

#include <span>

#include "gc/kit/barriers.h"
#include "gc/kit/slot_set.h"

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
  static constexpr size_t kCursorWord = 2;
  static constexpr size_t kBufferBytes = 4 * kKiB;  // a buffer is aligned to this

  explicit RememberedSet(const Blocks& blocks) : young(blocks.heap()), kinds(blocks.kinds()) {}

  static void attach(Thread& thread);
  void detach(Thread& thread);
  // Empties the buffer of the calling thread, or of a stopped one.
  void flush(Thread& thread);
  // The barrier's slow path.
  static void flush_full_buffer(uintptr_t self, uintptr_t thread);

  SlotSet young;
  const BlockKinds kinds;
  Watcher* watcher = nullptr;  // a collector that watches blocks sets it at start-up

 private:
  void sort(std::span<Slot*> slots);
};

template <class Self>
struct RememberingBarriers : PlainBarriers<Self> {
  explicit RememberingBarriers(RememberedSet& set) : set(set), kinds(set.kinds.table) {}

  template <class Ops, class Word>
  void after_write(Ops& ops, Word holder, Word slot, Word value) const {
    ops.when(kind_of(ops, holder) != static_cast<uint8_t>(BlockKind::kYoung),
             [&] { ops.rarely(kind_of(ops, value) > static_cast<uint8_t>(BlockKind::kOld), [&] { log(ops, slot); }); });
  }

  // Every new object is young.
  template <class Ops, class Word>
  void initialize(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    ops.store_slot(slot, ops.encode(value));
  }

  void copy(Thread& thread, Object* /*source*/, Slot* from, Object* target, Slot* to, size_t count) const {
    copy_slots(from, to, count);
    if (BlockKinds{kinds}[target] == BlockKind::kYoung) return;
    DirectOps ops(&thread);
    for (size_t index = 0; index < count; ++index) {
      const auto slot = reinterpret_cast<uintptr_t>(to + index);
      if (BlockKinds{kinds}[DirectOps::decode(DirectOps::load_slot(slot))] > BlockKind::kOld) log(ops, slot);
    }
  }

  template <class Ops, class Word>
  Word kind_of(Ops& ops, Word object) const {
    return ops.load8((object >> kBlockShift) + kinds);
  }

  template <class Ops, class Word>
  void log(Ops& ops, Word slot) const {
    const Word cursor = ops.thread() + thread_word_offset(RememberedSet::kCursorWord);
    const Word entry = ops.load64(cursor);
    ops.store64(entry, slot);
    const Word next = entry + sizeof(Slot*);
    ops.store64(cursor, next);
    ops.rarely((next & (RememberedSet::kBufferBytes - 1)) == 0,
               [&] { ops.call(&RememberedSet::flush_full_buffer, reinterpret_cast<uintptr_t>(&set), ops.thread()); });
  }

  RememberedSet& set;
  uintptr_t kinds;
};

struct GenerationalBarriers : RememberingBarriers<GenerationalBarriers> {
  using RememberingBarriers::RememberingBarriers;
};

}  // namespace winnow::gc
