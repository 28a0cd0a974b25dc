// Garbage-first collection (Detlefs, Flood, Heller and Printezis, 2004). A region is one block.
//
// Concurrent snapshot marking tells how much of each old region is alive. Empty regions are freed at once. The
// sparsest become candidates; their remembered sets are built concurrently, and mixed pauses then evacuate as many
// as the pause goal allows. What is promoted during a cycle is marked as it is copied.
//
//   concurrent start (pause) -> mark -> remark (pause) -> measure -> rebuild -> clear -> mixed pauses
#include <numeric>

#include "gc/collectors/region/candidates.h"
#include "gc/collectors/region/pause_model.h"
#include "gc/kit/mostly_concurrent.h"
#include "gc/kit/snapshot.h"
#include "gc/kit/stress.h"
#include "gc/telemetry/handshakes.h"
#include "gc/telemetry/phase.h"
#include "support/counter.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<int64_t> max_pause_millis{"MaxGCPauseMillis", 200, "The pause goal of the region collector"};
Counter mixed_collections{"gc.mixed_collections"};

Nanoseconds read_pause_goal() {
  obey_options({max_pause_millis.name()});
  if (*max_pause_millis < 1 || *max_pause_millis > 1'000'000)
    max_pause_millis.reject("it must be between 1 and 1000000");
  return *max_pause_millis * 1'000'000;
}

class Region final : public MostlyConcurrent {
 public:
  explicit Region(const Environment& environment)
      : MostlyConcurrent(environment),
        old_space_(blocks_, BlockKind::kOld, false),
        snapshot_(blocks_.kinds(), live_map_),
        candidates_(blocks_, pool_.size()),
        model_(read_pause_goal()) {
    remembered_.watcher = &candidates_;
    install_barriers(SnapshotBarriers(remembered_, snapshot_));
    plan_eden(Effort::kUsual, 0);
  }

  bool writes_headers_concurrently() const override { return false; }

  void attach(Thread& thread) override {
    MostlyConcurrent::attach(thread);
    snapshot_.attach(thread);
  }
  void detach(Thread& thread) override {
    MostlyConcurrent::detach(thread);
    snapshot_.detach(thread);
  }
  // Logged young objects must be filtered out before they move.
  void enter_pause(const StoppedWorld& world) override {
    MostlyConcurrent::enter_pause(world);
    world.for_each_thread([this](Thread& thread) { SnapshotQueue::Buffer::flush(thread, snapshot_); });
  }

  std::string_view check_edge(Slot* slot, Object* target) const override {
    if (state_ == State::kIdle && blocks_.kinds()[slot] != BlockKind::kYoung && !candidates_.remembers(slot, target)) {
      return "missed barrier: an old slot leads into a candidate region, but is not remembered";
    }
    return MostlyConcurrent::check_edge(slot, target);
  }

 private:
  // In order. Promoted objects are marked from kMarking until kRebuilding.
  enum class State : uint8_t { kIdle, kMarking, kFinishingMarking, kMeasuring, kPublishing, kRebuilding, kClearing };

  // Mixed collections are not worth while for less than this share of the heap.
  static constexpr size_t kTolerableWastePercent = 2;
  static constexpr size_t kLeastMixedPauses = 4;

  Space& old_space() override { return old_space_; }
  bool has_garbage_waiting() const override { return candidates_.size() != 0; }
  size_t eden_limit() const override { return model_.eden_limit(candidates_.size() != 0); }
  size_t old_reserve() const override { return candidates_.live_bytes(groups_per_pause_); }

  void evacuate(Pause& pause, Extras extras, size_t old_live = 0, size_t old_work = 0) {
    const Nanoseconds start = monotonic_time();
    const size_t eden = nursery_.used();
    if (state_ >= State::kMarking && state_ <= State::kRebuilding) extras.mark_promoted = &live_map_;
    const AgeTable copied = collect_young(pause, extras).copied;
    const size_t total = std::reduce(copied.begin(), copied.end());
    model_.learn(eden, total - std::min(total, old_live), old_work, monotonic_time() - start);
  }

  void collect_some(Pause& pause) override {
    if (state_ == State::kIdle && candidates_.size() != 0) return collect_mixed(pause);
    pause.describe("Young (Normal)", kYoungCycle);
    evacuate(pause, {});
  }

  void collect_mixed(Pause& pause) {
    pause.describe("Young (Mixed)", kYoungCycle);
    mixed_collections.add();
    const size_t affordable = model_.affordable_work(nursery_.used());
    const size_t room = free_bytes() - std::min(free_bytes(), young_reserve());
    std::vector<uintptr_t> blocks;
    std::vector<SlotBag> remembered;
    size_t live = 0;
    size_t work = 0;
    for (size_t count = 0; count < groups_per_pause_ && candidates_.size() != 0; ++count) {
      const size_t next_live = candidates_.next().live_bytes;
      const size_t next_work = PauseModel::work(next_live, candidates_.slots_into_next());
      if (count != 0 && (work + next_work > affordable || live + next_live > room)) break;
      std::ranges::copy(candidates_.take_next(remembered).blocks, std::back_inserter(blocks));
      live += next_live;
      work += next_work;
    }
    std::vector<const SlotBag::Chunk*> pieces;
    for (const SlotBag& bag : remembered) {
      for (const auto& chunk : bag.chunks()) pieces.push_back(chunk.get());
    }
    const auto trace_piece = [&](TraceWorker& worker, size_t index) {
      pieces[index]->for_each([](const Slot* slot) { __builtin_prefetch(slot, 1); });
      pieces[index]->for_each([&](Slot* slot) {
        if (!is_condemned(blocks_.kinds()[slot])) worker.trace_slot(slot);
      });
    };
    const Tasks slots{pieces.size(), trace_piece};
    evacuate(pause, {.old_blocks = blocks, .old_slots = &slots}, live, work);
  }

  void prepare_marking(Pause& pause) override {
    pause.describe("Young (Concurrent Start)", kYoungCycle);
    candidates_.clear();
    evacuate(pause, {.promote_all = true});
    snapshot_.set_active(pause.world(), true);
    state_ = State::kMarking;
  }

  void abandon(const StoppedWorld& world) override {
    snapshot_.set_active(world, false);
    snapshot_.take();
    candidates_.clear();
    blocks_left_.clear();
    state_ = State::kIdle;
  }

  Next work(const Atomic<bool>& interrupt) override {
    switch (state_) {
      case State::kMarking:
      case State::kFinishingMarking: return mark_snapshot(interrupt);
      case State::kMeasuring: return measure(interrupt);
      case State::kPublishing: return Next::kSynchronize;
      case State::kRebuilding: return rebuild(interrupt);
      case State::kClearing: return clear_marks(interrupt);
      default: return Next::kSleep;
    }
  }

  Next mark_snapshot(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_mark");
    do {
      if (!mark(interrupt)) return Next::kWork;
    } while (snapshot_.push_to(*marking_));
    marking_->preclean_references(interrupt);
    return Next::kSynchronize;
  }

  void synchronize() override {
    const Locked locked(collection_mutex());  // so that no pause changes the state
    const State state = (Locked(thread_.mutex()), state_);
    if (state == State::kFinishingMarking) return remark();
    if (state != State::kMarking && state != State::kPublishing) return;
    // One entry in a half-full buffer can lead to much of the heap, which is no work for a pause. And after this,
    // every mutator's barrier sees the candidates, and the rebuild sees every store that did not.
    handshake_mutators([this](Thread& thread) { SnapshotQueue::Buffer::flush(thread, snapshot_); });
    const Locked own(thread_.mutex());
    state_ = state == State::kMarking ? State::kFinishingMarking : State::kRebuilding;
    if (state_ == State::kRebuilding && candidates_.size() != 0) blocks_left_ = blocks_.old_blocks();
  }

  void remark() {
    Pause pause("");
    pause.describe("Remark", kConcurrentCycle);
    snapshot_.push_to(*marking_);
    if (!is_ready_to_finish()) return;
    finish_marking(pause.world(), {});
    snapshot_.set_active(pause.world(), false);
    old_space_.reset();  // nothing more is promoted into the regions that are about to be measured
    blocks_left_ = blocks_.old_blocks();
    measured_.clear();
    state_ = State::kMeasuring;
  }

  Next measure(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_measure");
    while (measured_.size() < blocks_left_.size()) {
      if (interrupt.load(kRelaxed)) return Next::kWork;
      const uintptr_t block = blocks_left_[measured_.size()];
      if (measured_.emplace_back(block, live_map_.live_bytes(block)).second == 0) blocks_.release(block_at(block));
    }
    blocks_left_.clear();
    const size_t least_garbage = stress_interval() != 0 ? 0 : sizer_.capacity() / 100 * kTolerableWastePercent;
    candidates_.choose(measured_, live_map_, least_garbage, model_.affordable_work(0) / 8);
    groups_per_pause_ = (candidates_.size() + kLeastMixedPauses - 1) / kLeastMixedPauses;
    state_ = State::kPublishing;
    return Next::kWork;
  }

  Next rebuild(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_rebuild");
    const uint32_t referent = environment_.host.reference_layout().referent;
    if (for_each_block(blocks_left_, interrupt,
                       [&](uintptr_t block) { candidates_.scan_block(block, live_map_, referent); })) {
      blocks_left_ = blocks_.old_blocks();
      state_ = State::kClearing;
    }
    return Next::kWork;
  }

  Next clear_marks(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_clear");
    if (for_each_block(blocks_left_, interrupt, [this](uintptr_t block) { live_map_.clear_block(block); })) {
      state_ = State::kIdle;
      end_cycle(candidates_.garbage());
    }
    return Next::kWork;
  }

  BumpSpace old_space_;
  SnapshotQueue snapshot_;
  mutable Candidates candidates_;  // the verifier's look-ups sort its lists
  PauseModel model_;

  State state_ = State::kIdle;
  std::vector<uintptr_t> blocks_left_;
  std::vector<std::pair<uintptr_t, size_t>> measured_;
  size_t groups_per_pause_ = 0;
};

const CollectorType type{"region", "Garbage-first: concurrent marking, and evacuation within a pause goal",
                         create<Region>};

}  // namespace
}  // namespace winnow::gc
