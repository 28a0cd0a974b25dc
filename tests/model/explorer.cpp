#include "tests/model/explorer.h"

#include <fmt/core.h>
#include <link.h>
#include <ucontext.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "support/bits.h"
#include "support/check.h"
#include "support/counter.h"

// The linker's bounds of this program's globals.
extern "C" char data_start[], end[];

namespace winnow::model {
namespace {

using Bytes = std::span<char>;

// All that the scheduler knows of a thread. It is global, and so part of the state.
struct Status {
  bool started;
  bool finished;
  int choices = 1;                // ways in which its next step can go
  Sleep sleep;                    // any deadline may pass at once
  bool (*is_ready)(const void*);  // what it awaits
  const void* argument;
  std::array<char, 32> thread_locals;
  size_t allocated;
  alignas(kCacheLineSize) char heap[1024];  // its own, so that addresses do not depend on the schedule
};
Status statuses[kThreads];
alignas(kCacheLineSize) char set_up_heap[11 * kKiB];
size_t set_up_allocated = 0;

struct Context {
  ucontext_t registers;
  char* stack_pointer;
};

struct Coroutine {
  Context context{};
  alignas(16) std::array<char, 64 * kKiB> stack{};

  Bytes live_stack() { return {context.stack_pointer, stack.data() + stack.size()}; }
};

// What the search has learnt of an atomic word.
struct Location {
  const void* address;
  unsigned accessors = 0;  // a bit for each thread
  bool changes = false;

  bool is_shared() const { return changes && std::popcount(accessors) > 1; }
};

struct Access {
  Location* location = nullptr;
  unsigned size = 0;
  uint64_t before = 0;
};

// The search's own data, which backtracking must leave alone.
struct Search {
  std::array<Coroutine, kThreads> coroutines;
  ucontext_t scheduler;
  void (*body)(int);
  void (*at_end)();
  int running = -1;
  int choice = 0;
  bool setting_up = false;
  Bytes thread_locals;
  std::vector<Bytes> regions;
  std::vector<Location> locations;
  Access last_access;
  bool must_restart = false;  // a location has turned out to be shared
  std::vector<int64_t> counts;
  std::unordered_set<size_t> seen;
  std::string schedule;
};
Search* search = nullptr;

Status& self() { return statuses[search->running]; }

Location& location_at(const void* address) {
  const auto found = std::ranges::find(search->locations, address, &Location::address);
  WINNOW_CHECK(search->locations.size() < search->locations.capacity());
  return found != search->locations.end() ? *found : search->locations.emplace_back(address);
}

void learn_from_last_access() {
  const auto [location, size, before] = std::exchange(search->last_access, {});
  if (location == nullptr || location->is_shared()) return;
  location->accessors |= 1U << search->running;
  location->changes |= std::memcmp(location->address, &before, size) != 0;
  search->must_restart |= location->is_shared();
}

// Returns whether to yield first.
[[gnu::noinline]] bool begin_access(const void* address, unsigned size) {
  if (search == nullptr || search->running < 0 || !self().started) return false;
  learn_from_last_access();
  const auto holds_it = [&](const Counter* counter) { return address >= counter && address < counter + 1; };
  if (std::ranges::any_of(all_counters(), holds_it)) return false;
  Location& location = location_at(address);
  if (location.is_shared()) return true;
  search->last_access = {.location = &location, .size = size};
  std::memcpy(&search->last_access.before, address, size);
  return false;
}

[[gnu::noinline]] void switch_to_scheduler() {
  learn_from_last_access();
  Context& context = search->coroutines[search->running].context;
  context.stack_pointer = static_cast<char*>(__builtin_frame_address(0)) - 64;
  swapcontext(&context.registers, &search->scheduler);
  asm volatile("");  // no tail call: this frame must stay
}

// Stale bytes in the gaps of later frames would tell equal states apart.
[[gnu::noinline]] void wipe_dead_stack() {
  std::array<char, 512> dead{};
  asm volatile("" : : "r"(dead.data()) : "memory");
}

void run_body() {
  search->body(search->running);
  self().finished = true;
  suspend();
}

void step(int thread, int choice) {
  Coroutine& coroutine = search->coroutines[thread];
  Context& context = coroutine.context;
  std::memset(context.stack_pointer - 2 * kKiB, 0, 2 * kKiB);  // stale bytes would tell equal states apart
  std::copy_n(statuses[thread].thread_locals.begin(), search->thread_locals.size(), search->thread_locals.begin());
  search->running = thread;
  search->choice = choice;
  swapcontext(&search->scheduler, &context.registers);
  search->running = -1;
  std::ranges::copy(search->thread_locals, statuses[thread].thread_locals.begin());

  // Statistics are no part of the state.
  for (size_t index = 0; Counter* counter : all_counters()) {
    search->counts[index++] += counter->value();
    counter->add(-counter->value());
  }
}

bool can_run(const Status& status) {
  if (status.finished || (status.sleep.word != nullptr && status.sleep.deadline == kNoDeadline)) return false;
  return status.is_ready == nullptr || status.is_ready(status.argument);
}

// A thread may write to another's stack, as a handshake does.
template <class Visit>
void for_each_region(Visit visit) {
  for (const Bytes region : search->regions) visit(region);
  for (int thread = 0; thread < kThreads; thread++) {
    if (!statuses[thread].finished) visit(search->coroutines[thread].live_stack());
  }
}

void visit() {
  size_t hash = 0;
  for_each_region([&](Bytes region) { hash = XXH3_64bits_withSeed(region.data(), region.size(), hash); });
  if (search->must_restart || !search->seen.insert(hash).second) return;
  if (std::ranges::all_of(statuses, &Status::finished)) return search->at_end();
  require(std::ranges::any_of(statuses, can_run), "deadlock");

  std::string memory;
  memory.reserve(32 * kKiB);
  for_each_region([&](Bytes region) { memory.append(region.data(), region.size()); });
  for (int thread = 0; thread < kThreads; thread++) {
    if (!can_run(statuses[thread])) continue;
    const Context context = search->coroutines[thread].context;
    for (int choice = 0; choice < statuses[thread].choices; choice++) {
      search->schedule += static_cast<char>('0' + thread);
      step(thread, choice);
      visit();
      search->schedule.pop_back();

      // The globals come first, and say which stacks follow.
      search->coroutines[thread].context = context;
      size_t offset = 0;
      for_each_region([&](Bytes region) { offset += memory.copy(region.data(), region.size(), offset); });
    }
  }
}

// The first object that the loader lists is the program.
int find_thread_locals(dl_phdr_info* program, size_t /*size*/, void* /*data*/) {
  for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
    if (segment.p_type == PT_TLS) search->thread_locals = {static_cast<char*>(program->dlpi_tls_data), segment.p_memsz};
  }
  WINNOW_CHECK(search->thread_locals.size() <= sizeof(Status::thread_locals));
  return 1;
}

void* bump(Bytes heap, size_t& used, size_t size) {
  const size_t start = used;
  used += align_up(size, kCacheLineSize);
  WINNOW_CHECK(used <= heap.size());
  return &heap[start];
}

void* allocate(size_t size) {
  if (search != nullptr && search->setting_up) return bump(set_up_heap, set_up_allocated, size);
  if (search != nullptr && search->running >= 0) return bump(self().heap, self().allocated, size);
  return std::malloc(size);
}

void deallocate(void* memory, size_t size) {
  if (memory >= data_start && memory < end) {
    std::memset(memory, 0, size);
  } else {
    std::free(memory);
  }
}

}  // namespace

int thread_count() { return kThreads; }
Sleep& sleep_of(int thread) { return statuses[thread].sleep; }
Sleep& own_sleep() { return self().sleep; }

// Spills the callee-saved registers, so that the stack alone says where the thread is.
[[gnu::noinline]] void suspend() {
  __builtin_unwind_init();
  switch_to_scheduler();
  asm volatile("");
}

// Yields, and then returns each number below `count` in a different branch of the search.
int choose(int count) {
  self().choices = count;
  suspend();
  self().choices = 1;
  return search->choice;
}

void add_state(void* start, size_t size) { search->regions.emplace_back(static_cast<char*>(start), size); }
void add_shared(const void* address) { location_at(address) = {.address = address, .accessors = ~0U, .changes = true}; }

void start_interleaving() {
  self().started = true;
  suspend();
}

void yield() {
  if (search != nullptr && search->running >= 0 && self().started) suspend();
}

void await(bool (*is_ready)(const void*), const void* argument) {
  self().is_ready = is_ready;
  self().argument = argument;
  suspend();
  self().is_ready = nullptr;
  self().argument = nullptr;
}

void require(bool condition, const char* violation) {
  if (condition) return;
  search->running = -1;
  exit_with_error(fmt::format("{} after the schedule {}", violation, search->schedule));
}

size_t explore(void (*set_up)(), void (*body)(int), void (*at_end)()) {
  search = new Search();
  search->body = body;
  search->at_end = at_end;
  search->counts.resize(all_counters().size());
  // Growing these during set-up would put them in the state.
  search->regions.reserve(100);
  search->locations.reserve(1000);
  dl_iterate_phdr(find_thread_locals, nullptr);
  add_state(data_start, end - data_start);

  search->setting_up = true;
  set_up();
  search->setting_up = false;

  for (int thread = 0; thread < kThreads; thread++) {
    Coroutine& coroutine = search->coroutines[thread];
    ucontext_t& registers = coroutine.context.registers;
    getcontext(&registers);
    registers.uc_stack = {.ss_sp = coroutine.stack.data(), .ss_flags = 0, .ss_size = coroutine.stack.size()};
    makecontext(&registers, run_body, 0);
    coroutine.context.stack_pointer = &coroutine.stack[coroutine.stack.size() - kKiB];
    step(thread, 0);
  }
  do {
    search->must_restart = false;
    search->seen.clear();
    visit();
  } while (search->must_restart);
  for (size_t index = 0; Counter* counter : all_counters()) counter->add(search->counts[index++]);
  return search->seen.size();
}

}  // namespace winnow::model

// What the code under test sees of the kernel.
namespace winnow {

void schedule_point(const void* location, unsigned size) {
  const bool yields = model::begin_access(location, size);
  model::wipe_dead_stack();
  if (yields) model::suspend();
}

bool spinning_can_help() { return false; }
Nanoseconds monotonic_time() { return 0; }

}  // namespace winnow

void* operator new(size_t size) { return winnow::model::allocate(size); }
void* operator new(size_t size, std::align_val_t /*alignment*/) { return winnow::model::allocate(size); }
void operator delete(void* memory) noexcept { winnow::model::deallocate(memory, 0); }
void operator delete(void* memory, size_t size) noexcept { winnow::model::deallocate(memory, size); }
