// Taking and releasing an object's lock, in whichever state memory/header.h finds it. Thin locks follow Bacon et
// al., "Thin Locks" (PLDI 1998), except that a contender inflates the lock itself instead of waiting for its turn.
//
// Invariant: only its holder, or a handshake with its holder, changes a held thin lock. So the holder may free it with
// a store that releases, unless the collector is writing the same word. Every other change is a compare-and-swap that
// acquires and releases, so each holder sees all that the last one wrote. bias.h and monitor.h argue for the
// acquisitions that leave the word alone.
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
  LockFastPath(ops, pending.get()->address()).count();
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
}

LockSite::LockSite(const Shape* shape, bool is_brief) : shape(shape), is_brief(is_brief) {
  if (awaits_unbiasing() && bias::policy_of(*shape).load(kAcquire) == bias::kUnbiased) mode = LockingMode::kThin;
}

FastPath record_lock(const LockSite& site) {
  return RecordingOps::record<1>([&](RecordingOps& ops, auto object) {
    LockFastPath path(ops, object, site);
    if (site.is_brief) return path.lock_briefly();
    path.lock();
    return RecordingOps::Word();
  });
}

FastPath record_unlock(const LockSite& site) {
  return RecordingOps::record<2>([&](RecordingOps& ops, auto object, auto releases) {
    LockFastPath path(ops, object, site);
    site.is_brief ? path.unlock_briefly(releases) : path.unlock();
  });
}

void lock(Thread& thread, Object* object) {
  DirectOps ops(&thread);
  LockFastPath(ops, object->address()).lock();
  if (ops.gave_up()) lock_slowly(thread, object);
}

bool lock_briefly(Thread& thread, Object* object) {
  lock(thread, object);
  thread.locks.brief = *--thread.locks.top;
  return thread.locks.brief.releases();
}

void push_brief_lock(Thread& thread) {
  Object* object = thread.locks.brief.object();
  bool releases = thread.locks.brief.releases();
  if (thread.locks.size() >= kShallowLocks) {
    // Revocation would not find it this deep.
    const uint32_t word = lock_word::load(object);
    if (lock_word::state(word) == status::kBiased && find_biased_lock(thread, object) == nullptr) {
      releases = lock_word::replace(object, word, lock_word::thin(thread));
    }
  }
  push_lock(thread, object, releases);
}

bool unlock(Thread& thread, Object* object) {
  DirectOps ops(&thread);
  LockFastPath(ops, object->address()).unlock();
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
