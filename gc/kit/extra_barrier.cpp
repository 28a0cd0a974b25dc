#include "gc/kit/extra_barrier.h"

#include <bit>
#include <cstring>

#include "gc/kit/barriers.h"
#include "gc/kit/blocks.h"
#include "gc/kit/snapshot.h"
#include "support/counter.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<std::string> extra_barrier{"ExtraBarrier", "none",
                                  "Add a barrier, only to measure it: card, object, field, snapshot or load"};
Counter slow_paths{"gc.extra_barrier_slow_paths"};

constexpr unsigned kCardShift = 9;
constexpr unsigned kSlotShift = std::countr_zero(sizeof(Slot));

// One byte for each 2^shift bytes, from address zero to the end of the heap.
struct Table {
  std::unique_ptr<SideTableMemory> memory;
  unsigned shift = 0;
  Span heap;
  std::vector<bool> armed_blocks;  // empty unless the barrier logs
};

Table& table() {
  static auto* const instance = new Table;  // threads may outlive static destructors
  return *instance;
}

uintptr_t reserve_table(Span heap, unsigned shift, bool logs) {
  table() = {std::make_unique<SideTableMemory>((heap.end >> shift) + 1), shift, heap,
             std::vector<bool>(logs ? heap.size() / kBlockSize : 0)};
  return table().memory->span().start;
}

void count_slow_path(uintptr_t /*object*/) { slow_paths.add(); }

struct CardBarriers : PlainBarriers<CardBarriers> {
  template <class Ops, class Word>
  void after_write(Ops& ops, Word /*holder*/, Word slot, Word /*value*/) const {
    ops.store8(cards + (slot >> kCardShift), 1);
  }

  uintptr_t cards;
};

// The first write to a survivor, or to each of its slots, finds its *unlogged* bit set. The slow path clears that
// atomically, and counts where a collector would append to a log.
template <bool kEachField>
struct LoggingBarriers : PlainBarriers<LoggingBarriers<kEachField>> {
  static constexpr unsigned kShift = kEachField ? kSlotShift : kObjectAlignmentShift;

  template <class Ops, class Word>
  void before_write(Ops& ops, Word holder, Word slot) const {
    const Word index = (kEachField ? slot : holder) >> kShift;
    ops.rarely(((ops.load8(bits + (index >> 3)) >> (index & 7)) & 1) != 0, [&] { ops.call(&log, bits, index); });
  }

  // A new object is never unlogged.
  template <class Ops, class Word>
  void initialize(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    ops.store_slot(slot, ops.encode(value));
  }

  static void log(uintptr_t bits, uintptr_t index) {
    atomic_at<uint8_t>(bits + (index >> 3)).fetch_and(~(1U << (index & 7)), kRelaxed);
    slow_paths.add();
  }

  uintptr_t bits;
};

// As between two marking cycles: the flag is never set.
struct IdleSnapshotBarriers : PlainBarriers<IdleSnapshotBarriers> {
  template <class Ops, class Word>
  void before_write(Ops& ops, Word /*holder*/, Word slot) const {
    ops.rarely(ops.load64(ops.thread() + thread_word_offset(SnapshotQueue::kActiveWord)) != 0,
               [&] { ops.call(&count_slow_path, ops.decode(ops.load_slot(slot))); });
  }

  template <class Ops, class Word>
  void initialize(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    ops.store_slot(slot, ops.encode(value));
  }

  void copy(Thread& /*thread*/, Object* /*source*/, Slot* from, Object* /*target*/, Slot* to, size_t count) const {
    copy_slots(from, to, count);
  }
};

// As between two evacuations: no block is condemned.
struct IdleLoadBarriers : PlainBarriers<IdleLoadBarriers> {
  template <class Ops, class Word>
  Word load(Ops& ops, Word /*holder*/, Word slot) const {
    const Word object = ops.decode(ops.load_slot(slot));
    return ops.rarely(ops.load8(condemned + (object >> kBlockShift)) != 0, object, [&] {
      ops.call(&count_slow_path, object);
      return ops.decode(ops.load_slot(slot));
    });
  }

  void copy(Thread& /*thread*/, Object* /*source*/, Slot* from, Object* /*target*/, Slot* to, size_t count) const {
    copy_slots(from, to, count);
  }

  uintptr_t condemned;
};

}  // namespace

void install_extra_barrier(const Environment& environment) {
  table() = {};
  const std::string& kind = *extra_barrier;
  if (kind == "none") return;
  if (constexpr BarrierTable kPlain; std::memcmp(&barrier_table, &kPlain, sizeof(kPlain)) != 0) {
    extra_barrier.reject("this collector has barriers of its own; semispace, immix and none do not");
  }
  const Span heap = environment.heap;
  if (kind == "card") return install_barriers(CardBarriers{{}, reserve_table(heap, kCardShift, false)});
  if (kind == "object")
    return install_barriers(LoggingBarriers<false>{{}, reserve_table(heap, kObjectAlignmentShift + 3, true)});
  if (kind == "field") return install_barriers(LoggingBarriers<true>{{}, reserve_table(heap, kSlotShift + 3, true)});
  if (kind == "snapshot") return install_barriers(IdleSnapshotBarriers());
  if (kind == "load") return install_barriers(IdleLoadBarriers{{}, reserve_table(heap, kBlockShift, false)});
  extra_barrier.reject("it must be none, card, object, field, snapshot or load");
}

void rearm_extra_barrier(const Collector& collector) {
  Table& bits = table();
  for (size_t index = 0; index < bits.armed_blocks.size(); ++index) {
    const uintptr_t block = bits.heap.start + index * kBlockSize;
    const bool has_survivors = collector.is_allocated(block);
    if (!has_survivors && !bits.armed_blocks[index]) continue;
    bits.armed_blocks[index] = has_survivors;
    std::memset(reinterpret_cast<void*>(bits.memory->span().start + (block >> bits.shift)), has_survivors ? 0xff : 0,
                kBlockSize >> bits.shift);
  }
}

}  // namespace winnow::gc
