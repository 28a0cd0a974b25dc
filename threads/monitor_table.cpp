#include "threads/monitor_table.h"

#include <algorithm>
#include <new>
#include <vector>

#include "support/check.h"
#include "support/counter.h"
#include "support/pages.h"
#include "threads/bias.h"
#include "threads/locking.h"
#include "threads/safepoint.h"
#include "threads/suspension.h"

namespace winnow {
namespace {

constexpr size_t kCapacity = size_t{1} << (32 - status::kPayloadShift);
// Collectors deflate in their own pauses. Only if this many monitors pile up in between does deflation take one.
constexpr size_t kLeastLimit = size_t{1} << 18;

Counter inflations{"locks.inflations"};
Counter deflations{"locks.deflations"};
Counter deflation_pauses{"locks.deflation_pauses"};
Counter deflation_pause_time{"locks.deflation_pause_total_ns"};

// Running threads take the mutex; a pause needs none.
struct Indices {
  Mutex mutex;
  std::vector<uint32_t> used;
  std::vector<uint32_t> free;
  size_t limit = kLeastLimit;
};

Indices& indices() {
  static auto* instance = new Indices;
  return *instance;
}

// Null at the limit.
void* allocate_monitor() {
  Indices& table = indices();
  const Locked guard(table.mutex);
  if (table.used.size() >= table.limit) return nullptr;
  if (table.free.empty()) table.free.push_back(table.used.size());
  table.used.push_back(table.free.back());
  table.free.pop_back();
  return monitor_table + table.used.back();
}

template <class Keep>
void free_monitors_unless(Keep keep) {
  Indices& table = indices();
  std::erase_if(table.used, [&](uint32_t index) {
    Monitor& monitor = monitor_table[index];
    if (monitor.object != nullptr && keep(monitor)) return false;
    table.free.push_back(index);
    return true;
  });
}

// `stopped` is the thin word of a thread that cannot unlock meanwhile. False if there is no room for a monitor.
bool try_to_inflate(Object* object, uint32_t stopped) {
  const uint32_t word = lock_word::load(object);
  const bool is_held = lock_word::is_held_thin(word);
  if (is_held && word != stopped) return true;
  if (lock_word::state(word) == status::kBiased || lock_word::state(word) == status::kInflated) return true;
  void* memory = allocate_monitor();
  if (memory == nullptr) return false;

  auto* monitor = new (memory) Monitor(object, is_held ? word ^ lock_word::kBiasedToThin : 0,
                                       lock_word::is_hashed(word) ? word >> status::kHashShift : 0);
  const uint32_t index = monitor - monitor_table;
  if (lock_word::replace(object, word, index << status::kPayloadShift | status::kInflated)) {
    inflations.add();
  } else {
    monitor->object = nullptr;  // the next sweep frees it
  }
  return true;
}

void make_room() {
  const Nanoseconds start = monotonic_time();
  service_pause("Deflate Monitors", [] {
    Indices& table = indices();
    if (table.used.size() >= table.limit) deflate_idle_monitors();
    if (table.used.size() == kCapacity) WINNOW_FATAL("more than {} monitors are held or awaited at once", kCapacity);
  });
  deflation_pauses.add();
  deflation_pause_time.add(monotonic_time() - start);
}

}  // namespace

void reserve_monitor_table() {
  if (monitor_table == nullptr) monitor_table = static_cast<Monitor*>(reserve_zeroed(kCapacity * sizeof(Monitor)));
}

Monitor& inflate(Thread& thread, const PendingObject& object) {
  while (true) {
    const uint32_t word = lock_word::load(object.get());
    if (lock_word::state(word) == status::kInflated) return monitor_of(word);
    if (lock_word::state(word) == status::kBiased) {
      bias::revoke(thread, object.get(), word);
      continue;
    }
    bool has_room = true;
    if (lock_word::is_held_thin(word) && word != lock_word::thin(thread)) {
      // By then the lock may be free. Inflating it all the same keeps a busy holder from starving this thread.
      handshake_with(lock_word::thread_number(word),
                     [&, held = object.get()](Thread* /*holder*/) { has_room = try_to_inflate(held, word); });
    } else {
      has_room = try_to_inflate(object.get(), lock_word::thin(thread));
    }
    if (!has_room) make_room();
  }
}

void sweep_monitors(FunctionRef<Object*(Object*)> survivor) {
  free_monitors_unless([&](Monitor& monitor) {
    monitor.object = survivor(monitor.object);
    return monitor.object != nullptr;
  });
}

void deflate_idle_monitors() {
  int64_t count = 0;
  free_monitors_unless([&](const Monitor& monitor) {
    if (!monitor.is_idle()) return true;
    const uint32_t hash = monitor.hash.load(kRelaxed);
    // Atomically: a concurrent collector works on through a service pause, and may be changing its own bits.
    lock_word::replace(monitor.object, lock_word::load(monitor.object),
                       hash != 0 ? lock_word::hashed(hash) : lock_word::kFreeThin);
    count++;
    return false;
  });
  deflations.add(count);
  indices().limit = std::clamp(2 * indices().used.size(), kLeastLimit, kCapacity);
}

}  // namespace winnow
