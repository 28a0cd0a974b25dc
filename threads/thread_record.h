// The state that threads/ keeps for a thread.
//
// A record is never freed: it passes, with its number, from a dead thread to a new one. So a lock word can name a
// thread that has died, and a waker can signal one that has just left.
#pragma once

#include <cstdint>
#include <vector>

#include "support/bits.h"
#include "support/function_ref.h"
#include "threads/adaptive_spin.h"
#include "threads/mutex.h"
#include "threads/parker.h"

namespace winnow {

class Handshake;

constexpr unsigned kThreadNumberBits = 20;

struct alignas(kCacheLineSize) ThreadRecord {
  static ThreadRecord& acquire();
  void release();
  static ThreadRecord& with_number(uint32_t number);
  static void for_each(FunctionRef<void(ThreadRecord&)> visit);

  uint32_t number = 0;  // never zero
  ThreadRecord* next_free = nullptr;

  // Guards the next two fields, and is held while a handshake's operation runs.
  Mutex mutex;
  Thread* thread = nullptr;  // null while the number is unused
  Handshake* handshakes = nullptr;

  size_t list_index = 0;  // in the list of attached threads

  Parker parker;
  Atomic<bool> permit;  // LockSupport's

  // The thread's place in a monitor's queues, guarded by that monitor.
  enum class Queued : uint8_t { kNo, kEntering, kWaiting };
  Atomic<Queued> queued;
  ThreadRecord* next = nullptr;
  ThreadRecord* previous = nullptr;

  // Written only by the thread itself, or by one that has stopped it.
  std::vector<LockStack::Entry> lock_entries;
  Object* pending = nullptr;  // a root: the object of the operation in progress
  bool is_blocked = false;    // on `pending`
  uint64_t hash_state = 0;
  AdaptiveSpin thin_lock_spin;
  AdaptiveSpin wait_spin;
  Atomic<uint64_t> blocked_count;
  Atomic<uint64_t> waited_count;
};

}  // namespace winnow
