// Immix (Blackburn and McKinley, 2008): a mark-region collector that defragments opportunistically, with
// generations by sticky marks (Demers et al., 1990) as an option.
//
// With sticky marks, an object is old if it is marked, and only a full collection clears the marks. New objects lie
// in unmarked lines, so the barrier tells the generations apart by line marks. Invariant: when the world is stopped,
// each slot of a marked object that holds an unmarked one is in `remembered_` or in a thread's buffer.
//
// Where defragmentation cannot keep up, or an allocation would fail, the heap is compacted by sliding.
#include "gc/collectors/immix/line_space.h"
#include "gc/collectors/immix/opportunistic_trace.h"
#include "gc/kit/block_collector.h"
#include "gc/kit/pause.h"
#include "gc/kit/stress.h"
#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<bool> sticky_marks{"StickyMarks", false, "Make the immix collector generational"};

struct Remembered : SlotSet {
  using SlotSet::SlotSet;
  using Buffer = ThreadBuffer<Remembered, Slot*, kFirstFreeThreadWord + 2>;

  void consume(std::span<Slot*> slots) {
    for (const Slot* slot : slots) prefetch(slot);
    for (const Slot* slot : slots) {
      if (!contains(slot)) add(slot);
    }
  }
};

struct StickyBarriers : PlainBarriers<StickyBarriers> {
  template <class Ops, class Word>
  void after_write(Ops& ops, Word holder, Word slot, Word value) const {
    ops.when(lines.of(ops, holder) != 0, [&] {
      ops.when(value != 0,
               [&] { ops.rarely(lines.of(ops, value) == 0, [&] { Remembered::Buffer::log(ops, remembered, slot); }); });
    });
  }

  template <class Ops, class Word>
  void initialize(Ops& ops, Word /*holder*/, Word slot, Word value) const {
    ops.store_slot(slot, ops.encode(value));
  }

  void copy(Thread& thread, Object* source, Slot* from, Object* target, Slot* to, size_t count) const {
    if (!lines.is_marked(target->address())) return copy_slots(from, to, count);
    PlainBarriers::copy(thread, source, from, target, to, count);
  }

  LineMarks lines;
  Remembered& remembered;
};

class Immix final : public BlockCollector {
 public:
  explicit Immix(const Environment& environment)
      : BlockCollector(environment, BlockKind::kOld),
        sticky_(*sticky_marks),
        map_(environment),
        space_(blocks_, map_),
        remembered_(environment.heap),
        room_after_full_(sizer_.capacity()) {
    obey_options({sticky_marks.name()});
    sticky_ ? install_barriers(StickyBarriers{{}, space_.lines, remembered_}) : install_barriers(NoBarriers());
    open(Effort::kUsual, 0);
  }

  Span acquire(size_t least, size_t most) override {
    return nursery_.budget() == 0 ? Span{} : space_.acquire(*Thread::current(), least, most);
  }

  void collect(Pause& pause, Effort effort, size_t wanted) override {
    const bool has_failed = effort == Effort::kLastDitch || (effort == Effort::kWholeHeap && wanted != 0);
    if (has_failed || is_too_fragmented_ || stress_chance(32)) {
      pause.describe("Full (Compaction)", kFullCycle);
      collect_by_sliding(pause, effort, wanted);
    } else if (sticky_ && effort == Effort::kUsual && room() > room_after_full_ / 2) {
      pause.describe("Young", kYoungCycle);
      collect_young(pause);
    } else {
      pause.describe("Full", kFullCycle);
      collect_full(pause, effort, wanted);
    }
    marks_are_final_ = true;
    open(effort, wanted);
  }

  std::vector<std::string_view> cycles() const override { return {"Full", "Young"}; }
  bool writes_headers_concurrently() const override { return false; }
  std::vector<Pool> pools() const override {
    return {{"Immix Space", {.used = space_.used(), .committed = sizer_.capacity(), .max = max_bytes()}}};
  }

  void attach(Thread& thread) override { Remembered::Buffer::attach(thread); }
  void detach(Thread& thread) override {
    Remembered::Buffer::detach(thread, remembered_);
    LineSpace::retire(thread);
  }
  void enter_pause(const StoppedWorld& world) override {
    world.for_each_thread([this](Thread& thread) {
      Remembered::Buffer::flush(thread, remembered_);
      LineSpace::retire(thread);
    });
  }
  void leave_pause(const StoppedWorld& /*world*/) override { marks_are_final_ = false; }

  bool is_allocated(uintptr_t address) const override {
    return marks_are_final_ ? map_.test(address) : BlockCollector::is_allocated(address);
  }
  std::string_view check_edge(Slot* slot, Object* target) const override {
    const bool old_to_young = map_.test(reinterpret_cast<uintptr_t>(slot)) && !map_.test(target->address());
    if (!sticky_ || !old_to_young || remembered_.contains(slot)) return {};
    return "missed barrier: a marked object holds an unmarked one, but its slot is not remembered";
  }

 private:
  enum Cycle : uint8_t { kFullCycle, kYoungCycle };

  size_t free_block_bytes() const { return sizer_.capacity() - std::min(sizer_.capacity(), blocks_.used()); }
  // What the last collection left to allocate in.
  size_t room() const { return sizer_.capacity() - std::min(sizer_.capacity(), used_after_collection_); }

  void trace_and_sweep(Pause& pause, TraceRules rules, std::vector<uintptr_t> candidates,
                       std::vector<uintptr_t> to_sweep) {
    const Nanoseconds start = monotonic_time();
    OpportunisticTrace trace(environment_, pool_, rules, blocks_, map_, std::move(candidates), free_block_bytes());
    {
      const Phase phase("mark");
      const std::vector<uintptr_t> dirty = remembered_.take_blocks();
      const auto trace_block = [&](TraceWorker& worker, size_t index) {
        remembered_.drain(dirty[index], [&](Slot* slot) { worker.trace_slot(slot); });
      };
      trace.trace_strong(pause.world(), {{dirty.size(), trace_block}});
    }
    trace.trace_weak();
    const Phase phase("sweep");
    for (const uintptr_t block : trace.finish(pool_)) to_sweep.push_back(block);
    sweep(to_sweep);
    sizer_.count_collection(start);
  }

  void sweep(const std::vector<uintptr_t>& blocks) {
    space_.sweep(pool_, blocks);
    used_after_collection_ = space_.used();
  }

  // Survivors leave the blocks that hold nothing old, so that those become free again.
  void collect_young(Pause& pause) {
    const size_t live_before = space_.live_bytes();
    trace_and_sweep(pause, rules(RootScope::kYoung, Effort::kUsual), space_.fresh_blocks(),
                    space_.blocks_in_allocation());
    survivor_bytes_ = space_.live_bytes() - live_before;
  }

  // Returns the blocks that are in use.
  std::vector<uintptr_t> forget_marks() {
    std::vector<uintptr_t> blocks = blocks_.old_blocks();
    pool_.for_each(blocks.size(), 1024, [&](size_t index) { map_.clear_block(blocks[index]); });
    remembered_.clear();
    take_dirty_chunks();
    return blocks;
  }

  void collect_full(Pause& pause, Effort effort, size_t wanted) {
    trace_and_sweep(pause, rules(RootScope::kUnloading, effort), space_.defragmentation_candidates(free_block_bytes()),
                    forget_marks());
    count_live_bytes(space_.live_bytes());
    sizer_.fit(space_.used(), wanted == 0 && effort != Effort::kUsual);
    room_after_full_ = room();
    is_too_fragmented_ = space_.used() - space_.live_bytes() > 2 * room();
  }

  void collect_by_sliding(Pause& pause, Effort effort, size_t wanted) {
    forget_marks();
    const std::vector<Span> gaps = mark_and_compact(pause, effort, wanted, map_).gaps;
    // Marks the blocks in use as full, but for the gaps at their ends.
    const std::vector<uintptr_t> blocks = blocks_.old_blocks();
    for (const uintptr_t block : blocks) {
      const auto gap = std::ranges::lower_bound(gaps, block + kBlockSize, {}, &Span::end);
      map_.mark(block, gap != gaps.end() && gap->end == block + kBlockSize ? gap->start - block : kBlockSize, true);
    }
    sweep(blocks);
    room_after_full_ = room();
    is_too_fragmented_ = false;
  }

  // Keeps some free blocks back as headroom, for the next collection to copy into.
  void open(Effort effort, size_t wanted) {
    const size_t least = align_up(wanted + 1, kBlockSize);
    sizer_.grow_to(blocks_.used() + least);
    const size_t free = free_block_bytes();
    const size_t headroom =
        std::min(std::max(sizer_.capacity() / 40, survivor_bytes_ + survivor_bytes_ / 4), room() / 8);
    space_.set_budget(std::max(free - std::min(free, headroom), least));
    open_nursery(max_bytes(), effort);  // its budget only says whether allocation may go on
  }

  const bool sticky_;
  LiveMap map_;
  LineSpace space_;
  Remembered remembered_;
  size_t room_after_full_;
  size_t used_after_collection_ = 0;
  size_t survivor_bytes_ = 0;  // of the last young collection
  bool is_too_fragmented_ = false;
  bool marks_are_final_ = false;  // for the rest of this pause
};

const CollectorType type{"immix", "Mark-region with opportunistic defragmentation; see -XX:+StickyMarks",
                         create<Immix>};

}  // namespace
}  // namespace winnow::gc
