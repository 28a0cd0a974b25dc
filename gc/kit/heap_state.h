// The one heap. Only the files that implement gc/api, and Pause, see it whole.
#pragma once

#include <memory>

#include "gc/kit/collector.h"
#include "gc/kit/pending_references.h"
#include "gc/telemetry/telemetry.h"

namespace winnow::gc {

struct HeapState {
  Reservation memory;
  Environment environment;
  const CollectorType& type;
  FairMutex collection_mutex{};
  PendingReferences pending{};
  Atomic<size_t> mutators{};
  std::unique_ptr<Collector> collector{};
  std::unique_ptr<Telemetry> telemetry{};
  bool collects = false;
};

inline HeapState* heap_state = nullptr;

// Gives up the rest of the thread's TLAB. The caller is that thread, or has stopped it.
void retire_tlab(Thread& thread);

}  // namespace winnow::gc
