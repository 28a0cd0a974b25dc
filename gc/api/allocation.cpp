// The slow path of allocation.
//
// A thread owns [tlab.top, limit), but only [tlab.top, tlab.end) is zeroed. Zeroing runs a small step ahead of
// use, so that new objects are written in the first-level cache. It takes in one word more, so the objects of a
// buffer end at its limit or at a header that is zero.
#include <algorithm>
#include <bit>
#include <cstring>

#include "gc/api/heap.h"
#include "gc/kit/heap_state.h"
#include "gc/kit/pause.h"
#include "gc/kit/stress.h"
#include "gc/telemetry/mutator_costs.h"

namespace winnow::gc {
namespace {

constexpr size_t kZeroingStep = 8 * kKiB;
constexpr size_t kSmallestTlab = 2 * kKiB;
constexpr size_t kLargestTlab = 128 * kKiB;
// A TLAB with more than this share left is kept, and an object that does not fit is allocated by itself.
constexpr size_t kWasteDivisor = 16;

uintptr_t& tlab_limit(Thread& thread) { return thread.collector_words[0]; }
uintptr_t& next_tlab_size(Thread& thread) { return thread.collector_words[1]; }

void zero(Span span) { std::memset(reinterpret_cast<void*>(span.start), 0, span.size()); }

// Only the thread itself, or whoever has stopped it, writes the count.
void count_granted(Thread& thread, uint64_t bytes) { add_to_own(thread.bytes_granted, bytes); }

size_t zeroing_step() {
  const size_t interval = stress_interval();
  return interval == 0 ? kZeroingStep : std::min(kZeroingStep, align_down(interval, kObjectAlignment));
}

Object* allocate_in_tlab(Thread& thread, size_t bytes) {
  Tlab& tlab = thread.tlab;
  Object* object = Object::at(tlab.top);
  tlab.top += bytes;
  const Span step{tlab.end, std::clamp(tlab.top + zeroing_step(), tlab.end, tlab_limit(thread))};
  zero({step.start, std::min(step.end + Header::kSize, tlab_limit(thread))});
  count_granted(thread, step.size());
  tlab.end = step.end;
  return object;
}

// TLABs double while a thread keeps allocating, up to a size at which all threads together hold little of the heap.
size_t choose_tlab_size(Thread& thread) {
  const size_t share = heap_state->environment.settings.initial_heap / 64 / heap_state->mutators.load(kRelaxed);
  const size_t most = std::clamp(std::bit_floor(share), kSmallestTlab, kLargestTlab);
  return std::clamp(next_tlab_size(thread), kSmallestTlab, most);
}

Span collect_and_acquire(size_t least, size_t most) {
  const Stall stall;
  Collector& collector = *heap_state->collector;
  const Locked locked(collection_mutex());
  Span span = collector.acquire(least, most);  // another thread may have collected meanwhile
  if (!span.empty()) return span;
  Pause pause("Allocation Failure");
  for (const Effort effort : {Effort::kUsual, Effort::kWholeHeap, Effort::kLastDitch}) {
    collector.collect(pause, effort, least);
    span = collector.acquire(least, most);  // inside the pause, so that no other thread takes the room first
    if (!span.empty()) break;
  }
  return span;
}

Span acquire_patiently(Thread& thread, size_t least, size_t most) {
  const PossibleStall stall(thread);
  return heap_state->collector->acquire_patiently(least, most);
}

void collect_for_stress() {
  const Locked locked(collection_mutex());
  Pause pause("GC Stress");
  heap_state->collector->collect(pause, stress_chance(16) ? Effort::kWholeHeap : Effort::kUsual, 0);
}

Object* allocate(Thread& thread, size_t bytes, bool must_clear) {
  if (stress_collection_due(bytes + zeroing_step()) && heap_state->collects) collect_for_stress();
  const size_t left = tlab_limit(thread) - thread.tlab.top;
  if (bytes <= left) return allocate_in_tlab(thread, bytes);

  const size_t tlab_size = choose_tlab_size(thread);
  next_tlab_size(thread) = 2 * tlab_size;
  const bool refill = bytes <= tlab_size / 2 && left <= tlab_size / kWasteDivisor;
  const size_t most = refill ? tlab_size : bytes;
  Span span = acquire_patiently(thread, bytes, most);
  if (span.empty() && heap_state->collects) span = collect_and_acquire(bytes, most);
  if (span.empty()) return nullptr;
  if (!refill) {
    if (must_clear) zero(span);
    count_granted(thread, bytes);
    return Object::at(span.start);
  }
  count_granted(thread, thread.tlab.top - thread.tlab.end);
  thread.tlab = {span.start, span.start};
  tlab_limit(thread) = span.end;
  return allocate_in_tlab(thread, bytes);
}

}  // namespace

void retire_tlab(Thread& thread) {
  count_granted(thread, thread.tlab.top - thread.tlab.end);
  thread.tlab = {};
  tlab_limit(thread) = 0;
  next_tlab_size(thread) /= 4;
}

Object* allocate_slow(Thread& thread, size_t bytes) { return allocate(thread, bytes, true); }
Object* allocate_uncleared(Thread& thread, size_t bytes) { return allocate(thread, bytes, false); }

}  // namespace winnow::gc
