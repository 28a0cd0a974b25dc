// The fast paths of locking and unlocking (memory/fast_path.h). The mode is fixed before they are recorded, so
// compiled code holds only its own.
//
// An entry on the lock stack says whether it *releases*: whether it was the acquisition that wrote the lock. The
// others, biased or recursive, are unlocked by a pop that does not even read the object.
#pragma once

#include <cstddef>

#include "memory/fast_path.h"
#include "threads/lock_statistics.h"
#include "threads/monitor_table.h"

namespace winnow {

template <class Ops>
class LockFastPath {
 public:
  using Word = typename Ops::Word;

  // A brief section leaves its entry just past the top of the stack (locking.h).
  template <bool kIsBrief = false>
  [[gnu::always_inline]] static void lock(Ops& ops, Word object) {
    const Word top = ops.load64(ops.thread() + kTop);
    if (ops.give_up_if(top >= ops.load64(ops.thread() + kEnd))) return;
    take(ops, object, top);
    if (ops.gave_up()) return;
    if (!kIsBrief) ops.store64(ops.thread() + kTop, top + sizeof(LockStack::Entry));
    count(ops, object);
  }

  template <bool kIsBrief = false>
  [[gnu::always_inline]] static void unlock(Ops& ops, Word object) {
    const Word entry = ops.load64(ops.thread() + kTop) - (kIsBrief ? 0 : sizeof(LockStack::Entry));
    // Out of line, so that a biased unlock runs straight through. Beside an atomic instruction, a jump is free.
    ops.rarely(ops.load64(entry) != object, [&] {
      if (ops.give_up_if(ops.load64(entry) != (object | kReleases))) return;
      const Word status = status_of(ops, object);
      if (locking_mode == LockingMode::kFat) return exit_monitor(ops, status);
      // A lock whose entry releases is thin or inflated.
      ops.when(is_inflated(status), [&] { exit_monitor(ops, status); });
      ops.when((status & status::kStateMask) == status::kThin,
               [&] { swap(ops, object + Header::kStatusOffset, status, with_word(status, lock_word::kFreeThin)); });
    });
    if (ops.gave_up()) return;
    if (!kIsBrief) ops.store64(ops.thread() + kTop, entry);
  }

  // By the state of the lock, just after it was taken.
  static void count(Ops& ops, Word object) {
    if (!counting_acquisitions) return;
    const Word state = status_of(ops, object) & status::kStateMask;
    static_assert(status::kBiased == 1 << 7 && status::kThin == 2 << 7 && status::kInflated == 3 << 7);
    const Word counter = ops.thread() + offsetof(Thread, locks.acquisitions) + ((state - status::kBiased) >> 7 << 3);
    ops.store64(counter, ops.load64(counter) + 1);
  }

 private:
  static constexpr size_t kTop = offsetof(Thread, locks.top);
  static constexpr size_t kEnd = offsetof(Thread, locks.end);
  static constexpr size_t kOwner = offsetof(Thread, locks.owner);
  static constexpr uintptr_t kReleases = LockStack::Entry::kReleases;

  static Word status_of(Ops& ops, Word object) { return ops.load32(object + Header::kStatusOffset); }
  static Word owner_of(Ops& ops) { return ops.load32(ops.thread() + kOwner); }

  // Two statuses hold the same lock word if they differ only in the collector's bits, which are the lowest.
  static auto differ(Word status, Word word) { return (status ^ word) > status::kCollectorMask; }

  static auto is_inflated(Word status) { return (status & status::kStateMask) == status::kInflated; }
  static Word with_word(Word status, Word word) { return (status & status::kCollectorMask) | word; }
  static void swap(Ops& ops, Word address, Word from, Word to) {
    ops.give_up_if(ops.compare_exchange32(address, from, to) != from);
  }

  // Takes the lock, and fills in the entry at `top`.
  [[gnu::always_inline]] static void take(Ops& ops, Word object, Word top) {
    const auto fill_entry = [&](Word releases) { ops.store64(top, object | releases); };
    if (locking_mode == LockingMode::kFat) {
      const Word status = status_of(ops, object);
      if (ops.give_up_if((status & status::kStateMask) != status::kInflated)) return;
      return fill_entry(enter_monitor(ops, status, owner_of(ops)));
    }
    if (locking_mode == LockingMode::kThin) {
      const Word status = status_of(ops, object);
      return fill_entry(take_unbiased(ops, object, status, owner_of(ops), [](Word thin) { return thin; }));
    }
    ops.store64(top, object);
    const Word preferred = preferred_word(ops, object);
    // The rare path reads everything again, so that the common one keeps nothing in a register for it.
    ops.rarely(differ(preferred, status_of(ops, object)), [&] {
      const Word status = status_of(ops, object);
      fill_entry(take_unbiased(ops, object, status, owner_of(ops), [&](Word thin) {
        return ops.when(status <= status::kCollectorMask, thin,
                        [&] { return preferred_word(ops, object) & lock_word::kMask; });
      }));
    });
  }

  // What the thread would write into a neutral object: its bias, unless the class's policy says otherwise.
  static Word preferred_word(Ops& ops, Word object) {
    const Word policy = ops.load32(ops.load32(object + Header::kShapeOffset) + offsetof(Shape, lock_policy));
    return policy ^ owner_of(ops);
  }

  // These three yield kReleases or zero.
  // `choose_word` is given the thread's thin word, and yields the word for a neutral object or a free thin lock.
  template <class Choose>
  static Word take_unbiased(Ops& ops, Word object, Word status, Word owner, Choose choose_word) {
    const Word releases = ops.when(is_inflated(status), 0, [&] { return enter_monitor(ops, status, owner); });
    return ops.when((status & status::kStateMask) != status::kInflated, releases, [&] {
      const Word thin = owner ^ lock_word::kBiasedToThin;
      return ops.when(differ(status, thin), 0, [&] { return take_free(ops, object, status, choose_word(thin)); });
    });
  }

  static Word take_free(Ops& ops, Word object, Word status, Word word) {
    constexpr uint32_t kAllowed = lock_word::kFreeThin | status::kCollectorMask;
    if (ops.give_up_if((status | kAllowed) != kAllowed)) return 0;
    swap(ops, object + Header::kStatusOffset, status, with_word(status, word));
    static_assert(status::kThin >> 8 == kReleases && status::kBiased >> 8 == 0);
    return word >> 8 & kReleases;
  }

  static Word enter_monitor(Ops& ops, Word status, Word owner) {
    const Word address = monitor_state(status);
    const Word state = ops.load32(address);
    if (ops.give_up_if(state > Monitor::kFlags)) return 0;
    swap(ops, address, state, state | owner);
    return kReleases;
  }

  static void exit_monitor(Ops& ops, Word status) {
    const Word address = monitor_state(status);
    const Word state = ops.load32(address);
    if (ops.give_up_if((state & Monitor::kFlags) == Monitor::kQueued)) return;
    swap(ops, address, state, state & Monitor::kFlags);
  }

  static Word monitor_state(Word status) {
    static_assert(sizeof(Monitor) == 1U << 6);
    const uintptr_t first = reinterpret_cast<uintptr_t>(monitor_table) + Monitor::state_offset();
    return (status >> status::kPayloadShift << 6) + first;
  }
};

}  // namespace winnow
