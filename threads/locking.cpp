// Taking and releasing an object's lock, in whichever state memory/header.h finds it. Thin locks follow Bacon et
// al., "Thin Locks" (PLDI 1998), except that a contender inflates the lock itself instead of waiting for its turn.
//
// Every change to a lock word is a compare-and-swap that acquires and releases, so each holder sees all that the
// last one wrote. bias.h and monitor.h argue for the acquisitions that leave the word alone.
#include "threads/locking.h"

#include <algorithm>

#include "support/counter.h"
#include "support/options.h"
#include "threads/bias.h"
#include "threads/blocking.h"
#include "threads/lock_fast_path.h"

namespace winnow {
namespace {

Option<std::string> locking{"Locking", "biased", "How objects are locked: biased, thin or fat"};

Counter contended_thin_locks{"locks.contended_thin_locks"};

// The ordinary one, and that of a brief section.
const FastPath* lock_paths[2];
const FastPath* unlock_paths[2];

// The word with which the thread locks an object that has no owner and no history.
uint32_t first_word(const Thread& thread, const Object* object) {
  if (locking_mode != LockingMode::kBiased || thread.locks.size() >= kShallowLocks) return lock_word::thin(thread);
  return (thread.locks.owner ^ bias::policy_of(object->shape()).load(kAcquire)) & lock_word::kMask;
}

// Returns whether it took the lock.
bool spin_on_thin_lock(Thread& thread, const PendingObject& object) {
  using Attempt = AdaptiveSpin::Attempt;
  contended_thin_locks.add();
  return thread.record().thin_lock_spin.run(kLockSpinGap, [&] {
    thread.poll();
    const uint32_t word = lock_word::load(object.get());
    if (lock_word::state(word) != status::kThin) return Attempt::kAbandoned;
    const bool taken = word == lock_word::kFreeThin && lock_word::replace(object.get(), word, lock_word::thin(thread));
    return taken ? Attempt::kSucceeded : Attempt::kFailed;
  });
}

// These two return whether the acquisition releases: false if it is biased or recursive.
bool enter_monitor(Thread& thread, Monitor& monitor) {
  if (monitor.owner() == thread.locks.owner) return false;
  monitor.enter(thread);
  return true;
}

bool acquire(Thread& thread, const PendingObject& object) {
  while (true) {
    const uint32_t word = lock_word::load(object.get());
    const uint32_t state = lock_word::state(word);
    if (state == status::kInflated) return enter_monitor(thread, monitor_of(word));
    if (lock_word::is_hashed(word) || locking_mode == LockingMode::kFat) break;

    if (word == status::kNeutral || (state == status::kBiased && bias::is_stale(object.get(), word))) {
      const uint32_t mine = first_word(thread, object.get());
      if (lock_word::replace(object.get(), word, mine)) return lock_word::state(mine) == status::kThin;
    } else if (state == status::kBiased) {
      bias::revoke(thread, object.get(), word);
    } else if (word == lock_word::kFreeThin) {
      if (lock_word::replace(object.get(), word, lock_word::thin(thread))) return true;
    } else if (word == lock_word::thin(thread)) {
      return false;
    } else if (spin_on_thin_lock(thread, object)) {
      return true;
    } else {
      break;
    }
  }
  return enter_monitor(thread, inflate(thread, object));
}

[[gnu::noinline]] void lock_slowly(Thread& thread, Object* object) {
  const PendingObject pending(thread, object);
  const bool releases = acquire(thread, pending);
  push_lock(thread, pending.get(), releases);
  DirectOps ops(&thread);
  LockFastPath<DirectOps>::count(ops, pending.get()->address());
}

// The newest entry for the object goes, so the one that releases goes last.
[[gnu::noinline]] bool unlock_slowly(Thread& thread, Object* object) {
  LockStack& locks = thread.locks;
  LockStack::Entry* entry = locks.top - 1;
  while (entry >= locks.base && entry->object() != object) entry--;
  if (entry < locks.base) return false;
  const bool releases = entry->releases();
  locks.top = std::copy(entry + 1, locks.top, entry);
  if (releases && !lock_word::replace(object, lock_word::thin(thread), lock_word::kFreeThin)) {
    monitor_of(lock_word::load(object)).exit(thread);
  }
  return true;
}

// The number of the thread that holds the lock or has the bias, or zero.
uint32_t claimant(uint32_t word) {
  if (lock_word::is_hashed(word)) return 0;
  return lock_word::thread_number(lock_word::state(word) == status::kInflated ? monitor_of(word).owner() : word);
}

}  // namespace

void initialize_locking() {
  if (*locking == "biased") {
    locking_mode = LockingMode::kBiased;
  } else if (*locking == "thin") {
    locking_mode = LockingMode::kThin;
  } else if (*locking == "fat") {
    locking_mode = LockingMode::kFat;
  } else {
    locking.reject("expected biased, thin or fat");
  }
  initialize_lock_statistics();
  reserve_monitor_table();
  using Recorded = LockFastPath<RecordingOps>;
  const auto record = [](auto path) { return new FastPath(RecordingOps::record<1>(path)); };
  lock_paths[0] = record(Recorded::lock<false>);
  lock_paths[1] = record(Recorded::lock<true>);
  unlock_paths[0] = record(Recorded::unlock<false>);
  unlock_paths[1] = record(Recorded::unlock<true>);
}

const FastPath& recorded_lock_path(bool is_brief) { return *lock_paths[is_brief ? 1 : 0]; }
const FastPath& recorded_unlock_path(bool is_brief) { return *unlock_paths[is_brief ? 1 : 0]; }

void lock(Thread& thread, Object* object) {
  DirectOps ops(&thread);
  LockFastPath<DirectOps>::lock(ops, object->address());
  if (ops.gave_up()) lock_slowly(thread, object);
}

void lock_briefly(Thread& thread, Object* object) {
  lock(thread, object);
  --thread.locks.top;
}

bool unlock(Thread& thread, Object* object) {
  DirectOps ops(&thread);
  LockFastPath<DirectOps>::unlock(ops, object->address());
  return !ops.gave_up() || unlock_slowly(thread, object);
}

bool holds_lock(const Thread& thread, const Object* object) {
  const uint32_t word = lock_word::load(object);
  if (claimant(word) != thread.record().number) return false;
  return lock_word::state(word) != status::kBiased || find_biased_lock(thread, object) != nullptr;
}

Thread* lock_owner(const Object* object) {
  const uint32_t number = claimant(lock_word::load(object));
  if (number == 0) return nullptr;
  // The number of a bias may be passing to a thread that has yet to attach, which a pause does not stop.
  ThreadRecord& record = ThreadRecord::with_number(number);
  const Locked guard(record.mutex);
  return record.thread != nullptr && holds_lock(*record.thread, object) ? record.thread : nullptr;
}

}  // namespace winnow
