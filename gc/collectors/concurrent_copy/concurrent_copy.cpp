// Marks, evacuates and updates references while mutators run: snapshot marking (snapshot.h), and then copying under
// a load barrier (relocation.h). A cycle stops the world once, at the flip, and scans no stack there.
//
//   (snoop) (wait) (scan roots) mark (flush) mark, count | FLIP | (move roots) clear weak references (end clearing)
//     free empty blocks, evacuate (wait) update (go idle) free evacuated blocks, clear marks
//
// Each bracket is a handshake. It orders all that came before it, on any thread, before all that follows. No
// safepoint falls inside a barrier, so it also waits out every barrier that is under way.
//
// Roots are scanned on the fly, after Doligez, Leroy and Gonthier, and Levanoni and Petrank. Invariant: whatever a
// scanned thread holds, and whatever a young object holds, is young or can be reached through old objects from one
// that is logged or marked. Logging what stores overwrite keeps such paths whole, and nothing is traced until all
// threads are scanned. A thread that is still to be scanned could break it by storing an object that only its stack
// protects, so it *snoops*: it logs what it stores, and allocates only old objects. The handshake that only waits is
// for a store whose barrier read the slot before another thread, not yet snooping, wrote it.
//
// The flip ends marking, if a few steps are enough; otherwise marking goes on and the flip is tried again. Any other
// pause that falls after the flip first finishes the relocation, so that it finds plain references. If whole cycles
// free too little, the heap is compacted in a pause.
#include <optional>

#include "gc/collectors/concurrent_copy/allocator.h"
#include "gc/collectors/concurrent_copy/census.h"
#include "gc/collectors/concurrent_copy/copying_barriers.h"
#include "gc/collectors/concurrent_copy/pacer.h"
#include "gc/kit/background_thread.h"
#include "gc/kit/block_collector.h"
#include "gc/kit/heap_state.h"
#include "gc/kit/marking.h"
#include "gc/kit/pause.h"
#include "gc/kit/pending_references.h"
#include "gc/kit/stress.h"
#include "gc/kit/thread_roots.h"
#include "gc/telemetry/handshakes.h"
#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "support/futex.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

class ConcurrentCopy final : public BlockCollector, private BackgroundWork {
 public:
  explicit ConcurrentCopy(const Environment& environment)
      : BlockCollector(environment, BlockKind::kYoung),
        borrows_workers_(!find_option("ConcGCThreads")->is_given()),
        concurrent_threads_(read_concurrent_threads(pool_.size())),
        map_(environment),
        snapshot_(blocks_.kinds(), map_),
        relocation_(environment, blocks_, map_, pool_.size()) {
    install_barriers(CopyingBarriers({blocks_.kinds(), map_, relocation_}, snapshot_));
    // The first cycle's page faults would hold up the mutators that share a processor with it.
    if (environment.settings.pre_touch)
      map_.clear({environment.heap.start, environment.heap.start + sizer_.capacity()});
    open_heap(Effort::kUsual, 0);
    plan_next_cycle(sizer_.capacity() / 8 * 3);
  }

  Span acquire(size_t least, size_t most) override {
    return footprint(least) > room() ? Span{} : allocator_.acquire(*Thread::current(), least, most);
  }

  Span acquire_patiently(size_t least, size_t most) override {
    if (thread_.is_stopped() || is_tight_.load(kRelaxed) || least > max_bytes()) return acquire(least, most);
    if (blocks_.used() + footprint(least) > trigger_.load(kRelaxed)) request_cycle();
    pace(most);
    Span span = acquire(least, most);
    if (span.empty()) await_whole_cycle([&] { return !(span = acquire(least, most)).empty(); });
    return span;
  }

  bool collect_concurrently(std::string_view /*cause*/) override {
    await_whole_cycle([] { return false; });
    return !thread_.is_stopped();
  }

  void collect(Pause& pause, Effort effort, size_t wanted) override {
    if (effort != Effort::kUsual || wanted != 0) return collect_full(pause, effort, wanted);
    // Under -XX:GCStress.
    pause.describe("Degenerated", kConcurrentCycle);
    if (claim_cycle()) state_ = State::kStarting;
    if (state_ == State::kStarting || !stress_chance(4)) return;
    if (state_ == State::kClearingMarks) return clear_marks(kNever);
    mark(kNever);
    if (state_ <= State::kCounting) count(kNever);
    relocation_.condemn(choice_.blocks);
    try_to_end_marking();
  }

  std::vector<std::string_view> cycles() const override { return {"Concurrent", "Full"}; }
  std::vector<Pool> pools() const override {
    const size_t used = blocks_.used();
    return {{"Heap", {.used = used, .committed = std::max(used, sizer_.capacity()), .max = max_bytes()}}};
  }

  void attach(Thread& thread) override {
    SnapshotQueue::Buffer::attach(thread);
    set_stage(thread, stage_.load(kAcquire));
  }
  void detach(Thread& thread) override {
    snapshot_.detach(thread);
    set_stage(thread, Stage::kIdle);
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
    while (state_ > State::kFlipping && state_ < State::kClearingMarks) {
      if (work(kNever) == Next::kSynchronize) set_stages(world, pass_handshake());
    }
  }
  // The flip comes after the verifier, which knows no forwarded object.
  void leave_pause(const StoppedWorld& world) override {
    if (state_ == State::kFlipping) flip(world);
  }
  void after_pause() override { thread_.resume(state_ != State::kIdle); }

  bool is_allocated(uintptr_t address) const override {
    if (!BlockCollector::is_allocated(address)) return false;
    const bool must_be_marked = state_ == State::kFlipping && !marking_;
    return !must_be_marked || blocks_.kinds()[address] == BlockKind::kYoung || map_.test(address);
  }

 private:
  enum Cycle : uint8_t { kConcurrentCycle, kFullCycle };
  // In order.
  enum class State : uint8_t {
    kIdle,
    kStarting,
    kMarking,
    kCounting,
    kEndingMarking,
    kFlipping,
    kClearingReferences,
    kFreeingEmptyBlocks,
    kEvacuating,
    kUpdating,
    kFreeingEvacuatedBlocks,
    kClearingMarks
  };

  static constexpr Atomic<bool> kNever{false};
  // What the flip may trace. Even if each step misses the cache, it takes well under a millisecond.
  static constexpr size_t kStepsInFlip = 2048;

  // The mutators' side.

  size_t free_bytes() const { return max_bytes() - blocks_.used(); }
  size_t room() const {
    const size_t free = free_bytes();
    return free - std::min(free, reserve_.load(kRelaxed));
  }
  bool is_cycle_running() const { return cycle_edges_.load(kAcquire) % 2 != 0; }

  // True for the one caller that must then start the cycle.
  bool claim_cycle() {
    if (is_cycle_running() || cycle_edges_.fetch_or(1, kAcqRel) % 2 != 0) return false;
    pacer_.start_cycle();
    return true;
  }

  void request_cycle() {
    if (!claim_cycle()) return;
    thread_.suspend();
    state_ = State::kStarting;
    thread_.resume(true);
  }

  void pace(size_t bytes) {
    const uint32_t progress = progress_.load(kAcquire);
    if (!is_cycle_running()) return;
    const Nanoseconds admitted = pacer_.admit(bytes, room());
    if (admitted != 0) await_progress(progress, admitted);
  }

  void await_progress(uint32_t seen, Nanoseconds deadline) {
    const Nanoseconds start = monotonic_time();
    while_safe([&] { futex_wait(progress_, seen, deadline); });
    pacer_.count_wait(monotonic_time() - start);
  }

  // Waits until `is_done`, or until a cycle that began after this call has ended.
  void await_whole_cycle(FunctionRef<bool()> is_done) {
    const uint64_t end = align_up(cycle_edges_.load(kAcquire), 2) + 2;
    for (;;) {
      const uint32_t progress = progress_.load(kAcquire);
      if (is_done() || cycle_edges_.load(kAcquire) >= end || thread_.is_stopped()) return;
      request_cycle();
      await_progress(progress, kNoDeadline);
    }
  }

  // Memory has been freed, or the cycle has ended.
  void announce_progress() {
    progress_.fetch_add(1, kRelease);
    futex_wake_all(progress_);
  }

  // The cycle. Each step of `work` that has come to its end asks for the handshake or the pause that follows it.

  Next work(const Atomic<bool>& interrupt) override {
    bool is_done = false;
    switch (state_) {
      case State::kIdle: return Next::kSleep;
      case State::kStarting:
      case State::kFlipping: return Next::kSynchronize;
      case State::kMarking:
      case State::kEndingMarking: is_done = mark(interrupt); break;
      case State::kCounting:
        if (mark(interrupt)) count(interrupt);
        break;
      case State::kClearingReferences: is_done = clear_references(interrupt); break;
      case State::kFreeingEmptyBlocks: is_done = free_empty_blocks(); break;
      case State::kEvacuating: is_done = evacuate(interrupt); break;
      case State::kUpdating: is_done = update(interrupt); break;
      case State::kFreeingEvacuatedBlocks: free_evacuated_blocks(); break;
      case State::kClearingMarks: clear_marks(interrupt); break;
    }
    awaits_threads_ = is_done;
    return is_done ? Next::kSynchronize : Next::kWork;
  }

  void synchronize() override {
    const Locked locked(collection_mutex());  // so that no pause changes the state
    const State state = (Locked(thread_.mutex()), state_);
    if (state == State::kStarting) return start_marking();
    if (state == State::kIdle || !std::exchange(awaits_threads_, false)) return;
    if (state == State::kEndingMarking) {
      relocation_.condemn(choice_.blocks);
      Pause pause("");
      pause.describe(try_to_end_marking() ? "Flip" : "Mark", kConcurrentCycle);
      return;
    }
    const Stage stage = next_stage();
    stage_.store(stage, kRelease);
    handshake_mutators([&](Thread& thread) {
      SnapshotQueue::Buffer::flush(thread, snapshot_);
      set_stage(thread, stage);
    });
    pass_handshake();
  }

  Stage next_stage() const {
    if (state_ == State::kMarking) return Stage::kMarking;
    return state_ == State::kUpdating || relocation_.from_blocks().empty() ? Stage::kIdle : Stage::kRelocating;
  }
  Stage pass_handshake() {
    const Stage stage = next_stage();
    if (state_ == State::kEvacuating) start_updating();
    state_ = static_cast<State>(static_cast<int>(state_) + 1);
    awaits_threads_ = false;
    return stage;
  }
  void set_stages(const StoppedWorld& world, Stage stage) {
    stage_.store(stage, kRelease);
    world.for_each_thread([stage](Thread& thread) { set_stage(thread, stage); });
  }

  // Each mutator that waits for the cycle lends its processor to one more worker.
  unsigned workers() const {
    if (current_activity() == Activity::kPause) return pool_.size();
    return std::min(pool_.size(), concurrent_threads_ + (borrows_workers_ ? pacer_.waiters() : 0));
  }

  void start_marking() {
    const Phase phase("concurrent_roots");
    marking_.emplace(environment_, pool_, rules(RootScope::kUnloading, Effort::kUsual), blocks_, map_,
                     MarkingScope::kOldOnly);
    marking_->reach_retained_sets();
    allocator_.make_all_old();
    for (Object* reference : pending_references().copy()) marking_->push_root(reference);
    stage_.store(Stage::kSnooping, kRelease);
    handshake_mutators([](Thread& thread) { set_stage(thread, Stage::kSnooping); });
    handshake_mutators([](Thread& /*thread*/) {});
    handshake_mutators([this](Thread& thread) { scan_roots(thread); },
                       [this] {
                         stage_.store(Stage::kMarking, kRelease);
                         allocator_.open_young(true);
                       });
    allocator_.close_old();
    marking_->push_root_cells();
    old_blocks_ = blocks_.old_blocks();
    blocks_left_ = old_blocks_;
    census_.clear();
    state_ = State::kMarking;
  }

  void scan_roots(Thread& thread) {
    retire_tlab(thread);
    set_stage(thread, Stage::kMarking);
    std::vector<Object*> roots;
    update_thread_roots(
        environment_.host, thread, [&](Object* object) { return roots.emplace_back(object); },
        [](RootSet& set) {
          set.retain();  // the trace reaches every set that has been retained since it began
          set.drop();
        });
    snapshot_.consume(roots);
  }

  bool mark(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_mark");
    snapshot_.push_to(*marking_);
    do {
      marking_->reach_retained_sets();
      if (!marking_->run({}, workers(), &interrupt)) return false;
    } while (snapshot_.push_to(*marking_));
    if (marking_->may_finalize()) marking_->preclean_references(interrupt);
    return true;
  }

  void count(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_count");
    const auto count_block = [this](uintptr_t block, unsigned /*worker*/) { census_.count(block); };
    if (!work_through(pool_, 1, blocks_left_, interrupt, count_block)) return;
    count_live_bytes(census_.live_bytes());
    const size_t free = free_bytes() + census_.empty_bytes();
    const size_t unused = sizer_.capacity() - std::min(sizer_.capacity(), max_bytes() - free);
    // Updating references visits all that is alive, which a small gain does not repay.
    choice_ = census_.choose(std::max(free / 2, std::min(free, reserve_.load(kRelaxed))),
                             stress_interval() != 0 ? 0 : unused / 8);
    state_ = State::kEndingMarking;
  }

  // The world is stopped.
  bool try_to_end_marking() {
    {
      const Phase phase("final_mark");
      snapshot_.push_to(*marking_);
      marking_->reach_retained_sets();
      if (!marking_->run_briefly(kStepsInFlip)) {
        relocation_.pardon();
        return false;
      }
    }
    // Finalization marks more, after weaker references are cleared. The verifier, too, can check the marks only
    // once those are cleared, so it takes every other cycle this way.
    if (marking_->may_finalize() || (environment_.settings.verify && cycle_edges_.load(kRelaxed) % 4 == 1)) {
      marking_->trace_weak();
      marking_.reset();
    }
    state_ = State::kFlipping;
    return true;
  }

  void flip(const StoppedWorld& world) {
    const Phase phase("flip");
    if (marking_) marking_->drop_dead_monitors_and_classes();
    set_stages(world, Stage::kClearing);
    young_spans_ = allocator_.take_spans();
    state_ = State::kClearingReferences;
    awaits_threads_ = false;
    if (relocation_.from_blocks().empty()) return;
    unmoved_pending_ = pending_references().take_all();
    relocation_.flip(world);
    handshake_on_release(world, forward_roots_);
  }

  bool clear_references(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_references");
    const auto locate = [this](Object* reference) { return relocation_.forward(reference); };
    std::ranges::transform(unmoved_pending_, unmoved_pending_.begin(), locate);
    pending_references().add(std::exchange(unmoved_pending_, {}));
    if (marking_ && !marking_->clear_weak_concurrently(locate, interrupt)) return false;
    marking_.reset();
    pending_references().announce();
    return true;
  }

  bool free_empty_blocks() {
    const Phase phase("concurrent_free");
    census_.free_empty_blocks(old_blocks_);
    relocation_.reserve_to_space(choice_.live_bytes);
    if (choice_.live_bytes != 0) reserve_.store(reserve_.load(kRelaxed) / 4, kRelaxed);  // the copies have their room
    announce_progress();
    const bool relocates = !relocation_.from_blocks().empty();
    blocks_left_ = relocates ? relocation_.from_blocks() : std::exchange(old_blocks_, {});
    state_ = relocates ? State::kEvacuating : State::kClearingMarks;
    return false;
  }

  bool evacuate(const Atomic<bool>& interrupt) {
    const Phase phase("evacuate");
    const auto evacuate_block = [this](uintptr_t block, unsigned worker) { relocation_.evacuate(block, worker); };
    return work_through(pool_, workers(), blocks_left_, interrupt, evacuate_block);
  }

  void start_updating() {
    for (const uintptr_t block : relocation_.close_to_space()) old_blocks_.push_back(block);
    blocks_left_ = old_blocks_;
  }

  // What was allocated after the flip has never held an old address.
  bool update(const Atomic<bool>& interrupt) {
    const Phase phase("update");
    const auto update_block = [this](uintptr_t block, unsigned /*worker*/) { relocation_.update_block(block); };
    const auto update_span = [this](Span span, unsigned /*worker*/) { relocation_.update_span(span); };
    if (!work_through(pool_, workers(), blocks_left_, interrupt, update_block) ||
        !work_through(pool_, workers(), young_spans_, interrupt, update_span)) {
      return false;
    }
    relocation_.update_root_cells();
    return true;
  }

  void free_evacuated_blocks() {
    const Phase phase("concurrent_free");
    relocation_.finish();
    announce_progress();
    blocks_left_ = std::exchange(old_blocks_, {});
    state_ = State::kClearingMarks;
  }

  void clear_marks(const Atomic<bool>& interrupt) {
    const Phase phase("concurrent_clear");
    const auto clear = [this](uintptr_t block, unsigned /*worker*/) { map_.clear_block(block); };
    if (!work_through(pool_, 1, blocks_left_, interrupt, clear)) return;
    count_concurrent_cycle(pacer_.end_cycle());
    sizer_.grow_to(2 * (census_.live_bytes() + nursery_.used()));
    open_heap(Effort::kUsual, 0);
    plan_next_cycle(2 * nursery_.used() + census_.wanted_room());
    end_cycle();
  }

  void end_cycle() {
    state_ = State::kIdle;
    cycle_edges_.fetch_add(1, kRelease);
    announce_progress();
  }

  // The next cycle starts when little more than `needed` is left: for copies, and for what is allocated meanwhile.
  void plan_next_cycle(size_t needed) {
    const size_t limit = std::min(sizer_.capacity(), max_bytes() - reserve_.load(kRelaxed));
    const size_t used = std::min(limit, blocks_.used());
    const size_t margin = needed + limit / 16;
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
    allocator_.make_all_old();
    allocator_.open_young(false);
    mark_and_compact(pause, effort, wanted, map_);
    open_heap(effort, wanted);
    plan_next_cycle(sizer_.capacity() / 8 * 3);
  }

  // No block is condemned.
  void abandon_cycle(Pause& pause) {
    marking_.reset();
    set_stages(pause.world(), Stage::kIdle);
    snapshot_.take();
    for (const uintptr_t block : std::exchange(old_blocks_, {})) map_.clear_block(block);
    for (const uintptr_t block : std::exchange(blocks_left_, {})) map_.clear_block(block);
    end_cycle();
  }

  struct RootForwarder {
    void operator()(Thread& thread) const {
      measure_handshake(thread, [this](Thread& held) { relocation.forward_roots(held); });
    }
    Relocation& relocation;
  };

  const bool borrows_workers_;
  const unsigned concurrent_threads_;
  LiveMap map_;
  SnapshotQueue snapshot_;
  Relocation relocation_;
  RootForwarder forward_roots_{relocation_};
  Allocator allocator_{blocks_, nursery_};
  Pacer pacer_;
  BackgroundThread thread_{*this};

  // Mutators read these.
  Atomic<uint64_t> cycle_edges_;  // starts and ends of cycles
  Atomic<uint32_t> progress_;
  Atomic<size_t> trigger_;
  Atomic<size_t> reserve_;
  Atomic<bool> is_tight_;
  Atomic<Stage> stage_;  // of a thread that attaches

  // Whoever holds the background thread's mutex owns these. During a cycle, so does that thread while it holds the
  // collection mutex.
  State state_ = State::kIdle;
  bool awaits_threads_ = false;     // the present step has come to its end
  std::optional<Marking> marking_;  // until the weak references are cleared
  Census census_{blocks_, map_};
  Census::Choice choice_;
  std::vector<uintptr_t> old_blocks_;   // those that may have marks
  std::vector<uintptr_t> blocks_left_;  // of the present step
  std::vector<Span> young_spans_;       // from before the flip, and so may hold old addresses
  std::vector<Object*> unmoved_pending_;
};

const CollectorType type{"concurrent-copy", "Marks, evacuates and updates references while the program runs",
                         create<ConcurrentCopy>};

}  // namespace
}  // namespace winnow::gc
