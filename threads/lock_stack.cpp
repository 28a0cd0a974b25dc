#include "threads/lock_stack.h"

#include <algorithm>

#include "support/check.h"
#include "threads/identity_hash.h"
#include "threads/lock_statistics.h"
#include "threads/lock_word.h"
#include "threads/locking.h"

namespace winnow {
namespace {

// A null entry lies below the base, so that unlocking need not test for an empty stack.
void resize(Thread& thread, size_t capacity) {
  LockStack& locks = thread.locks;
  const size_t size = locks.size();
  auto& entries = thread.record().lock_entries;
  entries.resize(1 + capacity);
  locks.base = entries.data() + 1;
  locks.top = locks.base + size;
  locks.end = locks.base + kShallowLocks;
}

}  // namespace

void begin_locking(Thread& thread) {
  ThreadRecord& record = thread.record();
  thread.locks.owner = lock_word::owner_of(record.number);
  resize(thread, kShallowLocks);
  record.hash_state = next_hash_seed();
  record.permit.store(false, kRelaxed);
  record.blocked_count.store(0, kRelaxed);
  record.waited_count.store(0, kRelaxed);
}

void end_locking(Thread& thread) {
  keep_lock_statistics(thread);
  thread.record().lock_entries = std::vector<LockStack::Entry>();
}

void unlock_all(Thread& thread) {
  while (thread.locks.size() != 0) WINNOW_CHECK(unlock(thread, thread.locks.top[-1].object()));
}

void grow_lock_stack(Thread& thread) { resize(thread, 2 * thread.locks.size()); }

LockStack::Entry* find_biased_lock(const Thread& thread, const Object* object) {
  const auto entries = shallow_locks(thread);
  const auto found = std::ranges::find(entries, object, &LockStack::Entry::object);
  return found == entries.end() ? nullptr : &*found;
}

void visit_lock_roots(Thread& thread, FunctionRef<void(Object**)> visit) {
  for (LockStack::Entry& entry : std::span(thread.locks.base, thread.locks.top)) {
    Object* object = entry.object();
    visit(&object);
    entry.bits = object->address() | (entry.bits & LockStack::Entry::kReleases);
  }
  if (thread.record().pending != nullptr) visit(&thread.record().pending);
}

}  // namespace winnow
