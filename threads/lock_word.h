// The bits of a status word (memory/header.h) that say who holds the object's lock.
//
//             31    29 28            9  8 7
//            +--------+---------------+----+
//   biased   | epoch  | thread number | 01 |
//   thin     | 0      | thread number | 10 |    number zero: free
//   inflated | monitor index          | 11 |
//            +------------------------+----+
#pragma once

#include <cstdint>

#include "memory/object.h"
#include "threads/thread_record.h"

namespace winnow {

enum class LockingMode : uint8_t { kBiased, kThin, kFat };
inline LockingMode locking_mode = LockingMode::kBiased;
// Whether the collector may write its bits of a status word while mutators run. It is fixed before they start.
inline bool headers_change_concurrently = true;

namespace lock_word {

constexpr uint32_t kMask = ~status::kCollectorMask;
constexpr unsigned kEpochShift = status::kPayloadShift + kThreadNumberBits;
constexpr uint32_t kEpochMask = ~0U << kEpochShift;
constexpr uint32_t kFreeThin = status::kThin;

// LockStack::owner is the thread's biased word of epoch zero. This turns it into the thin one.
constexpr uint32_t kBiasedToThin = status::kBiased ^ status::kThin;

constexpr uint32_t state(uint32_t word) { return word & status::kStateMask; }
constexpr bool is_hashed(uint32_t word) { return (word & status::kHashedBit) != 0; }
constexpr bool is_held_thin(uint32_t word) { return state(word) == status::kThin && word != kFreeThin; }
constexpr uint32_t thread_number(uint32_t word) { return (word & ~kEpochMask) >> status::kPayloadShift; }
constexpr uint32_t owner_of(uint32_t number) { return number << status::kPayloadShift | status::kBiased; }
constexpr uint32_t hashed(uint32_t hash) { return hash << status::kHashShift | status::kHashedBit; }
inline uint32_t thin(const Thread& thread) { return thread.locks.owner ^ kBiasedToThin; }

// Acquires, so that the monitor that the word names is seen initialised.
inline uint32_t load(const Object* object) { return object->status_word().load(kAcquire) & kMask; }

// Whether the object had the word `from`, and now has `to`. The collector's bits may change meanwhile.
inline bool replace(Object* object, uint32_t from, uint32_t to) {
  uint32_t found = object->status_word().load(kRelaxed);
  while ((found & kMask) == from) {
    if (object->status_word().compare_exchange(found, to | (found & ~kMask), kAcqRel)) return true;
  }
  return false;
}

}  // namespace lock_word
}  // namespace winnow
