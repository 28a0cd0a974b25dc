#include "gc/api/heap.h"

#include "gc/api/barrier_set.h"
#include "gc/api/pending.h"
#include "gc/kit/background_thread.h"
#include "gc/kit/extra_barrier.h"
#include "gc/kit/heap_state.h"
#include "gc/kit/pause.h"
#include "gc/kit/stress.h"
#include "gc/kit/topology.h"
#include "gc/telemetry/mutator_costs.h"
#include "gc/telemetry/timeline.h"
#include "support/check.h"
#include "threads/lock_word.h"

namespace winnow::gc {
namespace {

// A small program stays within this much, and so never pays to zero a huge page.
constexpr size_t kSmallPagePrefix = 2 * kHugePageSize;

Reservation reserve(const Settings& settings) {
  Reservation memory = reserve_heap(settings.max_heap, settings.lowest_address);
  const Span heap = memory.span();
  if (heap.empty()) {
    exit_with_error(fmt::format("Could not reserve enough space for {}KB object heap", settings.max_heap / kKiB));
  }
  NumaStripes(heap).place();
  const size_t prefix = settings.pre_touch ? 0 : kSmallPagePrefix;
  if (settings.huge_pages && heap.size() > prefix) prefer_huge_pages({heap.start + prefix, heap.end});
  if (settings.pre_touch) touch_pages({heap.start, heap.start + settings.initial_heap});
  return memory;
}

}  // namespace

void create_heap(Host& host) {
  WINNOW_CHECK(heap_state == nullptr);
  const CollectorType& type = chosen_collector_type();
  const Settings settings = read_settings();
  read_topology();
  Reservation memory = reserve(settings);
  const Environment environment{.host = host, .settings = settings, .heap = memory.span()};
  start_stress();
  heap_state = new HeapState{.memory = std::move(memory), .environment = environment, .type = type};
  heap_state->collector = type.factory(heap_state->environment);
  warn_of_idle_options(type.name);
  install_extra_barrier(heap_state->environment);
  headers_change_concurrently = heap_state->collector->writes_headers_concurrently();
  heap_state->collects = !heap_state->collector->cycles().empty();
  heap_state->telemetry = std::make_unique<Telemetry>(type.name, *heap_state->collector, settings);
  service_pause_runner = run_service_pause;
}

void finish_heap() {
  heap_state->collector->stop();
  const Locked no_pause_unrecorded(collection_mutex());
  heap_state->telemetry->finish();
}

void begin_measurement() {
  const Locked no_pause_unrecorded(collection_mutex());
  trace_instant("Measurement begins");
  if (is_measuring()) heap_state->telemetry->statistics().begin_measurement();
}

void end_measurement() {
  const Locked no_pause_unrecorded(collection_mutex());
  if (is_measuring()) heap_state->telemetry->statistics().end_measurement();
  trace_instant("Measurement ends");
}

void destroy_heap() {
  WINNOW_CHECK(heap_state->mutators.load(kRelaxed) == 0);
  heap_state->collector->stop();
  service_pause_runner = nullptr;
  delete std::exchange(heap_state, nullptr);
  barrier_table = {};
}

void attach_mutator(Thread& thread) {
  switch_activity(Activity::kMutator);
  heap_state->mutators.fetch_add(1, kRelaxed);
  heap_state->collector->attach(thread);
}

void detach_mutator(Thread& thread) {
  retire_tlab(thread);
  heap_state->collector->detach(thread);
  keep_mutator_costs(thread);
  heap_state->mutators.fetch_sub(1, kRelaxed);
}

void collect(Thread& /*thread*/, Request request) {
  const bool is_explicit = request == Request::kExplicit;
  if (!heap_state->collects || (is_explicit && heap_state->environment.settings.ignore_explicit)) return;
  const bool last_ditch = request == Request::kLastDitch;
  const std::string_view cause = is_explicit  ? "System.gc()"
                                 : last_ditch ? "Metadata GC Clear Soft References"
                                              : "Metadata GC Threshold";
  const bool may_be_concurrent =
      is_explicit ? is_explicit_collection_concurrent() : request == Request::kMetadataGrowth;
  if (may_be_concurrent && heap_state->collector->collect_concurrently(cause)) return;
  const Locked locked(collection_mutex());
  Pause pause(cause);
  heap_state->collector->collect(pause, last_ditch ? Effort::kLastDitch : Effort::kWholeHeap, 0);
}

bool try_pin(Thread& /*thread*/, Object* object) { return heap_state->collector->try_pin(object); }
void unpin(Thread& /*thread*/, Object* object) { heap_state->collector->unpin(object); }

PendingReferences& pending_references() { return heap_state->pending; }
bool has_pending_references() { return !pending_references().empty(); }
void await_pending_references(FunctionRef<bool()> is_done) { pending_references().await(is_done); }
Object* take_pending_reference(Thread& /*thread*/) { return pending_references().take(); }

Usage heap_usage() { return heap_state->telemetry->sample_pools(); }
std::vector<PoolReport> pool_reports() { return heap_state->telemetry->pool_reports(); }
std::vector<CycleReport> cycle_reports() { return heap_state->telemetry->cycle_reports(); }
void reset_pool_peak(size_t index) { heap_state->telemetry->reset_peak(index); }
void set_cycle_listener(void (*listener)(const CycleReport&)) { heap_state->telemetry->set_listener(listener); }
std::string_view collector_name() { return heap_state->type.name; }

}  // namespace winnow::gc
