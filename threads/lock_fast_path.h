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

  [[gnu::always_inline]] static void lock(Ops& ops, Word object) {
    const Word top = ops.load64(ops.thread() + kTop);
    if (ops.give_up_if(top >= ops.load64(ops.thread() + kEnd))) return;
    const Word status = ops.load32(object + Header::kStatusOffset);
    const Word owner = ops.load32(ops.thread() + kOwner);
    const Word releases = locking_mode == LockingMode::kBiased ? take_biased(ops, object, status, owner)
                          : locking_mode == LockingMode::kThin ? take_thin(ops, object, status, owner)
                                                               : swap_monitor(ops, status, 0, owner);
    if (ops.gave_up()) return;
    ops.store64(top + kObject, object);
    ops.store64(top + kReleases, releases);
    ops.store64(ops.thread() + kTop, top + sizeof(LockStack::Entry));
    count(ops, object);
  }

  [[gnu::always_inline]] static void unlock(Ops& ops, Word object) {
    const Word entry = ops.load64(ops.thread() + kTop) - sizeof(LockStack::Entry);
    if (ops.give_up_if(ops.load64(entry + kObject) != object)) return;
    ops.when(ops.load64(entry + kReleases) != 0, [&] {
      const Word status = ops.load32(object + Header::kStatusOffset);
      if (locking_mode == LockingMode::kFat) {
        swap_monitor(ops, status, ops.load32(ops.thread() + kOwner), 0);
      } else if (!ops.give_up_if((status & status::kStateMask) != status::kThin)) {
        swap_status(ops, object, status, (status & status::kCollectorMask) | lock_word::kFreeThin);
      }
    });
    if (ops.gave_up()) return;
    ops.store64(ops.thread() + kTop, entry);
  }

  // By the state of the lock, just after it was taken.
  static void count(Ops& ops, Word object) {
    if (!counting_acquisitions) return;
    const Word state = ops.load32(object + Header::kStatusOffset) & status::kStateMask;
    static_assert(status::kBiased == 1 << 7 && status::kThin == 2 << 7 && status::kInflated == 3 << 7);
    const Word counter = ops.thread() + offsetof(Thread, locks.acquisitions) + ((state - status::kBiased) >> 7 << 3);
    ops.store64(counter, ops.load64(counter) + 1);
  }

 private:
  static constexpr size_t kTop = offsetof(Thread, locks.top);
  static constexpr size_t kEnd = offsetof(Thread, locks.end);
  static constexpr size_t kOwner = offsetof(Thread, locks.owner);
  static constexpr size_t kObject = offsetof(LockStack::Entry, object);
  static constexpr size_t kReleases = offsetof(LockStack::Entry, releases);

  // Two statuses hold the same lock word if they differ only in the collector's bits, which are the lowest.
  static auto differ(Word status, Word word) { return (status ^ word) > status::kCollectorMask; }

  // These yield whether the entry releases.
  static Word take_biased(Ops& ops, Word object, Word status, Word owner) {
    const Word shape = ops.load32(object + Header::kShapeOffset);
    const Word preferred = owner ^ ops.load32(shape + offsetof(Shape, lock_policy));
    return ops.when(differ(status, preferred), 0, [&] {
      const Word thin = owner ^ lock_word::kBiasedToThin;
      return ops.when(differ(status, thin), 0, [&] {
        const Word word =
            ops.when(status <= status::kCollectorMask, thin, [&] { return preferred & lock_word::kMask; });
        take_free(ops, object, status, word);
        return word & status::kThin;
      });
    });
  }

  static Word take_thin(Ops& ops, Word object, Word status, Word owner) {
    const Word thin = owner ^ lock_word::kBiasedToThin;
    return ops.when(differ(status, thin), 0, [&] {
      take_free(ops, object, status, thin);
      return Word(1);
    });
  }

  // Of a neutral object or a free thin lock.
  static void take_free(Ops& ops, Word object, Word status, Word word) {
    if (ops.give_up_if((status | lock_word::kFreeThin | status::kCollectorMask) !=
                       (lock_word::kFreeThin | status::kCollectorMask)))
      return;
    swap_status(ops, object, status, (status & status::kCollectorMask) | word);
  }

  static void swap_status(Ops& ops, Word object, Word from, Word to) {
    ops.give_up_if(ops.compare_exchange32(object + Header::kStatusOffset, from, to) != from);
  }

  static Word swap_monitor(Ops& ops, Word status, Word from, Word to) {
    if (ops.give_up_if((status & status::kStateMask) != status::kInflated)) return 0;
    static_assert(sizeof(Monitor) == 1U << 6);
    const Word state =
        (status >> status::kPayloadShift << 6) + (reinterpret_cast<uintptr_t>(monitor_table) + Monitor::state_offset());
    ops.give_up_if(ops.compare_exchange32(state, from, to) != from);
    return 1;
  }
};

}  // namespace winnow
