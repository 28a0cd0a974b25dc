#include "gc/kit/barriers.h"

namespace winnow::gc {
namespace {

RecordedBarriers& recorded() {
  static auto* const barriers = new RecordedBarriers;  // compiler threads may outlive static destructors
  return *barriers;
}

}  // namespace

void copy_slots(const Slot* from, Slot* to, size_t count) {
  // memmove may copy byte by byte; `volatile` keeps these loops from becoming a call to it.
  using Group [[gnu::vector_size(16), gnu::aligned(sizeof(Slot))]] = Slot::Bits;
  constexpr size_t kGroup = sizeof(Group) / sizeof(Slot);
  const auto copy_group = [&](size_t index) {
    *reinterpret_cast<volatile Group*>(to + index) = *reinterpret_cast<const volatile Group*>(from + index);
  };
  const auto copy_one = [&](size_t index) {
    DirectOps::store_slot(reinterpret_cast<uintptr_t>(to + index),
                          DirectOps::load_slot(reinterpret_cast<uintptr_t>(from + index)));
  };
  if (to < from || to >= from + count) {
    size_t index = 0;
    for (; index + kGroup <= count; index += kGroup) copy_group(index);
    for (; index < count; ++index) copy_one(index);
  } else {
    for (; count >= kGroup; count -= kGroup) copy_group(count - kGroup);
    for (; count > 0; --count) copy_one(count - 1);
  }
}

void publish_barriers(BarrierTable table, Recordings recordings, bool has_own_copy) {
  const Recordings plain = record_barriers(NoBarriers());
  const RecordedBarriers& inlined = recordings.inlined;
  if (inlined.load == plain.inlined.load) table.load = nullptr;
  if (inlined.load_weak == plain.inlined.load_weak) table.load_weak = nullptr;
  if (recordings.peek_weak == plain.peek_weak) table.peek_weak = nullptr;
  if (inlined.store == plain.inlined.store) table.store = nullptr;
  if (inlined.compare_exchange == plain.inlined.compare_exchange) table.compare_exchange = nullptr;
  if (inlined.exchange == plain.inlined.exchange) table.exchange = nullptr;
  if (!has_own_copy && table.load == nullptr && table.store == nullptr) table.copy = nullptr;
  if (inlined.load_root == plain.inlined.load_root) table.load_root = nullptr;
  if (recordings.load_weak_root == plain.load_weak_root) table.load_weak_root = nullptr;
  if (recordings.store_root == plain.store_root) table.store_root = nullptr;
  if (inlined.allocate == plain.inlined.allocate) table.allocate = nullptr;
  barrier_table = table;
  recorded() = std::move(recordings.inlined);
}

const RecordedBarriers& recorded_barriers() { return recorded(); }

}  // namespace winnow::gc
