#include "threads/identity_hash.h"

#include "support/options.h"
#include "threads/bias.h"
#include "threads/locking.h"
#include "threads/monitor_table.h"

namespace winnow {
namespace {

Option<int64_t> hash_seed{"HashSeed", 0, "The seed of identity hash codes"};

Atomic<uint64_t> threads_seeded;

// SplitMix64 (Steele, Lea and Flood, OOPSLA 2014).
uint64_t next_random(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

uint32_t draw_hash(Thread& thread) {
  while (true) {
    const uint32_t hash = next_random(thread.record().hash_state) >> (32 + status::kHashShift);
    if (hash != 0) return hash;
  }
}

// One hash is drawn however many tries it takes, so the sequence does not depend on the lock's state.
uint32_t install_hash(Thread& thread, Object* object) {
  const uint32_t hash = draw_hash(thread);
  const PendingObject pending(thread, object);
  while (true) {
    const uint32_t word = lock_word::load(pending.get());
    if (lock_word::is_hashed(word)) return word >> status::kHashShift;
    if (word == status::kNeutral || word == lock_word::kFreeThin) {
      if (lock_word::replace(pending.get(), word, lock_word::hashed(hash))) return hash;
    } else if (lock_word::state(word) == status::kBiased) {
      bias::revoke(thread, pending.get(), word);
    } else {
      uint32_t earlier = 0;
      return inflate(thread, pending).hash.compare_exchange(earlier, hash, kRelaxed) ? hash : earlier;
    }
  }
}

}  // namespace

uint64_t next_hash_seed() {
  uint64_t state = *hash_seed;
  state = next_random(state) + threads_seeded.fetch_add(1, kRelaxed);
  return next_random(state);
}

int32_t identity_hash(Thread& thread, Object* object) {
  const uint32_t word = lock_word::load(object);
  if (lock_word::is_hashed(word)) return word >> status::kHashShift;
  const uint32_t kept = lock_word::state(word) == status::kInflated ? monitor_of(word).hash.load(kRelaxed) : 0;
  return kept != 0 ? kept : install_hash(thread, object);
}

}  // namespace winnow
