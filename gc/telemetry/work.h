// Work and critical path (Brent, 1974), in CPU time, and what each worker did.
//
// What the leader of a phase does by itself is *serial*. What workers do in a parallel region, less their search for
// work, is *parallel*. Of that, the region's *span* is the part that more workers could not shorten, such as tracing
// a linked list. So n workers need about serial + span + (parallel - span) / n.
#pragma once

#include <cstdint>
#include <vector>

#include "gc/telemetry/activity.h"
#include "support/bits.h"
#include "support/function_ref.h"

namespace winnow::gc {

struct Work {
  Nanoseconds serial = 0;
  Nanoseconds parallel = 0;
  Nanoseconds span = 0;

  Nanoseconds total() const { return serial + parallel; }
  Nanoseconds critical_path() const { return serial + span; }
  Work operator+(const Work& other) const {
    return {serial + other.serial, parallel + other.parallel, span + other.span};
  }
  Work operator-(const Work& other) const {
    return {serial - other.serial, parallel - other.parallel, span - other.span};
  }
};

// All that the calling thread has done or led so far. Only differences mean anything.
Work work_so_far();

struct alignas(kCacheLineSize) WorkerTally {
  Nanoseconds work = 0;  // CPU time
  Nanoseconds idle = 0;  // elapsed time in regions, before joining, between pieces of work and after the last
  int64_t steps = 0;
  int64_t chain_steps = 0;
  int64_t lone_steps = 0;
  int64_t steals = 0;
};

// The leader makes one around each run of the workers.
class ParallelRegion {
 public:
  explicit ParallelRegion(unsigned workers);
  ~ParallelRegion();
  ParallelRegion(const ParallelRegion&) = delete;
  ParallelRegion& operator=(const ParallelRegion&) = delete;

  // Calls `work(worker)` on the calling thread, and measures it.
  void run_worker(unsigned worker, FunctionRef<void(unsigned)> work);

 private:
  const Activity activity_ = current_activity();
  const char* const phase_;
  const Nanoseconds start_ = monotonic_time();
  const Nanoseconds leader_cpu_ = measured_cpu_time();
  std::vector<WorkerTally> tallies_;  // empty when not measuring
};

enum class Sharing : uint8_t {
  kPossible,
  kChain,  // the worker had nothing to offer, though others had work of their own
  kAlone,  // the others had no work, and could get none
};

// A worker reports with these, which touch only its own tally. Outside a region they do nothing.
// Steps are pieces of work of about equal cost. A region that reports no steps is taken to use no more workers than it
// had.
void count_steps(size_t steps, Sharing sharing = Sharing::kPossible);
void count_steal();

// Marks a worker's wait for work, or for another worker.
class Idle {
 public:
  Idle();
  ~Idle();
  Idle(const Idle&) = delete;
  Idle& operator=(const Idle&) = delete;
};

// Totals over all pauses, by worker number. Worker 0 leads, and is given the serial work too.
std::vector<WorkerTally> worker_totals();
void count_serial_work(Nanoseconds work);

}  // namespace winnow::gc
