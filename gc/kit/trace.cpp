// Roots and the parallel closure. trace_weak.cpp has the rest.
#include "gc/kit/trace.h"

#include "gc/kit/pending_references.h"
#include "gc/kit/slots.h"
#include "gc/kit/stress.h"
#include "gc/kit/thread_roots.h"
#include "gc/kit/work_stealing.h"
#include "gc/telemetry/work.h"

namespace winnow::gc {
namespace {

constexpr size_t kStepsBetweenPolls = 1024;
// Waking the other workers takes about as long as this much work, so a small trace never does.
constexpr size_t kStepsBeforeHelp = 4096;
constexpr size_t kStepsPerTask = 128;
// A worker claims tasks until it has this many entries, which keeps its prefetch queue full.
constexpr size_t kEnoughEntries = 256;

bool is_or_was_retained(RootStorage& set) { return set.take_recently_retained() || set.is_retained(); }

}  // namespace

TraceRules trace_rules(const Settings& settings, RootScope roots, Effort effort, size_t free_bytes) {
  const int64_t lifetime = static_cast<int64_t>(free_bytes / kMiB) * settings.soft_ms_per_free_mib;
  return {.roots = roots,
          .soft_lifetime_ms = effort == Effort::kLastDitch ? -1 : lifetime,
          .is_long = roots != RootScope::kYoung};
}

void TraceWorker::scan(Object* object, const Shape& shape) {
  if (trace_.unloads_classes()) {
    if (void* owner = shape.owner) reach(*static_cast<RootStorage*>(owner));
    const uint32_t owned = shape.owned_set_offset == 0
                               ? 0
                               : atomic_at<uint32_t>(object->address() + shape.owned_set_offset).load(kAcquire);
    if (owned != 0) reach(*from_low_address<RootStorage>(owned));
  }
  for_each_field(object, shape, [this](Slot* slot) { trace_slot(slot); });
  stack.push_slots(slot_run(object, shape));
  if (shape.kind == ShapeKind::kReference) discover(object, shape.strength);
}

void TraceWorker::reach(RootStorage& set) {
  if (set.kind() == RootSet::Kind::kConditional && set.reach()) reached_.push_back(&set);
}

// One call of Trace::run.
class Trace::Closure {
 public:
  Closure(Trace& trace, std::span<const Tasks> tasks, unsigned workers, const Atomic<bool>* interrupt)
      : trace_(trace), tasks_(tasks), workers_(workers), interrupt_(interrupt) {
    for (const Tasks& group : tasks) task_count_ += group.count;
  }

  // Returns true if that finished the closure.
  bool work_alone() {
    TraceWorker& worker = *trace_.workers_[0];
    worker.alone = true;
    const size_t patience = workers_ == 1 ? SIZE_MAX : stress_chance(2) ? 0 : kStepsBeforeHelp;
    for (size_t steps = 0;
         !is_interrupted() && (steps < patience || (!worker.stack.has_at_least(2) && !has_tasks()));) {
      const size_t done = step(worker);
      if (done == 0) return true;
      steps += done;
    }
    return false;
  }

  bool work_briefly(size_t most_steps) {
    trace_.workers_[0]->alone = true;
    for (size_t steps = 0; steps < most_steps;) {
      const size_t done = step(*trace_.workers_[0]);
      if (done == 0) return true;
      steps += done;
    }
    return false;
  }

  void work_together(WorkStealing& stealing, unsigned index) {
    TraceWorker& worker = *trace_.workers_[index];
    if (index != 0) stealing.join();
    while (!is_interrupted()) {
      worker.alone = !has_tasks() && stealing.is_only_one_active(index);
      const size_t done = step(worker);
      if (done != 0) {
        count_steps(done, sharing(worker));
        stealing.offer_if_wanted(index, worker.stack, done);
      } else if (!stealing.find_work(index, worker.stack)) {
        return;
      }
    }
    stealing.leave(index, worker.stack);
  }

  bool is_interrupted() const { return interrupt_ != nullptr && interrupt_->load(kRelaxed); }

 private:
  bool has_tasks() const { return next_task_.load(kSeqCst) < task_count_; }

  Sharing sharing(const TraceWorker& worker) const {
    if (worker.alone) return Sharing::kAlone;
    return worker.stack.has_at_least(2) || has_tasks() ? Sharing::kPossible : Sharing::kChain;
  }

  bool run_task(TraceWorker& worker) {
    if (!has_tasks()) return false;
    size_t index = next_task_.fetch_add(1, kSeqCst);
    for (const Tasks& group : tasks_) {
      if (index < group.count) {
        group.run(worker, index);
        return true;
      }
      index -= group.count;
    }
    return false;
  }

  // Does a little work and says how much: zero if the worker has none.
  size_t step(TraceWorker& worker) {
    worker.stack.refill();
    size_t done = !worker.stack.has_at_least(kEnoughEntries) && run_task(worker) ? kStepsPerTask
                                                                                 : worker.drain(kStepsBetweenPolls);
    done += worker.reached_.size();
    trace_.trace_reached_sets(worker);
    return done;
  }

  Trace& trace_;
  const std::span<const Tasks> tasks_;
  const unsigned workers_;
  const Atomic<bool>* const interrupt_;
  size_t task_count_ = 0;
  Atomic<size_t> next_task_;
};

Trace::Trace(const Environment& environment, WorkerPool& pool, TraceRules rules)
    : host_(environment.host),
      pool_(pool),
      rules_(rules),
      layout_(host_.reference_layout()),
      soft_clock_ms_(host_.soft_clock_ms()) {
  if (!unloads_classes()) return;
  for (RootStorage* set : all_root_sets()) {
    set->forget_reached();
    set->take_recently_retained();
  }
}

bool Trace::run(std::span<const Tasks> tasks, unsigned workers, const Atomic<bool>* interrupt) {
  workers = std::min(workers, pool_.size());
  // What an interrupted run left behind goes to the one worker that is sure to join.
  for (size_t index = 1; index < workers_.size(); ++index) workers_[0]->stack.add(workers_[index]->stack.take_all());
  Closure closure(*this, tasks, workers, interrupt);
  const bool starts_alone = !std::exchange(expects_long_run_, false) || workers == 1;
  if (starts_alone && closure.work_alone()) return true;
  if (closure.is_interrupted()) return false;
  WorkStealing stealing(workers);
  pool_.run(workers, [&](unsigned index) { closure.work_together(stealing, index); });
  return !closure.is_interrupted();
}

bool Trace::run_briefly(size_t steps, std::span<const Tasks> tasks) {
  return Closure(*this, tasks, 1, nullptr).work_briefly(steps);
}

void Trace::trace_reached_sets(TraceWorker& worker) {
  while (!worker.reached_.empty()) {
    RootStorage* set = worker.reached_.back();
    worker.reached_.pop_back();
    set->for_each_chunk(
        [&](RootChunk& chunk) { update_chunk(chunk, [&](Object* object) { return worker.trace_root(object); }); });
  }
}

// Returns the strong chunks, and keeps the weak ones for later.
std::vector<RootChunk*> Trace::gather_chunks() {
  std::vector<RootChunk*> strong;
  weak_chunks_.clear();
  const auto add = [&](RootChunk& chunk) {
    (chunk.set->kind() == RootSet::Kind::kWeak ? weak_chunks_ : strong).push_back(&chunk);
  };
  if (rules_.roots == RootScope::kYoung) {
    for (RootChunk* chunk : take_dirty_chunks()) add(*chunk);
    return strong;
  }
  for (RootStorage* set : all_root_sets()) {
    if (unloads_classes() && set->kind() == RootSet::Kind::kConditional) {
      if (is_or_was_retained(*set)) set->reach();
      if (!set->is_reached()) continue;
    }
    set->for_each_chunk(add);
  }
  return strong;
}

template <class Use>
void Trace::with_root_tasks(const StoppedWorld& world, Use use) {
  std::vector<Thread*> threads;
  world.for_each_thread([&](Thread& thread) { threads.push_back(&thread); });
  std::vector<RootChunk*> strong = gather_chunks();
  const Slices<RootChunk*> chunks(strong, 4);
  const Slices<Object*> pending(pending_references().roots(), 256);

  const auto trace_thread = [&](TraceWorker& worker, size_t index) {
    update_thread_roots(
        host_, *threads[index], [&](Object* object) { return worker.trace_root(object); },
        [&](RootSet& set) {
          if (unloads_classes()) worker.reach(RootStorage::of(set));
        });
  };
  const auto trace_chunks = [&](TraceWorker& worker, size_t index) {
    for (RootChunk* chunk : chunks[index]) {
      update_chunk(*chunk, [&](Object* object) { return worker.trace_root(object); });
    }
  };
  const auto trace_pending = [&](TraceWorker& worker, size_t index) {
    for (Object*& reference : pending[index]) reference = worker.trace_root(reference);
  };
  use(std::vector<Tasks>{
      {threads.size(), trace_thread}, {chunks.size(), trace_chunks}, {pending.size(), trace_pending}});
}

void Trace::trace_strong(const StoppedWorld& world, std::initializer_list<Tasks> more_roots) {
  with_root_tasks(world, [&](std::vector<Tasks> tasks) {
    tasks.insert(tasks.end(), more_roots);
    run(tasks);
  });
}

void Trace::push_root_cells() {
  for (RootChunk* chunk : gather_chunks()) {
    update_chunk(*chunk, [this](Object* object) { return workers_[0]->trace_root(object); });
  }
}

void Trace::reach_retained_sets() {
  for (RootStorage* set : all_root_sets()) {
    if (is_or_was_retained(*set)) workers_[0]->reach(*set);
  }
}

void Trace::push_roots(const StoppedWorld& world) {
  with_root_tasks(world, [&](const std::vector<Tasks>& tasks) {
    for (const Tasks& group : tasks) {
      for (size_t index = 0; index < group.count; ++index) group.run(*workers_[0], index);
    }
  });
  trace_reached_sets(*workers_[0]);
}

}  // namespace winnow::gc
