#include "threads/mutex.h"

#include "support/futex.h"

namespace winnow {
namespace {

constexpr unsigned kSpinTurns = 100;

}  // namespace

void Mutex::lock_slowly() {
  if (spin_until(kSpinTurns, [this] { return state_.load(kRelaxed) == kFree && try_lock(); })) return;
  // A thread that has slept cannot know whether others still do, so it takes the mutex as awaited.
  while (state_.exchange(kAwaited, kAcquire) != kFree) futex_wait(state_, kAwaited);
}

void Mutex::wake_one() { futex_wake_one(state_); }

void BlockingMutex::lock() {
  if (mutex_.try_lock()) return;
  Thread* thread = Thread::current();
  if (thread == nullptr || !thread->is_running()) return mutex_.lock();
  // Sleeping through a pause with the mutex held would block a collector that needs it, so the thread takes it
  // for good only once it is running again.
  while (!mutex_.try_lock()) {
    const SafeScope safe(*thread);
    const Locked until_free(mutex_);
  }
}

void BlockingMutex::unlock() { mutex_.unlock(); }

void BlockingMutex::wait() {
  const uint32_t generation = generation_.load(kAcquire);
  mutex_.unlock();
  while_safe([&] { futex_wait(generation_, generation); });
  lock();
}

void BlockingMutex::notify_all() {
  generation_.fetch_add(1, kRelease);
  futex_wake_all(generation_);
}

void FairMutex::lock() {
  const uint32_t ticket = next_ticket_.fetch_add(1, kSeqCst);
  const Atomic<uint32_t>& grant = grant_for(ticket);
  if (grant.load(kSeqCst) == ticket) return;
  while_safe([&] {
    for (uint32_t seen = 0; (seen = grant.load(kSeqCst)) != ticket;) futex_wait(grant, seen);
  });
}

// Sequential consistency ensures that either this sees the next ticket drawn, or its holder sees the grant.
void FairMutex::unlock() {
  const uint32_t ticket = ++serving_;
  grant_for(ticket).store(ticket, kSeqCst);
  if (next_ticket_.load(kSeqCst) != ticket) futex_wake_all(grant_for(ticket));
}

}  // namespace winnow
