// How a thread is stopped for a pause, or made to run a handshake.
//
// One word per thread holds its running bit and the two requests. The thread changes the running bit only by
// compare-and-swap, and a requester sets its bit by fetch-or, so the two always agree on which came first:
//
//                 the requester found it safe                    the requester found it running
//   stop          it cannot become running until the pause ends  it is counted, and counts itself off once safe
//   handshake     the requester runs the operation, while the    it runs the operation itself, at its next poll or
//                 request keeps the thread from running          before it becomes safe
//
// Every change to the word both acquires and releases, which hands the thread's stack and heap writes to the
// requester, and back. The poll word is only a hint to look at the state: a requester arms it after setting its
// bit, and the thread disarms it before reading the state, both by exchange, so no request goes unnoticed.
//
// A pause may leave a handshake *pending* on a thread that it has stopped. Whoever first takes the thread's mutex runs
// it: the thread as it wakes, another requester before its own operation, or the leader of the pause.
//
// A requester never holds a thread while it waits for anything, so handshakes cannot deadlock with each other or
// with a pause.
#pragma once

#include "support/function_ref.h"
#include "threads/thread_record.h"

namespace winnow {

// One operation on one thread. It must not reach a safepoint.
class Handshake {
 public:
  // The operation's argument is null if no thread has the record; none takes it meanwhile.
  explicit Handshake(FunctionRef<void(Thread*)> operation) : operation_(operation) {}

  // The caller is running, or else keeps pauses away until `await` returns.
  void post(ThreadRecord& target);
  // The caller has stopped the world, and keeps pauses away until `complete` returns.
  void leave_pending(Thread& target);
  void complete(Thread& target);
  // A safepoint.
  void await();

 private:
  friend class Suspension;
  enum Progress : uint32_t { kPosted, kAwaited, kDone };

  FunctionRef<void(Thread*)> operation_;
  Handshake* next_ = nullptr;
  Atomic<uint32_t> progress_;
};

// Posts a handshake to the thread of this number, and awaits it. No object moves before the operation runs, because
// until then the caller or the target is running, and a target that stops the world runs it first.
void handshake_with(uint32_t number, FunctionRef<void(Thread*)> operation);

class Suspension {
 public:
  // The steps of a pause, in order, for one requester at a time.
  static void await_resumption();
  static void request_stop(Thread& thread);
  static void await_stop();
  static void withdraw_stop(Thread& thread);
  static void resume();

 private:
  friend class Handshake;
  friend class Thread;

  // Returns whether the thread was running.
  static bool request(Thread& thread, uint32_t request);
  static void run_handshakes(Thread& thread);
  // The caller holds the thread's mutex.
  static void run_queue(Thread& thread);
};

}  // namespace winnow
