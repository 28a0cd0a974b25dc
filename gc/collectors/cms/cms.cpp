// Generational mostly-concurrent mark-sweep (Printezis and Detlefs, 2000), with incremental update.
//
// Invariant: a marked object that has been scanned refers to an unmarked old one only through a slot in `modified_`,
// or in a thread's buffer. While marking runs, every old block is *watched*, so the generational barrier logs such
// stores and young collections log the slots that they update. Objects are promoted unmarked. The remark promotes
// all that is young, and then traces from the roots and the modified slots, which completes the marks.
//
//   initial mark (pause) -> mark -> preclean -> remark (pause) -> sweep
#include "gc/kit/free_list_space.h"
#include "gc/kit/mostly_concurrent.h"
#include "gc/telemetry/phase.h"

namespace winnow::gc {
namespace {

class Cms final : public MostlyConcurrent, private Watcher {
 public:
  explicit Cms(const Environment& environment)
      : MostlyConcurrent(environment), old_space_(blocks_, pool_.size()), modified_(environment.heap) {
    remembered_.watcher = this;
    install_barriers(GenerationalBarriers(remembered_));
    plan_eden(Effort::kUsual, 0);
  }

  bool writes_headers_concurrently() const override { return false; }

  void enter_pause(const StoppedWorld& world) override {
    MostlyConcurrent::enter_pause(world);
    in_pause_ = true;
  }
  void leave_pause(const StoppedWorld& /*world*/) override {
    old_space_.share_workers_lists();
    in_pause_ = false;
  }

 private:
  enum class State : uint8_t { kIdle, kMarking, kSweeping };

  // Precleaning ends when a round finds this few slots, or no longer gains on the mutators.
  static constexpr size_t kFewSlots = 1000;

  Space& old_space() override { return old_space_; }

  // An unmarked holder will be scanned as it then is. Outside a pause, a marker might be about to mark it.
  void record(std::span<Slot* const> slots) override {
    for (const Slot* slot : slots) modified_.prefetch(slot);
    for (const Slot* slot : slots) {
      if ((!in_pause_ || is_marked(slot)) && !modified_.contains(slot)) modified_.add(slot);
    }
  }
  bool is_marked(const Slot* slot) const { return live_map_.test(reinterpret_cast<uintptr_t>(slot)); }

  void set_old_kind(BlockKind kind) {
    for (const uintptr_t block : blocks_.old_blocks()) blocks_.set_kind(block_at(block), kind);
    old_space_.set_kind_of_new_blocks(kind);
  }

  void scavenge(Pause& pause, bool promote_all) {
    const BlockKind kind = state_ == State::kMarking ? BlockKind::kWatched : BlockKind::kOld;
    collect_young(pause, {.promote_all = promote_all, .promoted_kind = kind});
  }

  void collect_some(Pause& pause) override {
    pause.describe("Young", kYoungCycle);
    if (state_ == State::kSweeping) {
      const Phase phase("sweep");
      pool_.for_each(blocks_left_.size(), 16,
                     [this](size_t index) { old_space_.sweep(blocks_left_[index], live_map_); });
      end_sweeping();
    }
    scavenge(pause, false);
  }

  void prepare_marking(Pause& pause) override {
    pause.describe("Young (Initial Mark)", kYoungCycle);
    scavenge(pause, true);
    set_old_kind(BlockKind::kWatched);
    state_ = State::kMarking;
    slots_in_last_round_ = SIZE_MAX;
  }

  void abandon(const StoppedWorld& /*world*/) override {
    if (state_ == State::kMarking) {
      for (const uintptr_t block : blocks_left_) modified_.drain(block, [](Slot* /*slot*/) {});
    }
    modified_.clear();
    blocks_left_.clear();
    old_space_.set_kind_of_new_blocks(BlockKind::kOld);
    state_ = State::kIdle;
  }

  Next work(const Atomic<bool>& interrupt) override {
    if (state_ == State::kMarking) return mark_and_preclean(interrupt);
    if (state_ == State::kIdle) return Next::kSleep;
    const Phase phase("concurrent_sweep");
    if (for_each_block(blocks_left_, interrupt, [this](uintptr_t block) { old_space_.sweep(block, live_map_); })) {
      end_sweeping();
    }
    return Next::kWork;
  }

  size_t trace_modified(TraceWorker& worker, uintptr_t block) {
    size_t count = 0;
    modified_.drain(block, [&](Slot* slot) {
      ++count;
      if (is_marked(slot)) worker.trace_slot(slot);
    });
    return count;
  }

  void clean_next_block(TraceWorker& worker) {
    slots_in_round_ += trace_modified(worker, blocks_left_.back());
    blocks_left_.pop_back();
  }

  Next mark_and_preclean(const Atomic<bool>& interrupt) {
    {
      const Phase phase("concurrent_mark");
      if (!mark(interrupt)) return Next::kWork;
    }
    const Phase phase("concurrent_preclean");
    if (blocks_left_.empty()) {
      blocks_left_ = modified_.take_blocks();
      slots_in_round_ = 0;
    }
    const auto clean = [this](TraceWorker& worker, size_t /*index*/) { clean_next_block(worker); };
    // On one worker, so that no object is being marked while `is_marked` asks about it.
    if (!marking_->run(std::array{Tasks{blocks_left_.size(), clean}}, 1, &interrupt)) return Next::kWork;
    const size_t before = std::exchange(slots_in_last_round_, slots_in_round_);
    if (slots_in_round_ > kFewSlots && slots_in_round_ < before - before / 4) return Next::kWork;
    marking_->preclean_references(interrupt);
    return Next::kSynchronize;
  }

  void synchronize() override {
    const Locked locked(collection_mutex());
    if (const Locked own(thread_.mutex()); state_ != State::kMarking) return;
    Pause pause("");
    pause.describe("Young (Preclean)", kYoungCycle);
    scavenge(pause, true);
    // What eden has just promoted, or one modified slot, can lead to much of the heap. That is no work for a pause.
    std::ranges::copy(modified_.take_blocks(), std::back_inserter(blocks_left_));
    marking_->push_roots(pause.world());
    const auto clean = [this](TraceWorker& worker, size_t /*index*/) { clean_next_block(worker); };
    if (is_ready_to_finish(std::array{Tasks{blocks_left_.size(), clean}})) remark(pause);
    slots_in_last_round_ = SIZE_MAX;
    plan_eden(Effort::kUsual, 0);
  }

  void remark(Pause& pause) {
    pause.describe("Remark", kConcurrentCycle);
    const auto trace_block = [this](TraceWorker& worker, size_t index) { trace_modified(worker, blocks_left_[index]); };
    finish_marking(pause.world(), {{blocks_left_.size(), trace_block}});
    set_old_kind(BlockKind::kOld);
    old_space_.reset();  // the sweep finds the free chunks again, merged with their dead neighbours
    blocks_left_ = blocks_.old_blocks();
    state_ = State::kSweeping;
  }

  void end_sweeping() {
    blocks_left_.clear();
    state_ = State::kIdle;
    end_cycle();
  }

  FreeListSpace old_space_;
  SlotSet modified_;
  bool in_pause_ = false;

  State state_ = State::kIdle;
  std::vector<uintptr_t> blocks_left_;  // to preclean in this round, or to sweep
  size_t slots_in_round_ = 0;
  size_t slots_in_last_round_ = 0;
};

const CollectorType type{"cms", "Generational: parallel scavenge and mostly-concurrent mark-sweep", create<Cms>};

}  // namespace
}  // namespace winnow::gc
