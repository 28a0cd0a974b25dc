// Marks, evacuates and updates references while mutators run: snapshot marking (snapshot.h), and then copying under
// a load barrier (relocation.h). It has one generation; a *young* block is one taken since the cycle began, and all
// in it counts as alive.
//
//   init mark (pause) -> mark -> handshake -> mark -> final mark (pause) -> measure
//     -> flip (pause) -> evacuate -> handshake -> update -> final update (pause) -> clear
//
// The pauses visit only roots and reference objects. Any other pause that falls after the flip first finishes the
// relocation, so that it finds plain references. If whole cycles free too little, the heap is compacted in a pause.
#include <cstring>
#include <optional>

#include "gc/collectors/concurrent_copy/healing_barriers.h"
#include "gc/collectors/concurrent_copy/pacer.h"
#include "gc/kit/background_thread.h"
#include "gc/kit/block_collector.h"
#include "gc/kit/marking.h"
#include "gc/kit/pause.h"
#include "gc/kit/stress.h"
#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "support/futex.h"

namespace winnow::gc {
namespace {

class ConcurrentCopy final : public BlockCollector, private BackgroundWork {
 public:
  explicit ConcurrentCopy(const Environment& environment)
      : BlockCollector(environment, BlockKind::kYoung),
        concurrent_threads_(read_concurrent_threads(pool_.size())),
        map_(environment),
        snapshot_(blocks_.kinds(), map_),
        relocation_(environment, blocks_, map_, pool_.size()) {
    install_barriers(CopyingBarriers({blocks_.kinds(), relocation_}, snapshot_));
    open_heap(Effort::kUsual, 0);
    plan_next_cycle(sizer_.capacity() / 4);
  }

  Span acquire(size_t least, size_t most) override {
    if (footprint(least) > room()) return {};
    const Span span = nursery_.acquire(least, most);
    if (span.empty() || !lists_new_spans_.load(kRelaxed)) return span;
    // The update walks these, up to the first word that is zero where a header would be.
    if (least != most) std::memset(Object::at(span.start), 0, span.size());
    const Locked locked(new_spans_mutex_);
    new_spans_.push_back(span);
    return span;
  }

  Span acquire_patiently(size_t least, size_t most) override {
    if (thread_.is_stopped() || is_tight_.load(kRelaxed) || least > max_bytes()) return acquire(least, most);
    if (blocks_.used() + footprint(least) > trigger_.load(kRelaxed)) start_cycle_if_idle("Heap Occupancy");
    pace(most);
    const Span span = acquire(least, most);
    if (!span.empty()) return span;
    Span found;
    await_whole_cycle("Allocation Stall", [&] { return !(found = acquire(least, most)).empty(); });
    return found;
  }

  bool collect_concurrently() override {
    if (!is_explicit_collection_concurrent()) return false;
    await_whole_cycle("System.gc()", [] { return false; });
    return !thread_.is_stopped();
  }

  void collect(Pause& pause, Effort effort, size_t wanted) override {
    if (effort != Effort::kUsual || wanted != 0) return collect_full(pause, effort, wanted);
    // Under -XX:GCStress.
    pause.describe(state_ == State::kIdle ? "Init Mark" : "Degenerated", kConcurrentCycle);
    if (state_ == State::kIdle) return start_cycle(pause);
    if (!stress_chance(4)) return;
    if (state_ <= State::kFinishingMarking) return finish_marking(pause);
    if (state_ == State::kMeasuring) measure(kNever);
    if (state_ == State::kPlanned) state_ = State::kFlipping;
    if (state_ == State::kClearing) clear_marks(kNever);
  }

  std::vector<std::string_view> cycles() const override { return {"Concurrent", "Full"}; }
  std::vector<Pool> pools() const override {
    const size_t used = blocks_.used();
    return {{"Heap", {.used = used, .committed = std::max(used, sizer_.capacity()), .max = max_bytes()}}};
  }

  void attach(Thread& thread) override { snapshot_.attach(thread); }
  void detach(Thread& thread) override {
    SnapshotQueue::Buffer::detach(thread, snapshot_);
    Relocation::buffer_of(thread) = {};
  }
  void stop() override {
    thread_.stop();
    announce_progress();
  }

  void enter_pause(const StoppedWorld& world) override {
    thread_.suspend();
    world.for_each_thread([this](Thread& thread) { SnapshotQueue::Buffer::flush(thread, snapshot_); });
    sizer_.grow_to(blocks_.used());
    if (relocation_.is_active()) finish_relocation();
  }
  // The flip comes after the verifier, which knows no forwarded object.
  void leave_pause(const StoppedWorld& world) override {
    marks_are_final_ = false;
    if (state_ != State::kFlipping) return;
    const Phase phase("flip");
    lists_new_spans_.store(false, kRelaxed);
    relocation_.flip(world);
    blocks_left_ = relocation_.from_blocks();
    state_ = State::kEvacuating;
  }
  void after_pause() override { thread_.resume(state_ != State::kIdle); }

  bool is_allocated(uintptr_t address) const override {
    if (!BlockCollector::is_allocated(address)) return false;
    return !marks_are_final_ || blocks_.kinds()[address] == BlockKind::kYoung || map_.test(address);
  }

 private:
  enum Cycle : uint8_t { kConcurrentCycle, kFullCycle };
  // In order.
  enum class State : uint8_t {
    kIdle,
    kMarking,
    kFinishingMarking,
    kMeasuring,
    kPlanned,
    kFlipping,
    kEvacuating,
    kEvacuated,
    kUpdating,
    kUpdated,
    kClearing
  };

  static constexpr Atomic<bool> kNever{false};
  // A block is worth evacuating if no more than this is alive.
  static constexpr size_t kMostLiveBytes = kBlockSize / 4 * 3;

  // The mutators' side.

  size_t free_bytes() const { return max_bytes() - blocks_.used(); }
  size_t room() const {
    const size_t free = free_bytes();
    return free - std::min(free, reserve_.load(kRelaxed));
  }
  bool is_cycle_running() const { return cycle_edges_.load(kAcquire) % 2 != 0; }

  void start_cycle_if_idle(std::string_view cause) {
    if (is_cycle_running()) return;
    const Locked locked(collection_mutex());
    if (is_cycle_running()) return;
    Pause pause(cause);
    pause.describe("Init Mark", kConcurrentCycle);
    start_cycle(pause);
  }

  void pace(size_t bytes) {
    const uint32_t progress = progress_.load(kAcquire);
    if (!is_cycle_running()) return;
    const Nanoseconds admitted = pacer_.admit(bytes, room());
    if (admitted <= monotonic_time()) return;
    while_safe([&] { futex_wait(progress_, progress, admitted); });
  }

  // Waits until `is_done`, or until a cycle that began after this call has ended.
  void await_whole_cycle(std::string_view cause, FunctionRef<bool()> is_done) {
    const uint64_t end = align_up(cycle_edges_.load(kAcquire), 2) + 2;
    for (;;) {
      const uint32_t progress = progress_.load(kAcquire);
      if (is_done() || cycle_edges_.load(kAcquire) >= end || thread_.is_stopped()) return;
      start_cycle_if_idle(cause);
      while_safe([&] { futex_wait(progress_, progress); });
    }
  }

  // Memory has been freed, or the cycle has ended.
  void announce_progress() {
    progress_.fetch_add(1, kRelease);
    futex_wake_all(progress_);
  }

  // The cycle.

  void forget_nursery() {
    std::vector<uintptr_t> small_blocks;
    std::vector<LargeObject> large_objects;
    nursery_.take(small_blocks, large_objects);
    for (const uintptr_t block : small_blocks) blocks_.set_kind(block_at(block), BlockKind::kOld);
    for (const LargeObject& object : large_objects) blocks_.set_kind(object.blocks, BlockKind::kOld);
  }

  void start_cycle(Pause& pause) {
    const Phase phase("init_mark");
    forget_nursery();
    marked_blocks_ = blocks_.old_blocks();
    marking_.emplace(environment_, pool_, rules(RootScope::kUnloading, Effort::kUsual), blocks_, map_,
                     MarkingScope::kOldOnly);
    marking_->push_roots(pause.world());
    snapshot_.set_active(pause.world(), true);
    new_spans_.clear();
    lists_new_spans_.store(true, kRelaxed);
    pacer_.start_cycle();
    cycle_start_ = monotonic_time();
    cycle_edges_.fetch_add(1, kRelease);
    state_ = State::kMarking;
  }

  Next work(const Atomic<bool>& interrupt) override {
    switch (state_) {
      case State::kIdle: return Next::kSleep;
      case State::kMarking:
      case State::kFinishingMarking: return mark(interrupt) ? Next::kSynchronize : Next::kWork;
      case State::kMeasuring: measure(interrupt); break;
      case State::kEvacuating: evacuate(concurrent_threads_, interrupt); break;
      case State::kUpdating: update(concurrent_threads_, interrupt); break;
      case State::kClearing: clear_marks(interrupt); break;
      default: return Next::kSynchronize;
    }
    return Next::kWork;
  }

  void synchronize() override {
    const Locked locked(collection_mutex());  // so that no pause changes the state
    const State state = (Locked(thread_.mutex()), state_);
    if (state == State::kMarking || state == State::kEvacuated) {
      // Afterwards the marker has what the threads have logged, or else every copy is marked.
      handshake_all([this](Thread& thread) { SnapshotQueue::Buffer::flush(thread, snapshot_); });
      const Locked own(thread_.mutex());
      if (state == State::kEvacuated) return start_updating();
      state_ = State::kFinishingMarking;
    } else if (state == State::kFinishingMarking) {
      Pause pause("");
      pause.describe("Final Mark", kConcurrentCycle);
      finish_marking(pause);
    } else if (state == State::kPlanned || state == State::kUpdated) {
      Pause pause("");  // `leave_pause` does the flip, and `enter_pause` the final update
      pause.describe(state == State::kPlanned ? "Flip" : "Final Update", kConcurrentCycle);
      if (state == State::kPlanned) state_ = State::kFlipping;
    }
  }

  bool mark(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_mark");
    do {
      if (!marking_->run({}, concurrent_threads_, &interrupt)) return false;
    } while (snapshot_.push_to(*marking_));
    marking_->preclean_references(interrupt);
    return true;
  }

  void finish_marking(Pause& pause) {
    {
      const Phase phase("final_mark");
      snapshot_.push_to(*marking_);
      marking_->trace_strong(pause.world());
    }
    marking_->trace_weak();
    marking_.reset();
    snapshot_.set_active(pause.world(), false);
    marks_are_final_ = true;
    blocks_left_ = std::exchange(marked_blocks_, {});
    live_bytes_ = 0;
    state_ = State::kMeasuring;
  }

  // Frees the blocks in which nothing is alive, and lists the sparse ones.
  void measure(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_measure");
    const bool done = work_through(pool_, 1, blocks_left_, interrupt, [this](uintptr_t block, unsigned /*worker*/) {
      const size_t live = map_.live_bytes(block);
      live_bytes_ += live;
      if (live == 0) return blocks_.release(block_at(block));
      marked_blocks_.push_back(block);
      if (live <= kMostLiveBytes) sparse_blocks_.emplace_back(live, block);
    });
    if (!done) return;
    count_live_bytes(live_bytes_);
    plan_relocation();
    announce_progress();
  }

  void plan_relocation() {
    std::ranges::sort(sparse_blocks_);
    const size_t affordable = std::max(free_bytes() / 2, std::min(free_bytes(), reserve_.load(kRelaxed)));
    std::vector<uintptr_t> chosen;
    size_t live = 0;
    for (const auto& [bytes, block] : std::exchange(sparse_blocks_, {})) {
      if (live + bytes > affordable) break;
      live += bytes;
      chosen.push_back(block);
    }
    // Updating references visits all that is alive, which a small gain does not repay.
    const size_t least_gain =
        stress_interval() != 0 ? 0 : (sizer_.capacity() - std::min(sizer_.capacity(), blocks_.used())) / 8;
    if (chosen.size() * kBlockSize - live <= least_gain) return start_clearing();
    relocation_.plan(std::move(chosen), live);
    state_ = State::kPlanned;
  }

  void evacuate(unsigned workers, const Atomic<bool>& interrupt) {
    const Phase phase("evacuate");
    const auto evacuate_block = [this](uintptr_t block, unsigned worker) { relocation_.evacuate(block, worker); };
    if (work_through(pool_, workers, blocks_left_, interrupt, evacuate_block)) state_ = State::kEvacuated;
  }

  void start_updating() {
    for (const uintptr_t block : relocation_.close_to_space()) marked_blocks_.push_back(block);
    blocks_left_ = marked_blocks_;
    state_ = State::kUpdating;
  }

  // What was allocated after the flip has never held an old address.
  void update(unsigned workers, const Atomic<bool>& interrupt) {
    const Phase phase("update");
    const auto update_block = [this](uintptr_t block, unsigned /*worker*/) { relocation_.update_block(block); };
    const auto update_span = [this](Span span, unsigned /*worker*/) { relocation_.update_span(span); };
    if (work_through(pool_, workers, blocks_left_, interrupt, update_block) &&
        work_through(pool_, workers, new_spans_, interrupt, update_span)) {
      state_ = State::kUpdated;
    }
  }

  void finish_relocation() {
    if (state_ == State::kEvacuating) evacuate(pool_.size(), kNever);
    if (state_ == State::kEvacuated) start_updating();
    if (state_ == State::kUpdating) update(pool_.size(), kNever);
    const Phase phase("final_update");
    relocation_.finish();
    start_clearing();
    announce_progress();
  }

  void start_clearing() {
    lists_new_spans_.store(false, kRelaxed);
    blocks_left_ = std::exchange(marked_blocks_, {});
    state_ = State::kClearing;
  }

  void clear_marks(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_clear");
    const auto clear = [this](uintptr_t block, unsigned /*worker*/) { map_.clear_block(block); };
    if (!work_through(pool_, 1, blocks_left_, interrupt, clear)) return;
    pacer_.end_cycle();
    count_concurrent_cycle(monotonic_time() - cycle_start_);
    sizer_.grow_to(2 * (live_bytes_ + nursery_.used()));
    open_heap(Effort::kUsual, 0);
    plan_next_cycle(nursery_.used());
    end_cycle();
  }

  void end_cycle() {
    state_ = State::kIdle;
    cycle_edges_.fetch_add(1, kRelease);
    announce_progress();
  }

  // The next cycle starts when half again as much is left as the last one saw allocated.
  void plan_next_cycle(size_t allocated_in_cycle) {
    const size_t limit = std::min(sizer_.capacity(), max_bytes() - reserve_.load(kRelaxed));
    const size_t used = std::min(limit, blocks_.used());
    const size_t margin = allocated_in_cycle + allocated_in_cycle / 2 + limit / 16;
    trigger_.store(std::max(limit - std::min(limit, margin), used + (limit - used) / 8), kRelaxed);
  }

  // Keeps some of the heap from the mutators, for copies. Where the last collection left almost nothing free, cycles
  // would run back to back and gain nothing, so the next one is a compaction.
  void open_heap(Effort effort, size_t wanted) {
    const bool is_tight = free_bytes() + nursery_.used() < max_bytes() / 8;
    is_tight_.store(is_tight, kRelaxed);
    const size_t spare = is_tight ? 0 : free_bytes() - std::min(free_bytes(), footprint(wanted));
    reserve_.store(align_down(std::min(max_bytes() / 20, spare / 4), kBlockSize), kRelaxed);
    open_nursery(SIZE_MAX, effort);
  }

  void collect_full(Pause& pause, Effort effort, size_t wanted) {
    pause.describe("Full", kFullCycle);
    if (state_ != State::kIdle) abandon_cycle(pause);
    forget_nursery();
    mark_and_compact(pause, effort, wanted, map_);
    open_heap(effort, wanted);
    plan_next_cycle(sizer_.capacity() / 4);
  }

  // No relocation is active.
  void abandon_cycle(Pause& pause) {
    marking_.reset();
    snapshot_.set_active(pause.world(), false);
    snapshot_.take();
    lists_new_spans_.store(false, kRelaxed);
    relocation_.close_to_space();
    sparse_blocks_.clear();
    for (const uintptr_t block : std::exchange(marked_blocks_, {})) map_.clear_block(block);
    for (const uintptr_t block : std::exchange(blocks_left_, {})) map_.clear_block(block);
    end_cycle();
  }

  const unsigned concurrent_threads_;
  LiveMap map_;
  SnapshotQueue snapshot_;
  Relocation relocation_;
  Pacer pacer_;
  BackgroundThread thread_{*this};

  // Mutators read these.
  Atomic<uint64_t> cycle_edges_;  // starts and ends of cycles
  Atomic<uint32_t> progress_;
  Atomic<size_t> trigger_;
  Atomic<size_t> reserve_;
  Atomic<bool> is_tight_;
  // What is allocated between init mark and the flip. It is not marked, yet may hold old addresses.
  Atomic<bool> lists_new_spans_;
  Mutex new_spans_mutex_;
  std::vector<Span> new_spans_;

  // Whoever holds the background thread's mutex owns these.
  State state_ = State::kIdle;
  std::optional<Marking> marking_;
  std::vector<uintptr_t> marked_blocks_;
  std::vector<uintptr_t> blocks_left_;                       // of the present step
  std::vector<std::pair<size_t, uintptr_t>> sparse_blocks_;  // live bytes, and block
  size_t live_bytes_ = 0;
  Nanoseconds cycle_start_ = 0;
  bool marks_are_final_ = false;  // for the rest of this pause
};

const CollectorType type{"concurrent-copy", "Marks, evacuates and updates references while the program runs",
                         create<ConcurrentCopy>};

}  // namespace
}  // namespace winnow::gc
