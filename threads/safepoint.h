// Stopping all mutators, or one. The caller is a running mutator, or a thread that is not attached at all.
#pragma once

#include <string_view>

#include "support/clock.h"
#include "support/function_ref.h"
#include "threads/thread.h"

namespace winnow {

// The world is stopped while this lives. The caller may itself be stopped by another pause before its own begins.
// No thread attaches or detaches meanwhile.
class StoppedWorld {
 public:
  StoppedWorld();
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;

  // When the stop was requested, on the monotonic clock, and when the last thread had stopped.
  Nanoseconds requested_at() const { return requested_at_; }
  Nanoseconds stopped_at() const { return stopped_at_; }
  // Every attached thread, the caller included.
  void for_each_thread(FunctionRef<void(Thread&)> visit) const;

 private:
  Nanoseconds requested_at_ = 0;
  Nanoseconds stopped_at_ = 0;
};

// Runs `operation` with the world stopped, in a pause that collects nothing. `name`, a literal, goes into the log.
void service_pause(std::string_view name, FunctionRef<void()> operation);
// While there is a heap, its runner stops the world for these pauses, and measures them as it does its own.
inline void (*service_pause_runner)(std::string_view name, FunctionRef<void()> operation) = nullptr;

// Runs `operation` once for each attached thread, while that thread is at a poll or safe, and waits for all.
void handshake_all(FunctionRef<void(Thread&)> operation);

// Visits the attached threads without stopping them; none detaches meanwhile. `visit` must not reach a safepoint.
void for_each_attached_thread(FunctionRef<void(Thread&)> visit);

}  // namespace winnow
