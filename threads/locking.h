// Object locks, wait sets and identity hashes. The caller is running. All but `holds_lock` may reach a safepoint:
// they keep `object` alive and follow its moves themselves, but the caller's copy is stale afterwards.
#pragma once

#include <cstdint>

#include "memory/fast_path_recorder.h"
#include "support/clock.h"
#include "support/function_ref.h"
#include "threads/lock_word.h"
#include "threads/thread.h"

namespace winnow {

// Reads -XX:Locking. Call it once, before any thread attaches.
void initialize_locking();

void lock(Thread& thread, Object* object);
// These three return false if the thread does not hold the lock.
[[nodiscard]] bool unlock(Thread& thread, Object* object);
[[nodiscard]] bool notify(Thread& thread, Object* object, bool all);
bool holds_lock(const Thread& thread, const Object* object);

// What the compiler knows of one lock or unlock.
struct LockSite {
  LockSite() = default;
  LockSite(const Shape* shape, bool is_brief);

  // Whether the fast path gives up once the class is unbiased, so that the caller can be compiled again.
  bool awaits_unbiasing() const { return shape != nullptr && mode == LockingMode::kBiased; }

  const Shape* shape = nullptr;     // the object's, if it is known
  LockingMode mode = locking_mode;  // thin, for an unbiased class
  // A *brief* section reaches no safepoint while it holds the lock. Its entry is kept apart from the lock stack,
  // until `push_brief_lock` makes it an ordinary one.
  bool is_brief = false;
};
// The fast paths: (object) -> releases, and (object, releases). Only a brief section has `releases`.
FastPath record_lock(const LockSite& site);
FastPath record_unlock(const LockSite& site);
bool lock_briefly(Thread& thread, Object* object);  // returns `releases`
void push_brief_lock(Thread& thread);

// Asked before and after each block, while the thread is running. Whoever makes it true then calls `interrupt`.
using InterruptTest = FunctionRef<bool()>;
constexpr Nanoseconds kForever = -1;

enum class WaitResult : uint8_t { kNotified, kTimedOut, kInterrupted, kNotOwner };
WaitResult wait(Thread& thread, Object* object, Nanoseconds timeout, InterruptTest interrupted);

// Returns false if it was interrupted.
bool sleep(Thread& thread, Nanoseconds duration, InterruptTest interrupted);
// LockSupport's permit, which `wait` and `sleep` leave alone.
void park(Thread& thread, Nanoseconds timeout, InterruptTest interrupted);
void unpark(Thread& target);
// Wakes the target from `wait`, `sleep` or `park`, so that it asks its InterruptTest again.
void interrupt(Thread& target);

// Never zero. Drawn from a seeded sequence per thread, so it does not depend on the collector.
int32_t identity_hash(Thread& thread, Object* object);

// How a thread is blocked on an object.
enum class BlockedState : uint8_t { kNotBlocked, kEnteringLock, kWaiting, kTimedWaiting };
// Called by a running thread: for itself, just before it blocks on a lock and just after, and for each waiter that
// it notifies. The listener must not reach a safepoint.
void set_blocked_state_listener(void (*listener)(Thread&, BlockedState));

// These need a stopped world.
Object* blocking_object(const Thread& thread);  // what it is entering or waiting on, or null
Thread* lock_owner(const Object* object);       // or null

// How often the thread has blocked to enter a lock, and how often it has waited, slept or parked. Any thread may ask.
uint64_t blocked_count(const Thread& thread);
uint64_t waited_count(const Thread& thread);

// For collectors: the thread's lock stack, and the object that it is locking or waiting on.
void visit_lock_roots(Thread& thread, FunctionRef<void(Object**)> visit);
// For collectors, with the world stopped. Monitors hold their objects weakly. `survivor` gives an object's present
// or future address, or null if it is dead, and then its monitor is freed. No object is read or written.
void sweep_monitors(FunctionRef<Object*(Object*)> survivor);
// For collectors, with the world stopped and no object forwarded: frees the monitors that nobody holds or awaits.
void deflate_idle_monitors();

}  // namespace winnow
