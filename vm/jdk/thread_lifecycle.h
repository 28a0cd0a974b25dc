// Starting, attaching, listing and ending the threads that have a java.lang.Thread.
#pragma once

#include <string>
#include <string_view>

#include "support/clock.h"
#include "support/function_ref.h"
#include "vm/jdk/boot_names.h"
#include "vm/jni/thread_peer.h"

namespace winnow::vm {

// Thread.threadStatus, made of JVMTI's thread state bits.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xE1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1A1,
  kParked = 0x291,
  kTimedParked = 0x2A1,
  kBlocked = 0x401,
};
ThreadStatus thread_status(const Object* thread_object);
void set_thread_status(const Object* thread_object, ThreadStatus status);

inline BootField thread_name_field{"java/lang/Thread", "name"};
inline BootField thread_priority{"java/lang/Thread", "priority"};
int64_t thread_id(const Object* thread_object);
std::string thread_name(JavaThread& thread, Object* thread_object);  // no safepoint

// Names the calling thread for debuggers and `top`.
void name_os_thread(const std::string& name);

size_t default_stack_size();

// Makes the calling OS thread a running JavaThread, which has no java.lang.Thread yet.
ThreadPeer& attach_os_thread();
// Gives it one. Without a name it gets the usual "Thread-N", and without a group it joins the main one.
void create_thread_object(ThreadPeer& peer, const char* name, Handle group, bool is_daemon);
// Makes the two first thread groups, and the main thread's object.
void create_main_thread_object(ThreadPeer& peer);
// Reports an uncaught exception, wakes the threads that join this one, detaches it and frees `peer`.
void end_thread(ThreadPeer& peer);

// Thread.start0: runs `body` on a new OS thread.
void start_thread(JavaThread& thread, Handle thread_object, void (*body)(JavaThread&));
// A daemon in the system group.
void start_system_thread(JavaThread& thread, std::string_view name, void (*body)(JavaThread&));

// Returns once the caller is the only thread left that is not a daemon.
void await_other_threads(ThreadPeer& peer);

// Calls `action` if the thread is alive, and keeps it from being freed meanwhile. No safepoint in either.
void with_live_thread(const Object* thread_object, FunctionRef<void(ThreadPeer&)> action);
// No safepoint in either. A peer stays valid for as long as the caller keeps the world stopped.
void for_each_live_thread(FunctionRef<void(ThreadPeer&)> visit);

struct ThreadCounts {
  int64_t started = 0;
  int64_t live = 0;
  int64_t daemons = 0;
  int64_t peak = 0;
};
ThreadCounts thread_counts();
void reset_peak_thread_count();

Nanoseconds cpu_time_of(const ThreadPeer& peer, bool with_system = true);
// The thread is the caller, or is stopped.
uint64_t allocated_bytes(const JavaThread& thread);
// By the threads that have ended too. It stops the world.
uint64_t all_allocated_bytes();

}  // namespace winnow::vm
