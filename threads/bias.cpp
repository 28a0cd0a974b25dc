#include "threads/bias.h"

#include "support/check.h"
#include "support/counter.h"
#include "threads/lock_stack.h"
#include "threads/safepoint.h"
#include "threads/suspension.h"

namespace winnow::bias {
namespace {

Counter revocations{"locks.revocations"};
Counter bulk_rebiases{"locks.bulk_rebiases"};
Counter bulk_unbiases{"locks.bulk_unbiases"};
Counter revocation_time{"locks.revocation_total_ns"};

// The owner is the caller, or stopped, or dead and null.
void make_thin(Thread* owner, Object* object, uint32_t word) {
  LockStack::Entry* held = owner != nullptr ? find_biased_lock(*owner, object) : nullptr;
  // This fails if another revocation came first, or if the bias went stale and was taken.
  const bool replaced =
      lock_word::replace(object, word, held != nullptr ? lock_word::thin(*owner) : lock_word::kFreeThin);
  if (replaced && held != nullptr) held->bits |= LockStack::Entry::kReleases;
}

void drain(Thread& thread, const Shape& shape) {
  for (const LockStack::Entry& entry : shallow_locks(thread)) {
    if (&entry.object()->shape() != &shape) continue;
    const uint32_t word = lock_word::load(entry.object());
    if (lock_word::state(word) == status::kBiased) make_thin(&thread, entry.object(), word);
  }
}

void end_epoch(const Shape& shape, uint32_t epoch) {
  if (!policy_of(shape).compare_exchange(epoch, kDraining, kAcqRel)) return;
  handshake_all([&](Thread& thread) { drain(thread, shape); });
  const bool was_last = epoch == lock_word::kEpochMask;
  policy_of(shape).store(was_last ? kUnbiased : epoch + (1U << lock_word::kEpochShift), kRelease);
  (was_last ? bulk_unbiases : bulk_rebiases).add();
}

void revoke_from_owner(Object* object, uint32_t word) {
  const Shape& shape = object->shape();
  Atomic<uint32_t>& tally = atomic_at<uint32_t>(reinterpret_cast<uintptr_t>(&shape.revocations));
  if ((tally.fetch_add(1, kRelaxed) + 1) % kRevocationsPerEpoch == 0) {
    return end_epoch(shape, word & lock_word::kEpochMask);
  }

  handshake_with(lock_word::thread_number(word), [=](Thread* owner) { make_thin(owner, object, word); });
  revocations.add();
}

}  // namespace

void revoke(Thread& thread, Object* object, uint32_t word) {
  const uint32_t number = lock_word::thread_number(word);
  if (number == thread.record().number || is_stale(object, word)) return make_thin(&thread, object, word);

  const Nanoseconds start = monotonic_time();
  revoke_from_owner(object, word);
  revocation_time.add(monotonic_time() - start);
}

}  // namespace winnow::bias
