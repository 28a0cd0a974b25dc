#include "gc/kit/barriers.h"

#include "support/options.h"

namespace winnow::gc {
namespace {

Option<bool> inline_barriers{"InlineBarriers", true, "Inline barriers in compiled code, which otherwise calls them"};
Option<bool> elide_barriers{"ElideBarriers", true, "Leave out the barrier where compiled code writes to a new object"};

// The table's entry, as a function of words.
template <auto kEntry, class... Operands>
uintptr_t call_entry(Operands... operands) {
  return []<class Result, class... Parameters>(Result (*entry)(Thread&, Parameters...), auto... words) {
    if constexpr (std::is_void_v<Result>) {
      entry(*Thread::current(), reinterpret_cast<Parameters>(words)...);
      return uintptr_t{0};
    } else {
      return entry(*Thread::current(), reinterpret_cast<Parameters>(words)...)->address();
    }
  }(barrier_table.*kEntry, operands...);
}

// Replaces a fast path that is not plain by a call of the table's entry. It is written out, since a recorded call
// would count as a slow path.
template <auto kEntry, size_t kArity>
void move_out_of_line(FastPath& path) {
  if (barrier_table.*kEntry == nullptr) return;
  const bool has_result = path.back().kind == FastPathStep::kReturn;
  FastPathStep call{.kind = FastPathStep::kCall, .input_count = kArity};
  call.immediate = []<size_t... I>(std::index_sequence<I...>) {
    return reinterpret_cast<uint64_t>(&call_entry<kEntry, decltype(uintptr_t{I})...>);
  }(std::make_index_sequence<kArity>());
  path.clear();
  for (size_t index = 0; index < kArity; ++index) {
    path.push_back({.kind = FastPathStep::kParameter, .immediate = index});
    call.inputs[index] = index;
  }
  path.push_back(call);
  if (has_result) path.push_back({.kind = FastPathStep::kReturn, .input_count = 1, .inputs = {kArity}});
}

static_assert(offsetof(Thread, slow_path_calls) == kSlowPathCallsOffset);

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
  RecordedBarriers& compiled = recorded() = std::move(recordings.inlined);
  const bool is_elided = *elide_barriers && compiled.initialize != compiled.store;
  if (!*inline_barriers) {
    move_out_of_line<&BarrierTable::load, 2>(compiled.load);
    move_out_of_line<&BarrierTable::load_weak, 2>(compiled.load_weak);
    move_out_of_line<&BarrierTable::store, 3>(compiled.store);
    move_out_of_line<&BarrierTable::compare_exchange, 4>(compiled.compare_exchange);
    move_out_of_line<&BarrierTable::exchange, 3>(compiled.exchange);
    move_out_of_line<&BarrierTable::load_root, 1>(compiled.load_root);
  }
  if (!is_elided) compiled.initialize = compiled.store;
}

const RecordedBarriers& recorded_barriers() { return recorded(); }

}  // namespace winnow::gc
