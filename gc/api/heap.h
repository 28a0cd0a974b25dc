// The heap, as its host drives it. There is one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gc/api/host.h"
#include "support/clock.h"

namespace winnow::gc {

// Reads the options (GC, MaxHeapSize, InitialHeapSize, NewSize, MaxNewSize and the rest), reserves the heap and
// fills the barrier table. An impossible option ends the run. Call it before any thread attaches.
void create_heap(Host& host);
// Stops the collector's own threads and completes the statistics file and the trace. The heap stays usable.
void finish_heap();
// For hosts that make one heap after another, such as tests. No thread is attached, and no root set is left.
void destroy_heap();

// Call them on the running thread: after Thread::attach, and before Thread::detach.
void attach_mutator(Thread& thread);
void detach_mutator(Thread& thread);

// As allocate_fast, but it may collect. Null means that the heap is full. The first reference stores into a
// non-array may use the `initialize` barrier, wherever the collector has put it.
Object* allocate_slow(Thread& thread, size_t bytes);
// The same, but the caller clears the memory. It may poll meanwhile, if the header is that of a primitive array.
Object* allocate_uncleared(Thread& thread, size_t bytes);

enum class Request : uint8_t {
  kExplicit,        // System.gc()
  kMetadataGrowth,  // class metadata has grown: unload what is dead, beside the mutators if possible
  kMetadata,        // it has run out: unload at once
  kLastDitch        // that was not enough: clear soft references too
};
// Returns after a whole-heap collection, unless the collector or an option ignores the request.
void collect(Thread& thread, Request request);

// Whether the collector will leave the object in place until `unpin`. If not, the host must hold off safepoints.
bool try_pin(Thread& thread, Object* object);
void unpin(Thread& thread, Object* object);

// References that were cleared, or are due for finalization. The queue holds them strongly. No safepoint.
bool has_pending_references();
Object* take_pending_reference(Thread& thread);  // null if there is none

struct Usage {
  size_t initial = 0;
  size_t used = 0;
  size_t committed = 0;
  size_t max = 0;
};
struct PoolReport {
  std::string name;
  Usage now, peak, after_collection;
};
struct CollectionReport {
  Nanoseconds start = 0, end = 0;  // uptimes
  std::string cause;
  std::vector<Usage> before, after;  // of each pool
};
struct CycleReport {  // one kind of collection, such as young or full
  std::string name;
  uint64_t count = 0;
  Nanoseconds time = 0;
  CollectionReport last{};
};

// Any thread may ask. The number and order of pools and cycles never change.
Usage heap_usage();
std::vector<PoolReport> pool_reports();
std::vector<CycleReport> cycle_reports();
void reset_pool_peak(size_t index);
// It is called after each pause, on the thread that collected, and must not reach a safepoint.
void set_cycle_listener(void (*listener)(const CycleReport&));
std::string_view collector_name();
std::string_view current_phase();  // empty between collections; safe in a signal handler

}  // namespace winnow::gc
