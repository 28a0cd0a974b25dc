// Biased locking, after Kawachiya et al., "Lock Reservation" (OOPSLA 2002), with the bulk operations of Russell and
// Detlefs, "Eliminating Synchronization-Related Atomic Operations with Biased Locking and Bulk Rebiasing"
// (OOPSLA 2006).
//
// Invariant: a biased object is held exactly if it is on its owner's lock stack. The owner only compares the
// status word and pushes, so nobody else may change a current bias except in a handshake with the owner, which
// also orders the owner's critical sections before the next holder's.
//
// A shape's policy says what a neutral object becomes, and which epoch is current. A bulk operation needs no pause:
//   1. The policy becomes *draining*. No bias matches it, so none is taken or entered.
//   2. In a handshake, each thread turns the biased locks of that shape that it holds into thin ones.
//   3. The policy becomes the next epoch, or *unbiased* after the last. All earlier biases are now *stale*: nobody
//      holds or can enter them, so they count as neutral. Storing the policy releases what step 2 acquired.
//
// A thread that inherits a dead thread's number inherits its biases, none of them held.
#pragma once

#include "threads/lock_word.h"

namespace winnow::bias {

// A policy, by exclusive or with LockStack::owner, gives the word with which that thread locks a neutral object.
constexpr uint32_t kUnbiased = lock_word::kBiasedToThin;
constexpr uint32_t kDraining = kUnbiased | 1;  // the extra bit lies outside the lock word

constexpr unsigned kRevocationsPerEpoch = 20;

inline Atomic<uint32_t>& policy_of(const Shape& shape) {
  return atomic_at<uint32_t>(reinterpret_cast<uintptr_t>(&shape.lock_policy));
}

// `word` is the object's, and is biased.
inline bool is_stale(const Object* object, uint32_t word) {
  const uint32_t policy = policy_of(object->shape()).load(kAcquire);
  return policy != kDraining && (policy == kUnbiased || policy != (word & lock_word::kEpochMask));
}

// Removes the bias that `word` shows, leaving a thin lock, held or free. A safepoint: the object is the thread's
// pending one, and the caller reads its word again.
void revoke(Thread& thread, Object* object, uint32_t word);

}  // namespace winnow::bias
