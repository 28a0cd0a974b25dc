#include "vm/runtime/metaspace.h"

#include <algorithm>

#include "gc/api/heap.h"
#include "support/counter.h"
#include "support/options.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

Option<size_t> metaspace_size{"MetaspaceSize", 21 * kMiB,
                              "Collect when this much class metadata could be unloaded, and whenever that doubles"};
Option<size_t> max_metaspace_size{"MaxMetaspaceSize", SIZE_MAX, "The most memory that class metadata may take"};

// Classes stop short of filling the low space, so that those already loaded can still link and be compiled.
constexpr size_t kLowSpaceForClasses = kGiB;

// These are only tallies, so relaxed order suffices.
Atomic<size_t> permanent_bytes;
Atomic<size_t> unloadable_bytes;
Atomic<size_t> surviving_bytes;  // of the unloadable ones, after the last collection that could unload

Counter metadata_bytes{"memory.metadata_bytes", [] { return static_cast<int64_t>(metadata_in_use()); }};

bool fits(size_t bytes) {
  return metadata_in_use() + bytes <= *max_metaspace_size && low_bytes_in_use() < kLowSpaceForClasses;
}

}  // namespace

void charge_metadata(size_t bytes, bool is_permanent) {
  (is_permanent ? permanent_bytes : unloadable_bytes).fetch_add(bytes, kRelaxed);
}

void refund_metadata(size_t bytes) {
  surviving_bytes.store(unloadable_bytes.fetch_sub(bytes, kRelaxed) - bytes, kRelaxed);
}

size_t metadata_in_use() { return permanent_bytes.load(kRelaxed) + unloadable_bytes.load(kRelaxed); }

size_t metadata_limit() { return *max_metaspace_size; }

bool make_room_for_metadata(JavaThread& thread, size_t bytes) {
  size_t survivors = surviving_bytes.load(kRelaxed);
  const size_t now = unloadable_bytes.load(kRelaxed);
  // Of the threads that cross the threshold together, the one that moves it collects.
  if (now > std::max(*metaspace_size, 2 * survivors) && surviving_bytes.compare_exchange(survivors, now, kRelaxed)) {
    gc::collect(thread, gc::Request::kMetadataGrowth);
  }
  for (const gc::Request request : {gc::Request::kMetadata, gc::Request::kLastDitch}) {
    if (fits(bytes)) return true;
    gc::collect(thread, request);
  }
  if (fits(bytes)) return true;
  raise_out_of_memory(thread, "Metaspace");
  return false;
}

}  // namespace winnow::vm
