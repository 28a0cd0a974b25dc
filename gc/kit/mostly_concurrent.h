// A generational collector whose old generation is marked while mutators run. A cycle starts in a young pause that
// promotes everything, early enough to end before the old generation is full. If it does not, the cycle is
// abandoned for a full compaction.
#pragma once

#include <optional>

#include "gc/kit/background_thread.h"
#include "gc/kit/generational.h"
#include "gc/kit/marking.h"

namespace winnow::gc {

class MostlyConcurrent : public Generational, protected BackgroundWork {
 public:
  void collect(Pause& pause, Effort effort, size_t wanted) final;
  bool collect_concurrently(std::string_view cause) final;
  std::vector<std::string_view> cycles() const final { return {"Young", "Full", "Concurrent"}; }

  void enter_pause(const StoppedWorld& world) override;
  void after_pause() final;
  void stop() final;
  std::string_view check_object(Object* object) const final;

 protected:
  enum Cycle : uint8_t { kYoungCycle, kFullCycle, kConcurrentCycle };

  explicit MostlyConcurrent(const Environment& environment);

  // The usual pause.
  virtual void collect_some(Pause& pause) = 0;
  // A young collection that promotes everything, and then starts the barriers that marking needs.
  virtual void prepare_marking(Pause& pause) = 0;
  // Forgets the cycle, if one is under way, before a full collection.
  virtual void abandon(const StoppedWorld& world) = 0;
  // Whether the next pauses will free old garbage that the last cycle found.
  virtual bool has_garbage_waiting() const { return false; }

  // Each returns false if it was interrupted.
  bool mark(const Atomic<bool>& interrupt) { return marking_->run({}, concurrent_threads_, &interrupt); }
  // Takes blocks off the list, and works on them in parallel.
  bool for_each_block(std::vector<uintptr_t>& blocks, const Atomic<bool>& interrupt, FunctionRef<void(uintptr_t)> work);

  // Marks in a pause, but only for a moment. If that is not enough, the pause should end and marking go on beside the
  // mutators. The moment doubles each time, and after a few the rest is left to `finish_marking`, so that a cycle ends.
  bool is_ready_to_finish(std::span<const Tasks> more_roots = {});
  // The final marking pause's work. Afterwards the marks tell what is alive.
  void finish_marking(const StoppedWorld& world, std::initializer_list<Tasks> more_roots);
  // The marks are clear again, and the garbage is free or about to be.
  void end_cycle(size_t garbage_left = 0);
  bool is_cycle_running() const { return cycle_running_; }

  BackgroundThread thread_{*this};
  std::optional<Marking> marking_;

 private:
  void start_cycle(Pause& pause);
  void count_ended_cycle();
  bool is_cycle_due();

  const unsigned concurrent_threads_;
  bool cycle_running_ = false;
  size_t remark_steps_ = 0;
  bool marks_are_final_ = false;  // for the rest of this pause
  Atomic<uint32_t> ended_cycles_;

  // What the start of a cycle is planned from.
  Nanoseconds cycle_start_ = 0;
  double cycle_time_per_byte_ = 3;  // of the old generation, in nanoseconds
  double promotion_rate_ = 0;       // in bytes per nanosecond
  size_t promoted_per_pause_ = 0;
  size_t old_at_start_ = 0;
  size_t promoted_since_cycle_ = 0;
  size_t promoted_before_ = 0;
  Nanoseconds last_pause_ = monotonic_time();
  std::optional<size_t> needed_after_cycle_;
};

}  // namespace winnow::gc
