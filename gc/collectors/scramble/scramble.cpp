// A semispace collector for testing hosts. Each slot and root cell is stored scrambled by a key made from its own
// address, so any access that bypasses the barriers, even a raw copy, yields a wild pointer. The reachable heap is
// unscrambled for the length of each pause, so the kit and the verifier need not know.
#include "gc/collectors/semispace/semispace.h"
#include "gc/kit/slots.h"
#include "gc/verify/heap_walk.h"
#include "support/check.h"

namespace winnow::gc {
namespace {

// No plain reference has its key's top bit, so no scrambled one is null.
constexpr uint64_t kSlotTopBit = uint64_t{1} << (8 * sizeof(Slot) - 1);
constexpr uint64_t kCellTopBit = uint64_t{1} << 63;

// Its own inverse.
template <class Ops, class Word>
Word scramble(Ops& ops, Word bits, Word address, uint64_t top_bit) {
  return ops.when(bits != 0, bits, [&] { return bits ^ (((address >> 2) & 0x3fffffff) | top_bit); });
}

struct ScramblingBarriers : PlainBarriers<ScramblingBarriers> {
  template <class Ops, class Word>
  static Word pack(Ops& ops, Word slot, Word object) {
    return scramble(ops, ops.encode(object), slot, kSlotTopBit);
  }
  template <class Ops, class Word>
  static Word unpack(Ops& ops, Word slot, Word bits) {
    return ops.decode(scramble(ops, bits, slot, kSlotTopBit));
  }

  template <class Ops, class Word>
  Word load(Ops& ops, Word /*holder*/, Word slot) const {
    return unpack(ops, slot, ops.load_slot(slot));
  }
  template <class Ops, class Word>
  void store(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    ops.store_slot(slot, pack(ops, slot, value));
  }
  template <class Ops, class Word>
  Word compare_exchange(Ops& ops, Word /*holder*/, Word slot, Word expected, Word value) const {
    const Word expected_bits = pack(ops, slot, expected);
    return unpack(ops, slot, ops.compare_exchange_slot(slot, expected_bits, pack(ops, slot, value)));
  }
  template <class Ops, class Word>
  Word exchange(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    return unpack(ops, slot, ops.exchange_slot(slot, pack(ops, slot, value)));
  }
  template <class Ops, class Word>
  Word load_root(Ops& ops, Word cell) const {
    return scramble(ops, ops.load64(cell), cell, kCellTopBit);
  }
  template <class Ops, class Word>
  void store_root(Ops& ops, Word cell, Word value) const {
    ops.store64(cell, scramble(ops, value, cell, kCellTopBit));
  }
};

class Scramble final : public Semispace {
 public:
  explicit Scramble(const Environment& environment) : Semispace(environment) {
    if (Slot::encode_not_null(Object::at(environment.heap.end)) >= kSlotTopBit) {
      exit_with_error("The scramble collector needs a spare bit in each reference: use -Xmx8g or less");
    }
    install_barriers(ScramblingBarriers());
  }

  // So that the host's other path is tested too.
  bool try_pin(Object* /*object*/) override { return false; }
  void enter_pause(const StoppedWorld& world) override { toggle(world, true); }
  void leave_pause(const StoppedWorld& world) override { toggle(world, false); }

 private:
  void toggle(const StoppedWorld& world, bool is_scrambled) {
    DirectOps ops(nullptr);
    HeapWalk(environment_).run(world, [&](const Edge& edge) -> Object* {
      Object* before = edge.read();
      if (edge.slot != nullptr) {
        edge.slot->bits = scramble<DirectOps, uintptr_t>(ops, edge.slot->bits, edge.address(), kSlotTopBit);
      } else if (edge.cell != nullptr) {
        edge.cell->bits = scramble(ops, edge.cell->bits, edge.address(), kCellTopBit);
      }
      Object* target = is_scrambled ? edge.read() : before;
      if (!environment_.heap.contains(target->address()) || !is_allocated(target->address())) {
        WINNOW_FATAL("{} was written without a barrier, or with a stale reference", describe(edge, environment_.host));
      }
      return target;
    });
  }
};

const CollectorType type{"scramble", "For tests: a semispace that fails any access without a barrier",
                         create<Scramble>};

}  // namespace
}  // namespace winnow::gc
