#include "threads/safepoint.h"

#include <deque>
#include <list>
#include <optional>

#include "support/counter.h"
#include "threads/handshakes.h"
#include "threads/suspension.h"
#include "threads/thread_list.h"

namespace winnow {
namespace {

Counter safepoints{"safepoints.count"};
Counter time_to_safepoint{"safepoints.time_to_safepoint_total_ns"};
Counter slow_safepoints{"safepoints.time_to_safepoint_over_100us"};

std::optional<FunctionRef<void(Thread&)>> on_release;  // guarded by the world's mutex

void for_each_other_thread(void (*step)(Thread&)) {
  for (Thread* thread : thread_list().threads) {
    if (thread != Thread::current()) step(*thread);
  }
}

}  // namespace

StoppedWorld::StoppedWorld() {
  thread_list().world_mutex.lock();
  Suspension::await_resumption();
  requested_at_ = monotonic_time();
  for_each_other_thread(Suspension::request_stop);
  // A thread that awaits a handshake with the caller is safe, so the caller need not poll here.
  Suspension::await_stop();
  stopped_at_ = monotonic_time();
  // But it must answer that handshake before anything moves.
  if (Thread* self = Thread::current()) self->poll();

  safepoints.add();
  time_to_safepoint.add(stopped_at_ - requested_at_);
  slow_safepoints.add(stopped_at_ - requested_at_ > 100'000 ? 1 : 0);
}

StoppedWorld::~StoppedWorld() {
  const std::vector<Thread*>& threads = thread_list().threads;
  const auto on_thread = [](Thread* thread) { (*on_release)(*thread); };
  std::list<Handshake> handshakes;
  if (on_release) for_each_thread([&](Thread& thread) { handshakes.emplace_back(on_thread).leave_pending(thread); });
  for_each_other_thread(Suspension::withdraw_stop);
  Suspension::resume();
  for (auto thread = threads.begin(); Handshake& handshake : handshakes) handshake.complete(**thread++);
  on_release.reset();
  thread_list().world_mutex.unlock();
}

void StoppedWorld::for_each_thread(FunctionRef<void(Thread&)> visit) const {
  for (Thread* thread : thread_list().threads) visit(*thread);
}

void handshake_on_release(const StoppedWorld& /*world*/, FunctionRef<void(Thread&)> operation) {
  on_release.emplace(operation);
}

void service_pause(std::string_view name, FunctionRef<void()> operation) {
  if (service_pause_runner != nullptr) return service_pause_runner(name, operation);
  const StoppedWorld world;
  operation();
}

void handshake_all(FunctionRef<void(Thread&)> operation) {
  handshake_all(operation, [] {});
}

void handshake_all(FunctionRef<void(Thread&)> operation, FunctionRef<void()> prologue) {
  ThreadList& list = thread_list();
  const Locked no_pause(list.world_mutex);
  prologue();
  const auto on_thread = [&](Thread* thread) { operation(*thread); };
  std::deque<Handshake> handshakes;
  for (const Thread* thread : list.threads) handshakes.emplace_back(on_thread).post(thread->record());
  for (Handshake& handshake : handshakes) handshake.await();
}

void for_each_attached_thread(FunctionRef<void(Thread&)> visit) {
  ThreadList& list = thread_list();
  const Locked guard(list.mutex);
  for (Thread* thread : list.threads) visit(*thread);
}

}  // namespace winnow
