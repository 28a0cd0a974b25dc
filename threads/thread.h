// A mutator thread, as safepoints, locks and collectors see it.
//
// A thread is *running* or *safe*. A running thread may touch the heap and must poll. A safe thread (blocked, or
// in native code) touches neither the heap nor its own roots, so nobody waits for it.
#pragma once

#include <cstdint>

#include "memory/object.h"
#include "memory/tlab.h"
#include "support/atomic.h"

namespace winnow {

struct ThreadRecord;

// The locks that a thread holds, one entry for each acquisition, oldest first. The objects are roots.
struct LockStack {
  // One word, so that a single compare tells an unlock that it need only pop.
  struct Entry {
    // Set in the acquisition that wrote the lock, and clear in a biased or a recursive one.
    static constexpr uintptr_t kReleases = 1;

    Object* object() const { return Object::at(bits & ~kReleases); }
    bool releases() const { return (bits & kReleases) != 0; }

    uintptr_t bits;
  };

  size_t size() const { return top - base; }

  Entry* top = nullptr;
  Entry* end = nullptr;  // of the part that the fast path may fill
  Entry* base = nullptr;
  Entry brief{};                     // that of a brief section (locking.h), which is no root
  uint32_t owner = 0;                // this thread, as a status word names it
  Atomic<uint64_t> acquisitions[3];  // biased, thin and inflated
};

class Thread {
 public:
  static constexpr uintptr_t kPollRequested = ~uintptr_t{0};

  Thread();
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  // Called by the OS thread itself. `attach` joins the thread list and leaves the thread running; `detach` leaves
  // the list and gives up every lock still held.
  void attach();
  void detach();
  static Thread* current() { return current_; }

  bool poll_requested() const { return poll_word.load(kRelaxed) == kPollRequested; }
  void poll() {
    if (poll_requested()) [[unlikely]] {
      answer_poll();
    }
  }
  // Stops for a safepoint, or runs a handshake.
  void answer_poll();

  // Runs any handshake first, so the thread's frames must be ready for a walk.
  void become_safe() {
    uint32_t expected = kRunning;
    if (!state_.compare_exchange(expected, kSafe, kAcqRel)) [[unlikely]] {
      become_safe_slowly();
    }
  }
  // Waits out a safepoint or a handshake. Both transitions preserve errno.
  void become_running() {
    uint32_t expected = kSafe;
    if (!state_.compare_exchange(expected, kRunning, kAcqRel)) [[unlikely]] {
      become_running_slowly();
    }
  }
  bool is_running() const { return (state_.load(kRelaxed) & kRunning) != 0; }

  // What threads/ keeps to itself (thread_record.h).
  ThreadRecord& record() const { return *record_; }

  // The lowest stack address that compiled code may use. Only the thread itself sets it.
  uintptr_t stack_limit() const { return stack_limit_; }
  void set_stack_limit(uintptr_t limit);

  // The stack limit, or kPollRequested: one compare with the stack pointer is both a poll and an overflow check.
  Atomic<uintptr_t> poll_word;
  Atomic<uint64_t> slow_path_calls;  // from barriers
  Tlab tlab;
  LockStack locks;
  // The collector's own: barrier buffers, phase flags and further allocation cursors.
  uintptr_t collector_words[8] = {};
  // Bytes handed to this thread, the unused part of its TLAB included.
  Atomic<uint64_t> bytes_granted;
  // The collector's work that this thread has done: entries in barrier buffers, and batches with their time.
  Atomic<uint64_t> logged_entries, assists, assist_time;
  // If set, `while_safe` calls it before it blocks. Only the thread itself touches it.
  void (*before_waiting)() = nullptr;

 private:
  friend class Handshake;
  friend class Suspension;

  // The bits of `state_`. suspension.h has the protocol.
  static constexpr uint32_t kSafe = 0;
  static constexpr uint32_t kRunning = 1;
  static constexpr uint32_t kStopRequested = 2;
  static constexpr uint32_t kHandshakeRequested = 4;

  void become_safe_slowly();
  void become_running_slowly();

  [[gnu::tls_model("initial-exec")]] static inline thread_local Thread* current_ = nullptr;
  Atomic<uint32_t> state_;
  uintptr_t stack_limit_ = 0;
  ThreadRecord* record_;
};

// Safe for a scope: around blocking and native code.
class SafeScope {
 public:
  explicit SafeScope(Thread& thread) : thread_(thread) { thread_.become_safe(); }
  ~SafeScope() { thread_.become_running(); }
  SafeScope(const SafeScope&) = delete;
  SafeScope& operator=(const SafeScope&) = delete;

 private:
  Thread& thread_;
};

}  // namespace winnow
