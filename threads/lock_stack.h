// A thread's held locks, and the object that it is working on.
//
// The first acquisition of a biased lock always lies in the stack's shallow part, the only one that the fast path
// fills. That bounds the search that revocation makes, however deep the recursion.
#pragma once

#include <span>

#include "threads/thread_record.h"

namespace winnow {

constexpr size_t kShallowLocks = 128;

// For Thread's constructor, destructor and `detach`.
void begin_locking(Thread& thread);
void end_locking(Thread& thread);
void unlock_all(Thread& thread);

void grow_lock_stack(Thread& thread);

inline void push_lock(Thread& thread, Object* object, bool releases) {
  const auto& entries = thread.record().lock_entries;
  if (thread.locks.top == entries.data() + entries.size()) [[unlikely]] {
    grow_lock_stack(thread);
  }
  *thread.locks.top++ = {object->address() | (releases ? LockStack::Entry::kReleases : 0)};
}

inline std::span<LockStack::Entry> shallow_locks(const Thread& thread) {
  return {thread.locks.base, thread.locks.top < thread.locks.end ? thread.locks.top : thread.locks.end};
}

// The oldest entry for a biased object, or null if the thread does not hold it.
LockStack::Entry* find_biased_lock(const Thread& thread, const Object* object);

// Keeps an object alive, and follows its moves, during one operation.
class PendingObject {
 public:
  PendingObject(Thread& thread, Object* object) : root_(thread.record().pending) { root_ = object; }
  ~PendingObject() { root_ = nullptr; }
  PendingObject(const PendingObject&) = delete;
  PendingObject& operator=(const PendingObject&) = delete;

  Object* get() const { return root_; }

 private:
  Object*& root_;
};

}  // namespace winnow
