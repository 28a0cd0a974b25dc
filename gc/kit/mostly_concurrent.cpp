#include "gc/kit/mostly_concurrent.h"

#include "gc/kit/stress.h"
#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "support/counter.h"
#include "support/futex.h"

namespace winnow::gc {
namespace {

Counter concurrent_failures{"gc.concurrent_mode_failures"};

// A cycle starts when this many times what it is expected to need is left.
constexpr double kSafetyFactor = 1.5;
constexpr size_t kFirstRemarkSteps = 16384;
constexpr size_t kMostRemarkSteps = 16 * kFirstRemarkSteps;

}  // namespace

MostlyConcurrent::MostlyConcurrent(const Environment& environment)
    : Generational(environment), concurrent_threads_(read_concurrent_threads(environment.settings.parallel_threads)) {
  start_slowly();
}

void MostlyConcurrent::enter_pause(const StoppedWorld& world) {
  thread_.suspend();
  Generational::enter_pause(world);
}

void MostlyConcurrent::after_pause() {
  marks_are_final_ = false;
  thread_.resume(cycle_running_);
}

void MostlyConcurrent::stop() {
  thread_.stop();
  count_ended_cycle();
}

std::string_view MostlyConcurrent::check_object(Object* object) const {
  if (!marks_are_final_ || blocks_.kinds()[object] == BlockKind::kYoung) return {};
  const uintptr_t last_word = object->address() + object->size(object->shape()) - kObjectAlignment;
  if (live_map_.test(object->address()) && live_map_.test(last_word)) return {};
  return "missed barrier or lost work: marking has ended, and left a live object unmarked";
}

void MostlyConcurrent::collect(Pause& pause, Effort effort, size_t wanted) {
  if (const std::optional<size_t> needed = std::exchange(needed_after_cycle_, {})) sizer_.fit(*needed, false);
  // Growing is cheaper than compacting, and so are a few collections of a small eden while help is on its way.
  if (has_less_room_than(kUsualRoomDivisor)) sizer_.grow_to(sizer_.capacity() + sizer_.capacity() / 4);
  const bool is_full = has_less_room_than(cycle_running_ || has_garbage_waiting() ? 16 : 4);
  const bool must_fail = cycle_running_ && stress_chance(32);

  if (effort != Effort::kUsual || is_full || must_fail) {
    const bool failed = cycle_running_ && (wanted != 0 || must_fail);
    pause.describe(failed ? "Full (Concurrent Mode Failure)" : "Full", kFullCycle);
    concurrent_failures.add(failed ? 1 : 0);
    if (failed) cycle_time_per_byte_ *= kSafetyFactor;
    abandon(pause.world());
    if (std::exchange(cycle_running_, false)) {
      marking_.reset();
      for (const uintptr_t block : blocks_.old_blocks()) live_map_.clear_block(block);
    }
    collect_full(pause, effort, wanted);
    promoted_since_cycle_ = 0;
    count_ended_cycle();
  } else if (is_cycle_due()) {
    start_cycle(pause);
  } else {
    collect_some(pause);
  }
  plan_eden(effort, wanted);
}

bool MostlyConcurrent::is_cycle_due() {
  const Nanoseconds now = monotonic_time();
  const size_t promoted = promoted_bytes() - std::exchange(promoted_before_, promoted_bytes());
  const double rate = static_cast<double>(promoted) / static_cast<double>(now - std::exchange(last_pause_, now) + 1);
  promotion_rate_ = (promotion_rate_ + rate) / 2;
  promoted_per_pause_ = std::max(promoted, (promoted_per_pause_ + promoted) / 2);
  promoted_since_cycle_ += promoted;
  if (cycle_running_ || has_garbage_waiting()) return false;
  if (stress_chance(4)) return true;

  const size_t old = old_bytes();
  const size_t room = sizer_.capacity() - std::min(sizer_.capacity(), old);
  const double during_cycle = promotion_rate_ * cycle_time_per_byte_ * static_cast<double>(old);
  const size_t needed = usual_eden_size() + 3 * promoted_per_pause_ +
                        static_cast<size_t>(kSafetyFactor * during_cycle) + sizer_.capacity() / 20;
  // Without promotion, another cycle would find little that the last did not.
  return room < needed && promoted_since_cycle_ > room / 8;
}

void MostlyConcurrent::start_cycle(Pause& pause) {
  prepare_marking(pause);
  const Phase phase("initial_mark");
  marking_.emplace(environment_, pool_, rules(RootScope::kUnloading, Effort::kUsual), blocks_, live_map_,
                   MarkingScope::kOldOnly);
  marking_->push_roots(pause.world());
  cycle_running_ = true;
  remark_steps_ = stress_chance(2) ? 1 : kFirstRemarkSteps;
  cycle_start_ = monotonic_time();
  old_at_start_ = old_bytes();
  promoted_since_cycle_ = 0;
}

bool MostlyConcurrent::for_each_block(std::vector<uintptr_t>& blocks, const Atomic<bool>& interrupt,
                                      FunctionRef<void(uintptr_t)> work) {
  return work_through(pool_, concurrent_threads_, blocks, interrupt,
                      [&](uintptr_t block, unsigned /*worker*/) { work(block); });
}

bool MostlyConcurrent::is_ready_to_finish(std::span<const Tasks> more_roots) {
  if (remark_steps_ > kMostRemarkSteps) return true;
  const Phase phase("remark");
  return marking_->run_briefly(std::exchange(remark_steps_, 2 * remark_steps_), more_roots);
}

void MostlyConcurrent::finish_marking(const StoppedWorld& world, std::initializer_list<Tasks> more_roots) {
  {
    const Phase phase("remark");
    marking_->trace_strong(world, more_roots);
  }
  marking_->trace_weak();
  marking_.reset();
  marks_are_final_ = true;
}

void MostlyConcurrent::end_cycle(size_t garbage_left) {
  const Nanoseconds time = monotonic_time() - cycle_start_;
  const double time_per_byte = static_cast<double>(time) / static_cast<double>(old_at_start_ + kMiB);
  cycle_time_per_byte_ = std::max(time_per_byte, (cycle_time_per_byte_ + time_per_byte) / 2);
  needed_after_cycle_ = old_bytes() - std::min(old_bytes(), garbage_left);
  count_live_bytes(*needed_after_cycle_);
  cycle_running_ = false;
  count_concurrent_cycle(time);
  count_ended_cycle();
}

void MostlyConcurrent::count_ended_cycle() {
  ended_cycles_.fetch_add(1, kRelease);
  futex_wake_all(ended_cycles_);
}

bool MostlyConcurrent::collect_concurrently(std::string_view cause) {
  // A cycle that is already running may have marked what the caller has since dropped.
  for (bool started = false; !started;) {
    uint32_t ended = 0;
    {
      const Locked locked(collection_mutex());
      Pause pause(cause);
      ended = ended_cycles_.load(kAcquire);
      started = !cycle_running_;
      started ? start_cycle(pause) : collect_some(pause);
      plan_eden(Effort::kUsual, 0);
    }
    if (thread_.is_stopped()) return false;
    while_safe([&] {
      while (ended_cycles_.load(kAcquire) == ended) futex_wait(ended_cycles_, ended);
    });
  }
  return true;
}

}  // namespace winnow::gc
