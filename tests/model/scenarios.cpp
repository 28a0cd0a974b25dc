// What the three threads do. Usage: model_check SCENARIO MODE [COUNTER...], where each counter must have moved.
#include <algorithm>
#include <array>
#include <string>

#include "support/check.h"
#include "support/counter.h"
#include "support/options.h"
#include "tests/model/explorer.h"
#include "threads/bias.h"
#include "threads/handshakes.h"
#include "threads/locking.h"
#include "threads/monitor_table.h"
#include "threads/safepoint.h"
#include "threads/suspension.h"

namespace winnow::model {
namespace {

constexpr uint32_t kCollectorBits = 0x15;
constexpr size_t kMonitors = 8;
constexpr auto kNeverInterrupted = [] { return false; };

std::array<Thread*, kThreads> threads;
Shape* shape = nullptr;
std::array<uint64_t, 2> cells;  // where the object is before and after it moves
Object* object = nullptr;       // a root

// What the threads tell the checks.
int holders = 0;
int32_t first_hash = 0;
int requests_left = 0;
std::array<bool, kThreads> is_in_heap;

// ---- Locks

void enter(Thread& thread) {
  lock(thread, object);
  require(++holders == 1, "two threads hold the lock");
}

void leave(Thread& thread) {
  holders--;
  require(unlock(thread, object), "the holder could not unlock");
}

void critical_section(Thread& thread) {
  enter(thread);
  thread.poll();
  leave(thread);
}

void recursive_section(Thread& thread) {
  enter(thread);
  lock(thread, object);
  thread.poll();
  require(unlock(thread, object), "the holder could not unlock");
  leave(thread);
}

void hash(Thread& thread) {
  const int32_t hash = identity_hash(thread, object);
  require(first_hash == 0 || first_hash == hash, "the hash changed");
  first_hash = hash;
}

void mark_and_hash(Thread& thread) {
  object->status_word().fetch_or(kCollectorBits, kRelaxed);
  hash(thread);
}

void deflate_and_move(Thread& /*thread*/) {
  const StoppedWorld world;
  deflate_idle_monitors();
  cells[1] = std::exchange(cells[0], 0);
  object = reinterpret_cast<Object*>(&cells[1]);
  world.for_each_thread([](Thread& thread) { visit_lock_roots(thread, [](Object** root) { *root = object; }); });
  sweep_monitors([](Object*) { return object; });
}

// A handshake with the holder may be waiting when the holder itself stops the world.
void move_while_holding(Thread& thread) {
  enter(thread);
  deflate_and_move(thread);
  leave(thread);
}

// Threads come in a fixed order, each once the last has joined the wait set. "contend" covers their races to enter.
void enter_after(const Thread& earlier, Thread& thread) {
  const auto has_waited = [](const void* other) {
    const auto& waiter = *static_cast<const Thread*>(other);
    return waited_count(waiter) != 0 && !holds_lock(waiter, object);
  };
  await(has_waited, &earlier);
  lock(thread, object);
}

// A notification that comes here is passed on. One that is lost leaves the other waiter asleep.
void wait_briefly(Thread& thread) {
  lock(thread, object);
  if (wait(thread, object, 1, kNeverInterrupted) == WaitResult::kNotified) {
    require(notify(thread, object, false), "the waiter could not notify");
  }
  require(unlock(thread, object), "the waiter could not unlock");
}

void wait_for_ever(Thread& thread) {
  enter_after(*threads[0], thread);
  require(wait(thread, object, kForever, kNeverInterrupted) == WaitResult::kNotified, "a wait ended by itself");
  require(unlock(thread, object), "the waiter could not unlock");
}

void notify_one(Thread& thread) {
  enter_after(*threads[1], thread);
  require(notify(thread, object, false) && unlock(thread, object), "the holder could not notify");
}

// ---- Safepoints and handshakes

bool& in_heap(const Thread& thread) { return is_in_heap[std::ranges::find(threads, &thread) - threads.begin()]; }

void touch_heap(Thread& thread) {
  require(!in_heap(thread), "a thread ran while it was held");
  in_heap(thread) = true;
  yield();
  in_heap(thread) = false;
}

// Never becomes safe of its own accord, so a request that its polls miss is a deadlock.
void compute(Thread& thread) {
  while (requests_left > 0) {
    touch_heap(thread);
    await([](const void* self) { return requests_left == 0 || static_cast<const Thread*>(self)->poll_requested(); },
          &thread);
    thread.poll();
  }
}

void call_native(Thread& thread) {
  {
    const SafeScope native(thread);
  }
  touch_heap(thread);
}

void pause(Thread& /*thread*/) {
  {
    const StoppedWorld world;
    world.for_each_thread(touch_heap);
  }
  requests_left--;
}

void pause_then_handshake(Thread& /*thread*/) {
  int visits = 0;
  const auto operation = [&](Thread& target) {
    touch_heap(target);
    visits++;
  };
  handshake_on_release(StoppedWorld(), operation);
  require(visits == kThreads, "a pending handshake missed a thread or ran twice");
  requests_left--;
}

void handshake_with_all(Thread& /*thread*/) {
  int visits = 0;
  handshake_all([&](Thread& target) {
    touch_heap(target);
    visits++;
  });
  require(visits == kThreads, "a handshake missed a thread or ran twice");
  requests_left--;
}

template <int kTarget>
void handshake_with(Thread& /*thread*/) {
  int visits = 0;
  const auto operation = [&](Thread* target) {
    touch_heap(*target);
    visits++;
  };
  Handshake handshake(operation);
  handshake.post(threads[kTarget]->record());
  handshake.await();
  require(visits == 1, "a handshake ran other than once");
  requests_left--;
}

void reattach(Thread& thread) {
  thread.detach();
  thread.attach();
  touch_heap(thread);
}

// ---- Scenarios

using Script = void (*)(Thread&);

struct Scenario {
  std::string_view name;
  std::array<Script, kThreads> scripts;
  Script prologue = nullptr;  // thread 0 runs it alone
  int requests = 0;
};

void make_next_revocation_bulk(Thread& thread) {
  critical_section(thread);
  shape->revocations = bias::kRevocationsPerEpoch - 1;
}

constexpr Scenario kScenarios[] = {
    {"contend", {recursive_section, critical_section, critical_section}, critical_section},
    {"hash", {critical_section, critical_section, mark_and_hash}, critical_section},
    {"hash_held", {critical_section, critical_section, hash}},
    {"hash_twice", {critical_section, hash, mark_and_hash}},
    {"move", {critical_section, critical_section, deflate_and_move}, critical_section},
    {"holder_moves", {move_while_holding, critical_section, call_native}},
    {"bulk", {critical_section, critical_section, call_native}, make_next_revocation_bulk},
    {"bulk_and_hash", {critical_section, hash, hash}, make_next_revocation_bulk},
    {"wait", {wait_briefly, wait_for_ever, notify_one}},
    {"two_pauses", {pause, pause, compute}, nullptr, 2},
    {"pause_and_handshake", {pause, handshake_with<2>, compute}, nullptr, 2},
    {"pending_handshake", {pause_then_handshake, handshake_with<2>, call_native}},
    {"two_handshakes", {handshake_with<2>, handshake_with<2>, compute}, nullptr, 2},
    {"native", {pause, handshake_with<2>, call_native}},
    {"handshake_ring", {handshake_with<1>, handshake_with<2>, handshake_with<0>}},
    {"handshake_all", {handshake_with_all, handshake_with<0>, call_native}},
    {"attach", {pause, reattach, compute}, nullptr, 1},
};
const Scenario* scenario = nullptr;

bool marks() { return std::ranges::contains(scenario->scripts, &mark_and_hash); }

void set_up() {
  add_state(shape, sizeof(Shape));
  add_state(monitor_table, kMonitors * sizeof(Monitor));
  cells[0] = Header(low_address(shape), 0).bits();
  object = reinterpret_cast<Object*>(cells.data());
  requests_left = scenario->requests;

  for (Thread*& thread : threads) {
    thread = new Thread;
    // A revocation must not fit between the check of a bias and the push.
    if (locking_mode == LockingMode::kBiased) add_shared(&thread->locks.top);
  }

  // Lists that grew in a thread's own heap would multiply the states, so grow them now.
  threads[0]->attach();
  std::array<uint64_t, kMonitors> others{};
  for (uint64_t& cell : others) {
    cell = cells[0];
    inflate(*threads[0], PendingObject(*threads[0], reinterpret_cast<Object*>(&cell)));
  }
  deflate_idle_monitors();
  threads[0]->detach();
}

void run(int index) {
  Thread& thread = *threads[index];
  thread.attach();
  if (index == 0 && scenario->prologue != nullptr) scenario->prologue(thread);
  start_interleaving();
  scenario->scripts[index](thread);
  thread.become_safe();
}

void at_end() {
  require(object == reinterpret_cast<Object*>(cells.data()) || cells[0] == 0, "the old copy was written");
  require(lock_owner(object) == nullptr, "the lock stayed held");
  deflate_idle_monitors();
  const uint32_t word = lock_word::load(object);
  require(lock_word::state(word) != status::kInflated, "the monitor stayed busy");
  require(first_hash == 0 || word == lock_word::hashed(first_hash), "the hash was lost");
  require((object->header().status() & status::kCollectorMask) == (marks() ? kCollectorBits : 0), "a mark was lost");
}

}  // namespace
}  // namespace winnow::model

int main(int argc, char** argv) {
  using namespace winnow;
  using namespace winnow::model;
  if (argc < 3) exit_with_error("usage: model_check SCENARIO MODE [COUNTER...]");
  scenario = std::ranges::find(kScenarios, argv[1], &Scenario::name);
  if (scenario == std::end(kScenarios)) exit_with_error(fmt::format("there is no scenario {}", argv[1]));
  set_option(std::string("Locking=") + argv[2]);
  initialize_locking();
  headers_change_concurrently = marks();
  shape = new (allocate_low(sizeof(Shape))) Shape;

  fmt::print("{} states\n", explore(set_up, run, at_end));
  for (const std::string_view name : std::span(argv + 3, argv + argc)) {
    const auto moved = [&](const Counter* counter) { return counter->name() == name && counter->value() > 0; };
    if (std::ranges::none_of(all_counters(), moved)) exit_with_error(fmt::format("no schedule moved {}", name));
  }
}
