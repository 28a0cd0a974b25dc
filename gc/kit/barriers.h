// Barriers, written once. A collector derives from PlainBarriers, hides the accesses that it must see, and passes
// an instance to `install_barriers`, which makes both the runtime's table and the compiler's recordings.
//
//   struct CardBarriers : PlainBarriers<CardBarriers> {
//     uintptr_t cards;
//     template <class Ops, class Word>
//     void after_write(Ops& ops, Word holder, Word slot, Word value) const { ops.store8(cards + (slot >> 9), 1); }
//   };
//
// memory/fast_path.h says what such a template may do.
#pragma once

#include <cstddef>
#include <optional>

#include "gc/api/barrier_set.h"
#include "memory/fast_path.h"

namespace winnow::gc {

// Copies slots without a barrier and without tearing any. The ranges may overlap.
void copy_slots(const Slot* from, Slot* to, size_t count);

// The offset in a Thread of one of its `collector_words`.
constexpr size_t thread_word_offset(size_t index) {
  return offsetof(Thread, collector_words) + index * sizeof(uintptr_t);
}

// Each default is stated in terms of the derived class's more basic accesses.
template <class Self>
struct PlainBarriers {
  // Every kind of write to a slot calls these two.
  template <class Ops, class Word>
  void before_write(Ops& /*ops*/, Word /*holder*/, Word /*slot*/) const {}
  template <class Ops, class Word>
  void after_write(Ops& /*ops*/, Word /*holder*/, Word /*slot*/, Word /*value*/) const {}

  template <class Ops, class Word>
  Word load(Ops& ops, Word /*holder*/, Word slot) const {
    return ops.decode(ops.load_slot(slot));
  }
  template <class Ops, class Word>
  Word load_weak(Ops& ops, Word holder, Word slot) const {
    return self().load(ops, holder, slot);
  }
  template <class Ops, class Word>
  Word peek_weak(Ops& ops, Word holder, Word slot) const {
    return self().load(ops, holder, slot);
  }

  template <class Ops, class Word>
  void store(Ops& ops, Word holder, Word slot, Word value) const {
    self().before_write(ops, holder, slot);
    ops.store_slot(slot, ops.encode(value));
    self().after_write(ops, holder, slot, value);
  }
  template <class Ops, class Word>
  void initialize(Ops& ops, Word holder, Word slot, Word value) const {
    self().store(ops, holder, slot, value);
  }
  // The write hooks run whether or not it succeeds.
  template <class Ops, class Word>
  Word compare_exchange(Ops& ops, Word holder, Word slot, Word expected, Word value) const {
    self().before_write(ops, holder, slot);
    const Word expected_bits = ops.encode(expected);
    const Word found = ops.compare_exchange_slot(slot, expected_bits, ops.encode(value));
    self().after_write(ops, holder, slot, value);
    return ops.decode(found);
  }
  template <class Ops, class Word>
  Word exchange(Ops& ops, Word holder, Word slot, Word value) const {
    self().before_write(ops, holder, slot);
    const Word found = ops.exchange_slot(slot, ops.encode(value));
    self().after_write(ops, holder, slot, value);
    return ops.decode(found);
  }

  // Never recorded, so it is ordinary C++.
  void copy(Thread& thread, Object* source, Slot* from, Object* target, Slot* to, size_t count) const {
    DirectOps ops(&thread);
    for (size_t step = 0; step < count; ++step) {
      const size_t index = to < from ? step : count - 1 - step;
      const uintptr_t value = self().load(ops, source->address(), reinterpret_cast<uintptr_t>(from + index));
      self().store(ops, target->address(), reinterpret_cast<uintptr_t>(to + index), value);
    }
  }

  template <class Ops, class Word>
  Word load_root(Ops& ops, Word cell) const {
    return ops.load64(cell);
  }
  template <class Ops, class Word>
  Word load_weak_root(Ops& ops, Word cell) const {
    return self().load_root(ops, cell);
  }
  template <class Ops, class Word>
  void store_root(Ops& ops, Word cell, Word value) const {
    ops.store64(cell, value);
  }

  template <class Ops, class Word>
  Word allocate(Ops& ops, Word bytes) const {
    const Word thread = ops.thread();
    const Word start = ops.load64(thread + offsetof(Thread, tlab.top));
    const Word top = start + bytes;
    if (ops.give_up_if(top > ops.load64(thread + offsetof(Thread, tlab.end)))) return 0;
    ops.store64(thread + offsetof(Thread, tlab.top), top);
    return start;
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
};

struct NoBarriers : PlainBarriers<NoBarriers> {};

// Every access, including those that the compiler never inlines.
struct Recordings {
  RecordedBarriers inlined;
  FastPath peek_weak, load_weak_root, store_root;
};

template <class Barriers>
Recordings record_barriers(const Barriers& barriers) {
#define WINNOW_RECORD(access, arity) \
  .access = RecordingOps::record<arity>([&](auto& ops, auto... words) { return barriers.access(ops, words...); })
  return {.inlined = {WINNOW_RECORD(load, 2), WINNOW_RECORD(load_weak, 2), WINNOW_RECORD(store, 3),
                      WINNOW_RECORD(initialize, 3), WINNOW_RECORD(compare_exchange, 4), WINNOW_RECORD(exchange, 3),
                      WINNOW_RECORD(load_root, 1), WINNOW_RECORD(allocate, 1)},
          WINNOW_RECORD(peek_weak, 2),
          WINNOW_RECORD(load_weak_root, 1),
          WINNOW_RECORD(store_root, 2)};
#undef WINNOW_RECORD
}

// Publishes both forms, leaving out the table's entries that only do the plain access.
void publish_barriers(BarrierTable table, Recordings recordings, bool has_own_copy);

template <class Barriers>
void install_barriers(const Barriers& barriers) {
  static std::optional<Barriers> installed;
  installed.emplace(barriers);
#define WINNOW_EXECUTE(access, Result)                                               \
  .access = [](Thread& thread, auto... operands) {                                   \
    DirectOps ops(&thread);                                                          \
    return (Result)installed->access(ops, reinterpret_cast<uintptr_t>(operands)...); \
  }
  const BarrierTable table{WINNOW_EXECUTE(load, Object*),
                           WINNOW_EXECUTE(load_weak, Object*),
                           WINNOW_EXECUTE(peek_weak, Object*),
                           WINNOW_EXECUTE(store, void),
                           WINNOW_EXECUTE(compare_exchange, Object*),
                           WINNOW_EXECUTE(exchange, Object*),
                           .copy = [](Thread& thread, auto... operands) { installed->copy(thread, operands...); },
                           WINNOW_EXECUTE(load_root, Object*),
                           WINNOW_EXECUTE(load_weak_root, Object*),
                           WINNOW_EXECUTE(store_root, void),
                           WINNOW_EXECUTE(allocate, Object*)};
#undef WINNOW_EXECUTE
  publish_barriers(table, record_barriers(barriers),
                   !std::is_same_v<decltype(&Barriers::copy), decltype(&PlainBarriers<Barriers>::copy)>);
}

}  // namespace winnow::gc
