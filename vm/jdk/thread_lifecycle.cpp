// Thread.eetop holds a live thread's ThreadPeer. Another thread follows it only under that thread's stripe lock,
// and the thread clears it under the same lock before the peer is freed.

#include "vm/jdk/thread_lifecycle.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"
#include "threads/lock_stack.h"
#include "threads/locking.h"
#include "threads/mutex.h"
#include "threads/safepoint.h"
#include "vm/jdk/strings.h"
#include "vm/jni/references.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

Option<int64_t> thread_stack_size{"ThreadStackSize", 1024, "Kilobytes of stack for a thread's Java frames (-Xss)"};

constexpr size_t kSmallestStack = 64 * kKiB;
constexpr size_t kLargestStack = kGiB;
constexpr int32_t kNormalPriority = 5;

BootClass thread_class{"java/lang/Thread"};
BootField peer_field{"java/lang/Thread", "eetop"};
BootField status_field{"java/lang/Thread", "threadStatus"};
BootField daemon_field{"java/lang/Thread", "daemon"};
BootField id_field{"java/lang/Thread", "tid"};
BootField stack_size_field{"java/lang/Thread", "stackSize"};
BootField parent_group{"java/lang/ThreadGroup", "parent"};
BootMethod new_named_thread{"java/lang/Thread", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
BootMethod new_unnamed_thread{"java/lang/Thread", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"};
BootMethod dispatch_uncaught{"java/lang/Thread", "dispatchUncaughtException", "(Ljava/lang/Throwable;)V"};
BootMethod clean_up_thread{"java/lang/Thread", "exit", "()V"};
BootMethod new_system_group{"java/lang/ThreadGroup", "<init>", "()V"};
BootMethod new_group{"java/lang/ThreadGroup", "<init>", "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
BootMethod add_to_group{"java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V"};

jobject main_group;

Mutex list_mutex;
std::vector<ThreadPeer*> live_threads;
ThreadCounts counts;
uint64_t bytes_of_ended_threads = 0;

// Counts a thread until it has detached, which is after it has left the list.
BlockingMutex non_daemon_mutex;
int64_t non_daemon_count = 0;

Mutex& stripe_of(const Object* thread_object) {
  struct alignas(kCacheLineSize) Stripe {
    Mutex mutex;
  };
  static std::array<Stripe, 64> stripes;
  return stripes[thread_id(thread_object) % stripes.size()].mutex;
}

Atomic<ThreadPeer*>& peer_of(const Object* thread_object) { return peer_field.in<Atomic<ThreadPeer*>>(thread_object); }

void count_non_daemon(int64_t change) {
  const Locked locked(non_daemon_mutex);
  non_daemon_count += change;
  if (non_daemon_count <= 1) non_daemon_mutex.notify_all();
}

void enlist(JavaThread& thread, ThreadPeer& peer, Handle object) {
  peer.id = thread_id(object.get());
  peer.is_daemon = daemon_field.in<bool>(object.get());
  if (!peer.is_daemon) count_non_daemon(1);
  peer.object_cell = global_roots().allocate();
  gc::store_root(thread, peer.object_cell, object.get());
  set_thread_status(object.get(), ThreadStatus::kRunnable);
  peer_of(object.get()).store(&peer, kSeqCst);

  const Locked locked(list_mutex);
  peer.list_index = live_threads.size();
  live_threads.push_back(&peer);
  ++counts.started;
  counts.daemons += peer.is_daemon ? 1 : 0;
  counts.peak = std::max(counts.peak, ++counts.live);
}

void delist(ThreadPeer& peer, const Object* object, ThreadStatus status) {
  {
    const Locked locked(list_mutex);
    live_threads.back()->list_index = peer.list_index;
    live_threads[peer.list_index] = live_threads.back();
    live_threads.pop_back();
    --counts.live;
    counts.daemons -= peer.is_daemon ? 1 : 0;
    bytes_of_ended_threads += allocated_bytes(peer.thread);
  }
  global_roots().release(peer.object_cell);
  set_thread_status(object, status);
  const Locked locked(stripe_of(object));
  peer_of(object).store(nullptr, kSeqCst);
}

void note_blocked_state(Thread& thread, BlockedState state) {
  constexpr std::array kStatuses{ThreadStatus::kRunnable, ThreadStatus::kBlocked, ThreadStatus::kWaiting,
                                 ThreadStatus::kTimedWaiting};
  const Object* object = static_cast<JavaThread&>(thread).java_object;
  if (object != nullptr) set_thread_status(object, kStatuses[std::to_underlying(state)]);
}

void start_on_this_os_thread(ThreadPeer& peer) {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  peer.cpu_clock.store(clock, kRelaxed);
  peer.kernel_id.store(gettid(), kRelaxed);
  peer.crash_stack.emplace();
  peer.thread.start(peer.stack_size);
}

void* run_os_thread(void* argument) {
  ThreadPeer& peer = *static_cast<ThreadPeer*>(argument);
  JavaThread& thread = peer.thread;
  start_on_this_os_thread(peer);
  thread.java_object = gc::load_root(thread, peer.object_cell);
  name_os_thread(thread_name(thread, thread.java_object));
  peer.body(thread);
  end_thread(peer);
  return nullptr;
}

bool create_os_thread(ThreadPeer& peer) {
  if (!peer.thread.map_register_stack(peer.stack_size)) return false;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, align_up(peer.stack_size + JavaThread::kStackReserve, page_size()));
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, run_os_thread, &peer);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

void report_uncaught_exception(JavaThread& thread, Handle object) {
  dispatch_uncaught.call(thread, object, thread.handle(thread.take_exception()));
  if (const Object* second = thread.take_exception()) {
    fmt::print(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
               class_of(second).external_name(), thread_name(thread, object.get()));
  }
}

// The constructor asks the current thread, which is the new object itself, for its priority.
void construct_thread_object(ThreadPeer& peer, const char* name, Handle group, bool is_daemon) {
  JavaThread& thread = peer.thread;
  const Handle text = thread.handle(name != nullptr ? new_string(thread, name) : nullptr);
  RETURN_IF_EXCEPTION(thread);
  const Handle object = thread.handle(thread_class.new_instance(thread));
  RETURN_IF_EXCEPTION(thread);
  thread_priority.in<int32_t>(object.get()) = kNormalPriority;
  thread.java_object = object.get();
  (name != nullptr ? new_named_thread : new_unnamed_thread).call(thread, object, group, text);
  RETURN_IF_EXCEPTION(thread);
  daemon_field.in<bool>(object.get()) = is_daemon;
  enlist(thread, peer, object);
}

}  // namespace

ThreadStatus thread_status(const Object* thread_object) {
  return static_cast<ThreadStatus>(status_field.in<Atomic<int32_t>>(thread_object).load(kAcquire));
}

void set_thread_status(const Object* thread_object, ThreadStatus status) {
  status_field.in<Atomic<int32_t>>(thread_object).store(static_cast<int32_t>(status), kRelease);
}

int64_t thread_id(const Object* thread_object) { return id_field.in<int64_t>(thread_object); }

std::string thread_name(JavaThread& thread, Object* thread_object) {
  Object* name = thread_object != nullptr ? thread_name_field.load(thread, thread_object) : nullptr;
  return name != nullptr ? string_text(thread, name) : "";
}

void name_os_thread(const std::string& name) {
  constexpr size_t kLongestName = 15;
  pthread_setname_np(pthread_self(), name.substr(0, kLongestName).c_str());
}

size_t default_stack_size() {
  const auto kibibytes = static_cast<size_t>(*thread_stack_size);
  if (kibibytes < kSmallestStack / kKiB || kibibytes > kLargestStack / kKiB) {
    thread_stack_size.reject("the thread stack size (-Xss) must be between 64k and 1g");
  }
  return kibibytes * kKiB;
}

ThreadPeer& attach_os_thread() {
  auto* peer = new ThreadPeer;
  peer->stack_size = default_stack_size();
  start_on_this_os_thread(*peer);
  return *peer;
}

void create_thread_object(ThreadPeer& peer, const char* name, Handle group, bool is_daemon) {
  JavaThread& thread = peer.thread;
  if (!group) group = thread.handle(object_of(thread, main_group));
  construct_thread_object(peer, name, group, is_daemon);
  RETURN_IF_EXCEPTION(thread);
  add_to_group.call(thread, group, thread.handle(thread.java_object));
}

// System.initPhase1 adds the main thread to its group.
void create_main_thread_object(ThreadPeer& peer) {
  JavaThread& thread = peer.thread;
  set_blocked_state_listener(note_blocked_state);
  const Handle system = thread.handle(new_system_group.construct(thread));
  RETURN_IF_EXCEPTION(thread);
  const Handle name = thread.handle(new_string(thread, "main"));
  RETURN_IF_EXCEPTION(thread);
  const Handle group = thread.handle(new_group.construct(thread, nullptr, system, name));
  RETURN_IF_EXCEPTION(thread);
  main_group = new_global_reference(thread, group.get());
  construct_thread_object(peer, "main", group, false);
}

void end_thread(ThreadPeer& peer) {
  JavaThread& thread = peer.thread;
  const bool is_listed = peer.object_cell != nullptr;
  const Handle object = thread.handle(thread.java_object);
  if (is_listed) {
    if (thread.has_exception()) report_uncaught_exception(thread, object);
    clean_up_thread.call(thread, object);
    thread.take_exception();
  }
  // What MonitorEnter has left locked.
  unlock_all(thread);
  if (is_listed) {
    lock(thread, object.get());
    delist(peer, object.get(), ThreadStatus::kTerminated);
    thread.java_object = nullptr;
    WINNOW_CHECK(notify(thread, object.get(), true) && unlock(thread, object.get()));
  }
  thread.finish();
  const bool is_counted = is_listed && !peer.is_daemon;
  delete &peer;
  if (is_counted) count_non_daemon(-1);
}

void start_thread(JavaThread& thread, Handle thread_object, void (*body)(JavaThread&)) {
  auto* peer = new ThreadPeer;
  const int64_t asked = stack_size_field.in<int64_t>(thread_object.get());
  peer->stack_size = asked > 0 ? std::max<size_t>(asked, kSmallestStack) : default_stack_size();
  peer->body = body;
  enlist(thread, *peer, thread_object);
  if (create_os_thread(*peer)) return;

  delist(*peer, thread_object.get(), ThreadStatus::kNew);
  if (!peer->is_daemon) count_non_daemon(-1);
  delete peer;
  raise(thread, "java/lang/OutOfMemoryError",
        "unable to create native thread: possibly out of memory or process/resource limits reached");
}

void start_system_thread(JavaThread& thread, std::string_view name, void (*body)(JavaThread&)) {
  const Handle group = thread.handle(parent_group.load(thread, object_of(thread, main_group)));
  const Handle text = thread.handle(new_string(thread, name));
  RETURN_IF_EXCEPTION(thread);
  const Handle object = thread.handle(new_named_thread.construct(thread, group, text));
  RETURN_IF_EXCEPTION(thread);
  daemon_field.in<bool>(object.get()) = true;
  add_to_group.call(thread, group, object);
  RETURN_IF_EXCEPTION(thread);
  start_thread(thread, object, body);
}

void await_other_threads(ThreadPeer& peer) {
  const int64_t own = peer.object_cell != nullptr && !peer.is_daemon ? 1 : 0;
  const Locked locked(non_daemon_mutex);
  while (non_daemon_count > own) non_daemon_mutex.wait();
}

void with_live_thread(const Object* thread_object, FunctionRef<void(ThreadPeer&)> action) {
  const Locked locked(stripe_of(thread_object));
  if (ThreadPeer* peer = peer_of(thread_object).load(kAcquire)) action(*peer);
}

void for_each_live_thread(FunctionRef<void(ThreadPeer&)> visit) {
  const Locked locked(list_mutex);
  for (ThreadPeer* peer : live_threads) visit(*peer);
}

ThreadCounts thread_counts() {
  const Locked locked(list_mutex);
  return counts;
}

void reset_peak_thread_count() {
  const Locked locked(list_mutex);
  counts.peak = counts.live;
}

Nanoseconds cpu_time_of(const ThreadPeer& peer, bool with_system) {
  // In Linux, the two low bits of a CPU clock's id say what it counts.
  constexpr clockid_t kKindMask = 3;
  constexpr clockid_t kUserTime = 1;
  timespec time{};
  if (const clockid_t clock = peer.cpu_clock.load(kRelaxed)) {
    clock_gettime(with_system ? clock : (clock & ~kKindMask) | kUserTime, &time);
  }
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

uint64_t all_allocated_bytes() {
  uint64_t total = 0;
  service_pause("Count Allocation", [&] {
    const Locked locked(list_mutex);
    total = bytes_of_ended_threads;
    for (const ThreadPeer* peer : live_threads) total += allocated_bytes(peer->thread);
  });
  return total;
}

uint64_t allocated_bytes(const JavaThread& thread) {
  return thread.bytes_granted.load(kRelaxed) - (thread.tlab.end - thread.tlab.top);
}

}  // namespace winnow::vm
