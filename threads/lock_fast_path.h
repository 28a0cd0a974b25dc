// The fast paths of locking and unlocking (memory/fast_path.h). Compiled code holds only those of its site's mode.
//
// An entry on the lock stack says whether it *releases*: whether it was the acquisition that wrote the lock. The
// others, biased or recursive, are unlocked by a pop that does not even read the object.
#pragma once

#include <cstddef>

#include "memory/fast_path.h"
#include "threads/bias.h"
#include "threads/lock_statistics.h"
#include "threads/locking.h"
#include "threads/monitor_table.h"

namespace winnow {

template <class Ops>
class LockFastPath {
 public:
  using Word = typename Ops::Word;

  LockFastPath(Ops& ops, Word object, LockSite site = {}) : ops_(ops), object_(object), site_(site) {}

  [[gnu::always_inline]] void lock() {
    const Word top = ops_.load64(ops_.thread() + kTop);
    if (ops_.give_up_if(top >= ops_.load64(ops_.thread() + kEnd))) return;
    take(top);
    if (ops_.gave_up()) return;
    ops_.store64(ops_.thread() + kTop, top + sizeof(LockStack::Entry));
    count();
  }

  [[gnu::always_inline]] void unlock() {
    const Word entry = ops_.load64(ops_.thread() + kTop) - sizeof(LockStack::Entry);
    unless_biased(ops_.load64(entry) != object_, [&] {
      if (!ops_.give_up_if(ops_.load64(entry) != (object_ | kReleases))) release();
    });
    if (!ops_.gave_up()) ops_.store64(ops_.thread() + kTop, entry);
  }

  Word lock_briefly() {
    const Word releases = take(ops_.thread() + offsetof(Thread, locks.brief));
    count();
    return releases;
  }

  void unlock_briefly(Word releases) {
    unless_biased(releases != 0, [&] { release(); });
  }

  // By the state of the lock, just after it was taken.
  void count() {
    if (!counting_acquisitions) return;
    const Word state = load_status() & status::kStateMask;
    static_assert(status::kBiased == 1 << 7 && status::kThin == 2 << 7 && status::kInflated == 3 << 7);
    const Word counter = ops_.thread() + offsetof(Thread, locks.acquisitions) + ((state - status::kBiased) >> 7 << 3);
    ops_.store64(counter, ops_.load64(counter) + 1);
  }

 private:
  static constexpr size_t kTop = offsetof(Thread, locks.top);
  static constexpr size_t kEnd = offsetof(Thread, locks.end);
  static constexpr uintptr_t kReleases = LockStack::Entry::kReleases;
  // All that can be set in a neutral object or a free thin lock.
  static constexpr uintptr_t kFreeBits = lock_word::kFreeThin | status::kCollectorMask;

  Word status_address() { return object_ + Header::kStatusOffset; }
  Word load_status() { return ops_.load32(status_address()); }
  Word load_owner() { return ops_.load32(ops_.thread() + offsetof(Thread, locks.owner)); }
  Word load_thin_word() { return load_owner() ^ lock_word::kBiasedToThin; }
  Word load_policy() {
    if (site_.shape != nullptr) return ops_.load32(low_address(&site_.shape->lock_policy));
    return ops_.load32(ops_.load32(object_ + Header::kShapeOffset) + offsetof(Shape, lock_policy));
  }
  // What the thread would write into a neutral object: its bias, unless the class's policy says otherwise.
  Word load_preferred_word() {
    const Word policy = load_policy();
    return policy ^ load_owner();
  }

  // Two statuses hold the same lock word if they differ only in the collector's bits, which are the lowest.
  static auto differ(Word status, Word word) { return (status ^ word) > status::kCollectorMask; }
  void swap(Word address, Word from, Word to) { ops_.give_up_if(ops_.compare_exchange32(address, from, to) != from); }

  // Out of line where locks are biased, so that theirs runs straight through.
  template <class Condition, class Body>
  [[gnu::always_inline]] void unless_biased(Condition condition, Body body) {
    site_.mode == LockingMode::kBiased ? ops_.rarely(condition, body) : ops_.when(condition, body);
  }

  // Locking. Each of these fills in the entry, and yields kReleases or zero.

  Word fill(Word entry, Word releases) {
    ops_.store64(entry, object_ | releases);
    return releases;
  }

  [[gnu::always_inline]] Word take(Word entry) {
    if (site_.mode == LockingMode::kFat) return enter_monitor(entry, load_status());
    if (site_.mode == LockingMode::kThin) {
      return take_unbiased(entry, [&](Word status) { return take_thin(entry, status); });
    }
    const Word biased = fill(entry, 0);
    const Word preferred = load_preferred_word();
    // The rare path reads everything again, so that the common one keeps nothing in a register for it.
    return ops_.rarely(differ(preferred, load_status()), biased, [&] {
      if (site_.awaits_unbiasing()) ops_.give_up_if(load_policy() == bias::kUnbiased);
      return take_unbiased(entry, [&](Word status) {
        return ops_.usually(
            status <= status::kCollectorMask, [&] { return take_neutral(entry, status); },
            [&] { return take_thin(entry, status); });
      });
    });
  }

  // `take_free` is given the status of a neutral object or a free thin lock.
  template <class TakeFree>
  [[gnu::always_inline]] Word take_unbiased(Word entry, TakeFree take_free) {
    const Word status = load_status();
    const auto enter_monitor_or_again = [&] {
      return ops_.usually(
          differ(status, load_thin_word()), [&] { return enter_monitor(entry, status); },
          [&] { return fill(entry, 0); });
    };
    return ops_.usually((status & ~kFreeBits) == 0, [&] { return take_free(status); }, enter_monitor_or_again);
  }

  Word take_thin(Word entry, Word status) {
    swap(status_address(), status, status | load_thin_word());
    return fill(entry, kReleases);
  }

  Word take_neutral(Word entry, Word status) {
    const Word word = load_preferred_word() & ~uintptr_t{status::kCollectorMask};
    swap(status_address(), status, status | word);
    static_assert(status::kThin >> 8 == kReleases && status::kBiased >> 8 == 0);
    return fill(entry, word >> 8 & kReleases);
  }

  Word enter_monitor(Word entry, Word status) {
    if (ops_.give_up_if((status & status::kStateMask) != status::kInflated)) return 0;
    const Word address = monitor_state(status);
    const Word state = ops_.load32(address);
    if (ops_.give_up_if(state > Monitor::kFlags)) return 0;
    swap(address, state, state | load_owner());
    return fill(entry, kReleases);
  }

  // Unlocking. A lock whose entry releases is thin or inflated.

  [[gnu::always_inline]] void release() {
    const Word status = load_status();
    if (site_.mode == LockingMode::kFat) return exit_monitor(status);
    ops_.usually((status & (status::kThin ^ status::kInflated)) == 0, [&] { release_thin(status); },
                 [&] { exit_monitor(status); });
  }

  // A store to just the lock's bytes would suit every collector, but it stalls the next compare-and-swap of the whole
  // word for longer than a second one takes.
  void release_thin(Word status) {
    if (headers_change_concurrently) return swap(status_address(), status, status & kFreeBits);
    ops_.store32(status_address(), status & kFreeBits);
  }

  void exit_monitor(Word status) {
    const Word address = monitor_state(status);
    const Word state = ops_.load32(address);
    if (ops_.give_up_if((state & Monitor::kFlags) == Monitor::kQueued)) return;
    swap(address, state, state & Monitor::kFlags);
  }

  static Word monitor_state(Word status) {
    static_assert(sizeof(Monitor) == 1U << 6);
    const uintptr_t first = reinterpret_cast<uintptr_t>(monitor_table) + Monitor::state_offset();
    return (status >> status::kPayloadShift << 6) + first;
  }

  Ops& ops_;
  Word object_;
  LockSite site_;
};

}  // namespace winnow
