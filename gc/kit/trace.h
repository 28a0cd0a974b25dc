// A parallel trace of the heap: roots, closure, reference objects, weak roots, monitors and class unloading.
// Evacuation and Marking each supply only what happens to an object.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gc/kit/collector.h"
#include "gc/kit/root_storage.h"
#include "gc/kit/work_stack.h"
#include "gc/kit/worker_pool.h"

namespace winnow::gc {

class Trace;

// One worker's part of a trace. The loop in `drain` makes no virtual call.
class alignas(kCacheLineSize) TraceWorker {
 public:
  explicit TraceWorker(Trace& trace) : trace_(trace) {}
  TraceWorker(const TraceWorker&) = delete;
  TraceWorker& operator=(const TraceWorker&) = delete;
  virtual ~TraceWorker() = default;

  // Keeps the object alive, and returns its address from now on.
  virtual Object* trace_root(Object* object) = 0;
  // Does the same for whatever the slot holds, by the end of the closure.
  virtual void trace_slot(Slot* slot) = 0;
  // Points a referent's slot at an object that has survived.
  virtual void update_weak_slot(Slot* slot, Object* survivor) = 0;
  // Works through about `steps` entries of the stack, and returns how many.
  virtual size_t drain(size_t steps) = 0;

  // Traces the slots of a live object of any shape.
  void scan(Object* object, const Shape& shape);
  void reach(RootStorage& set);

  WorkStack stack;
  // While this is true, no other worker has work, and this one needs no atomic operation to claim an object.
  bool alone = false;

 private:
  friend class Trace;
  void discover(Object* reference, Strength strength);

  Trace& trace_;
  std::vector<RootStorage*> reached_;                 // their cells are still to be traced
  std::array<std::vector<Object*>, 5> discovered_{};  // by Strength
};

enum class RootScope : uint8_t {
  kYoung,      // only chunks of cells that may name a young object
  kAll,        // every cell; conditional sets are strong
  kUnloading,  // conditional sets die unless they are reached
};

struct TraceRules {
  RootScope roots = RootScope::kYoung;
  // A soft reference that has gone unused for longer is weak. With a negative value, all are.
  int64_t soft_lifetime_ms = 0;
  // If so, the other workers are woken at once. Otherwise that waits until the trace has proved long.
  bool is_long = false;
};

TraceRules trace_rules(const Settings& settings, RootScope roots, Effort effort, size_t free_bytes);

// Pieces of work that workers claim in order, each once.
struct Tasks {
  size_t count = 0;
  FunctionRef<void(TraceWorker&, size_t)> run;
};

class Trace {
 public:
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  // Traces all that is strongly reachable from the roots and from `more_roots`.
  void trace_strong(const StoppedWorld& world, std::initializer_list<Tasks> more_roots = {});
  // Ends the trace: reference objects, weak roots, monitors and dead classes, in the order that Java requires.
  void trace_weak();

  // A concurrent trace takes those steps apart. This only fills the workers' stacks.
  void push_roots(const StoppedWorld& world);
  // The roots that are in no thread, while mutators run under a snapshot barrier. The conditional sets that are
  // retained must be reached at both ends of the trace.
  void push_root_cells();
  void reach_retained_sets();
  // Puts one more root on a stack, between runs.
  void push_root(Object* object) { workers_[0]->trace_root(object); }
  // Runs the tasks, and then the closure, on up to `workers` workers. Returns false if `interrupt` became true;
  // then tasks may be left unclaimed, and a later call goes on with the closure.
  bool run(std::span<const Tasks> tasks, unsigned workers = ~0U, const Atomic<bool>* interrupt = nullptr);
  // The same on one worker, for about `steps` steps. True if that finished the tasks and the closure.
  bool run_briefly(size_t steps, std::span<const Tasks> tasks = {});
  // Drops the discovered references whose referents have turned out to be alive, which shortens `trace_weak`.
  void preclean_references(const Atomic<bool>& interrupt);

  // In place of `trace_weak`, if the trace moves nothing and there is nothing to finalize. The first needs a stopped
  // world. From then on, weak loads must give null for what is dead. The second runs beside the mutators, finds each
  // reference object at `locate(reference)`, and returns false if it was interrupted.
  bool may_finalize() const;
  void drop_dead_monitors_and_classes();
  bool clear_weak_concurrently(FunctionRef<Object*(Object*)> locate, const Atomic<bool>& interrupt);

  bool unloads_classes() const { return rules_.roots == RootScope::kUnloading; }

 protected:
  Trace(const Environment& environment, WorkerPool& pool, TraceRules rules);
  ~Trace() = default;

  // Whether this trace decides if the object lives.
  virtual bool may_die(const Object* object) const = 0;
  // The object's address from now on, or null if the trace has not reached it.
  virtual Object* survivor(Object* object) const = 0;
  // Whether a cell that names this survivor must be visited by the next young collection.
  virtual bool is_young(const Object* /*object*/) const { return false; }

  // One for each thread of the pool. The derived class's constructor makes them.
  std::vector<std::unique_ptr<TraceWorker>> workers_;

 private:
  friend class TraceWorker;
  class Closure;

  template <class Use>
  void with_root_tasks(const StoppedWorld& world, Use use);
  std::vector<RootChunk*> gather_chunks();
  template <class Update>
  void update_chunk(RootChunk& chunk, Update update) const;
  void trace_reached_sets(TraceWorker& worker);

  // Makes pending the references whose referents are dead, and returns those.
  std::span<Object*> judge(TraceWorker& worker, std::span<Object*> references, Strength strength);
  // False if there were none.
  bool process_references(Strength strength);
  void clear_weak_roots();

  Host& host_;
  WorkerPool& pool_;
  const TraceRules rules_;
  bool expects_long_run_ = rules_.is_long;  // only the first
  ReferenceLayout layout_;
  int64_t soft_clock_ms_;
  std::vector<RootChunk*> weak_chunks_;
};

template <class Update>
void Trace::update_chunk(RootChunk& chunk, Update update) const {
  bool names_young = false;
  chunk.update_cells([&](Object* object) {
    Object* updated = update(object);
    names_young = names_young || is_young(updated);
    return updated;
  });
  if (names_young) chunk.make_dirty();
}

// Cuts a list into the pieces that tasks take.
template <class T>
class Slices {
 public:
  Slices(std::span<T> items, size_t length) : items_(items), length_(length) {}
  size_t size() const { return (items_.size() + length_ - 1) / length_; }
  std::span<T> operator[](size_t index) const {
    return items_.subspan(index * length_, std::min(length_, items_.size() - index * length_));
  }

 private:
  std::span<T> items_;
  size_t length_;
};

}  // namespace winnow::gc
