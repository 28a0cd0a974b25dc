#include "gc/kit/evacuation.h"

#include <utility>

#include "gc/kit/stress.h"
#include "gc/kit/tracing_loop.h"
#include "gc/telemetry/pause_record.h"
#include "gc/telemetry/phase.h"
#include "support/counter.h"

namespace winnow::gc {
namespace {

Counter evacuation_failures{"gc.evacuation_failures"};

constexpr size_t kFirstBufferSize = 4 * kKiB;
// An object that does not fit, and is larger than this share of a buffer, gets memory of its own.
constexpr size_t kRefillDivisor = 8;

// A worker's own buffer in one space.
struct CopyBuffer {
  CopyBuffer emptied() const {
    CopyBuffer copy = *this;
    copy.free = {};
    copy.start = 0;
    return copy;
  }

  Span free;
  uintptr_t start = 0;
  Space* space = nullptr;
  size_t next_size = kFirstBufferSize;
  size_t failed_size = SIZE_MAX;  // the space could not supply this much
  const LiveMap* marks = nullptr;
  size_t filled = 0;
};

}  // namespace

class Evacuation::Worker final : public TraceWorker {
 public:
  Worker(Evacuation& evacuation, unsigned index)
      : TraceWorker(evacuation),
        evacuation_(evacuation),
        plan_(evacuation.plan_),
        index_(index),
        threshold_(plan_.tenuring_threshold) {
    buffers_[0].space = plan_.survivor_space;
    buffers_[1].space = &plan_.old_space;
    buffers_[1].marks = plan_.mark_promoted;
    if (stress_chance(32)) refills_until_failure_ = stress_chance(2) ? 0 : 3;
  }

  Object* trace_root(Object* object) override {
    const Claimed claimed = evacuate(object, evacuation_.kinds_[object]);
    if (claimed.object != nullptr) scan(claimed.object, *claimed.shape);
    return object;
  }
  void trace_slot(Slot* slot) override {
    stack.make_room();
    stack.top = push_slot(visitor(), stack.top, slot, slot);
  }
  void update_weak_slot(Slot* slot, Object* survivor) override { visitor().update(slot, survivor); }
  size_t drain(size_t steps) override {
    return TracingLoop(*this, visitor(), evacuation_.unloads_classes()).run(steps);
  }

  void finish(Evacuated& result) {
    for (CopyBuffer& buffer : buffers_) retire(buffer);
    report_watched();
    for (size_t age = 0; age < copied_.size(); ++age) result.copied[age] += copied_[age];
    result.promoted_bytes += buffers_[1].filled;
    result.ran_out_of_room = result.ran_out_of_room || ran_out_of_room_;
  }

 private:
  // An entry is a slot that held a condemned object when it was pushed.
  struct Visitor {
    static Step step(Slot* slot, Object* target) { return {reinterpret_cast<uintptr_t>(slot), target}; }

    [[gnu::always_inline]] bool wants(Slot* slot, const Object* target) const {
      const BlockKind kind = kinds[target];
      if (kind == BlockKind::kWatched || kind == BlockKind::kYoung) [[unlikely]] {
        remember(slot, kind);
      }
      return is_condemned(kind);
    }

    [[gnu::always_inline]] static Object* target(uintptr_t entry) {
      return Slot::decode_not_null(atomic_at<Slot::Bits>(entry).load(kRelaxed));
    }

    // The header will be written. What follows an object is often what it refers to.
    [[gnu::always_inline]] static void prefetch(const Object* object) {
      __builtin_prefetch(object, 1);
      __builtin_prefetch(&object->field<char>(kCacheLineSize - 1), 1);
      __builtin_prefetch(&object->field<char>(2 * kCacheLineSize - 1));
    }

    [[gnu::always_inline]] Claimed visit(Step step) const {
      const Claimed claimed = worker.evacuate(step.target, kinds[step.target]);
      update(reinterpret_cast<Slot*>(step.entry), step.target);
      return claimed;
    }

    [[gnu::always_inline]] void update(Slot* slot, Object* survivor) const {
      slot_bits(slot).store(Slot::encode_not_null(survivor), kRelaxed);
      const BlockKind kind = kinds[survivor];
      if (kind > BlockKind::kOld) remember(slot, kind);
    }

    [[gnu::always_inline]] void remember(Slot* slot, BlockKind target) const {
      if (!stays_young(kinds[slot])) worker.remember_old_slot(slot, target);
    }

    Worker& worker;
    BlockKinds kinds;
  };

  Visitor visitor() { return {*this, evacuation_.kinds_}; }

  void remember_old_slot(Slot* slot, BlockKind target) {
    if (stays_young(target)) return plan_.remembered->young.add(slot);
    if (target != BlockKind::kWatched && plan_.promoted_kind != BlockKind::kWatched) return;
    watched_.push_back(slot);
    if (watched_.size() == RememberedSet::Buffer::kLength) report_watched();
  }

  void report_watched() {
    if (!watched_.empty()) plan_.remembered->watcher->record(watched_);
    watched_.clear();
  }

  // Sets `object` to its address from now on.
  [[gnu::always_inline]] Claimed evacuate(Object*& object, BlockKind kind) {
    if (!is_condemned(kind)) return {};  // its slot was pushed twice, and by now leads to a copy
    const Header header = object->header();
    if (header.is_forwarded()) {
      object = forwardee(header);
      return {};
    }
    const Shape& shape = shape_of(header);
    const size_t size = object->size(shape);
    const bool promote = (header.status() & kAgeMask) >= threshold_ || kind == BlockKind::kFromOld;
    Span& free = buffers_[promote].free;
    Outcome outcome;
    if (kind < BlockKind::kFromYoung || (header.status() & kKeptBit) != 0 || size > free.size()) [[unlikely]] {
      outcome = evacuate_slowly(object, header, size, promote);
    } else {
      outcome = copy(object, header, size, free, promote);
    }
    object = outcome.address;
    return outcome.won ? Claimed{object, &shape} : Claimed{};
  }

  struct Outcome {
    Object* address = nullptr;
    bool won = false;
  };

  [[gnu::always_inline]] Outcome claim(Object* object, Header seen, Object* copy) const {
    if (try_claim(object, seen, copy, alone, kRelaxed)) return {copy != nullptr ? copy : object, true};
    return {seen.is_forwarded() ? forwardee(seen) : object, false};
  }

  [[gnu::always_inline]] Outcome copy(Object* object, Header header, size_t size, Span& free, bool promote) {
    Object* to = Object::at(free.start);
    if (to == nullptr) std::unreachable();
    const Outcome outcome = claim(object, header, to);
    if (!outcome.won) return outcome;
    free.start += size;
    __builtin_prefetch(&to->field<char>(512), 1);
    to->header_word().store(header.bits() + (promote ? 0 : 1), kRelaxed);  // one collection older
    copy_body(object, to, size);
    copied_[header.status() & kAgeMask] += size;
    return outcome;
  }

  [[gnu::noinline]] Outcome evacuate_slowly(Object* object, Header header, size_t size, bool promote) {
    if ((header.status() & kKeptBit) != 0) return {object, false};
    if (evacuation_.kinds_[object] < BlockKind::kFromYoung) return keep(object, header, size);
    for (const bool to_old : {promote, true}) {
      CopyBuffer& buffer = buffers_[to_old];
      if (size <= buffer.free.size()) return copy(object, header, size, buffer.free, to_old);
      if (size <= buffer.next_size / kRefillDivisor) {
        if (refill(buffer, size, buffer.next_size)) return copy(object, header, size, buffer.free, to_old);
      } else if (CopyBuffer own = buffer.emptied(); refill(own, size, size)) {
        const Outcome outcome = copy(object, header, size, own.free, to_old);
        retire(own);
        buffer.filled = own.filled;
        buffer.next_size = own.next_size;
        return outcome;
      }
      buffer.failed_size = std::min(buffer.failed_size, size);
      if (!to_old && size <= kFirstBufferSize) threshold_ = 0;  // the survivor space is full
    }
    ran_out_of_room_ = true;
    return keep(object, header, size);
  }

  Outcome keep(Object* object, Header header, size_t size) {
    const Outcome outcome = claim(object, header, nullptr);
    if (outcome.won) {
      plan_.kept.starts.set(object->address());
      plan_.kept.in_block[object->address()].store(true, kRelaxed);
      // A compaction may have left it across two blocks.
      if (size <= kBlockSize) plan_.kept.in_block[object->address() + size - 1].store(true, kRelaxed);
    }
    return outcome;
  }

  bool refill(CopyBuffer& buffer, size_t least, size_t most) {
    if (least >= buffer.failed_size || refills_until_failure_ == 0) return false;
    --refills_until_failure_;
    const Span fresh = buffer.space->acquire(least, most, index_);
    if (fresh.empty()) return false;
    retire(buffer);
    buffer.free = fresh;
    buffer.start = fresh.start;
    buffer.next_size = std::min(2 * buffer.next_size, kBlockSize);
    return true;
  }

  void retire(CopyBuffer& buffer) const {
    const size_t filled = buffer.free.start - buffer.start;
    buffer.filled += filled;
    if (buffer.marks != nullptr && filled != 0) buffer.marks->mark(buffer.start, filled, false);
    if (!buffer.free.empty()) buffer.space->give_back(buffer.free, index_);
  }

  Evacuation& evacuation_;
  const EvacuationPlan& plan_;
  const unsigned index_;
  unsigned threshold_;
  std::array<CopyBuffer, 2> buffers_;  // survivor, old
  AgeTable copied_{};
  std::vector<Slot*> watched_;
  size_t refills_until_failure_ = SIZE_MAX;
  bool ran_out_of_room_ = false;
};

Evacuation::Evacuation(const Environment& environment, WorkerPool& pool, TraceRules rules, const EvacuationPlan& plan)
    : Trace(environment, pool, rules), plan_(plan), kinds_(plan.blocks.kinds()) {
  for (unsigned index = 0; index < pool.size(); ++index) workers_.push_back(std::make_unique<Worker>(*this, index));
}

void Evacuation::condemn(std::span<const uintptr_t> blocks, BlockKind kind) {
  for (const uintptr_t block : blocks) {
    plan_.blocks.set_kind(block_at(block), plan_.blocks.is_pinned(block) ? BlockKind::kKeptOld : kind);
  }
  small_blocks_.append_range(blocks);
}

void Evacuation::condemn(const LargeObject& object, bool stay_young) {
  plan_.blocks.set_kind(object.blocks, stay_young ? BlockKind::kKeptYoung : BlockKind::kKeptOld);
  large_objects_.push_back(object);
}

void Evacuation::trace_all(const StoppedWorld& world, const Tasks* more_slots) {
  const Phase phase("evacuate");
  std::vector<uintptr_t> dirty;
  if (plan_.remembered != nullptr) dirty = plan_.remembered->young.take_blocks();
  // An object in a condemned block is scanned if it lives.
  std::erase_if(dirty, [&](uintptr_t block) {
    if (is_condemned(kinds_[block])) plan_.remembered->young.drain(block, [](Slot* /*slot*/) {});
    return is_condemned(kinds_[block]);
  });
  const auto trace_block = [&](TraceWorker& worker, size_t index) {
    plan_.remembered->young.drain(dirty[index], [&](Slot* slot) { static_cast<Worker&>(worker).trace_slot(slot); });
  };
  trace_strong(world, {{dirty.size(), trace_block}, more_slots != nullptr ? *more_slots : Tasks{0, trace_block}});
}

Object* Evacuation::survivor(Object* object) const {
  if (!may_die(object)) return object;
  const Header header = object->header();
  if (header.is_forwarded()) return forwardee(header);
  return (header.status() & kKeptBit) != 0 ? object : nullptr;
}

bool Evacuation::restore_kept_objects(uintptr_t block, bool promoted) {
  if (!plan_.kept.in_block[block].load(kRelaxed)) return false;
  plan_.kept.in_block[block].store(false, kRelaxed);
  const Bitmap<kObjectAlignmentShift>& starts = plan_.kept.starts;
  for (Span rest = block_at(block); (rest.start = starts.next_set(rest)) < rest.end; rest.start += kObjectAlignment) {
    Object* object = Object::at(rest.start);
    clear_kept_bit(object);
    if (promoted && plan_.mark_promoted != nullptr) {
      plan_.mark_promoted->mark(rest.start, object->size(object->shape()), true);
    }
  }
  starts.clear(block_at(block));
  return true;
}

Evacuated Evacuation::run(const StoppedWorld& world, const Tasks* more_slots) {
  trace_all(world, more_slots);
  trace_weak();
  const Phase phase("release");
  Evacuated result;
  for (const auto& worker : workers_) static_cast<Worker&>(*worker).finish(result);
  for (const uintptr_t block : small_blocks_) {
    if (restore_kept_objects(block, true)) {
      plan_.blocks.set_kind(block_at(block), plan_.promoted_kind);
      result.kept_blocks.push_back(block);
    } else {
      plan_.blocks.release(block_at(block));
    }
  }
  for (const LargeObject& large : large_objects_) {
    const bool young = stays_young(kinds_[large.blocks.start]);
    if (!restore_kept_objects(large.blocks.start, !young)) {
      plan_.blocks.release(large.blocks);
      continue;
    }
    plan_.blocks.set_kind(large.blocks, young ? BlockKind::kYoung : plan_.promoted_kind);
    const bool has_slots = Object::at(large.blocks.start)->shape().kind != ShapeKind::kPrimitiveArray;
    (young ? result.young_large : result.old_large).push_back({large.blocks, large.age + 1, has_slots});
  }
  for (const size_t bytes : result.copied) count_copied_bytes(bytes);
  // Without a survivor space, there are no generations to be promoted between.
  if (plan_.survivor_space != nullptr) count_promoted_bytes(result.promoted_bytes);
  evacuation_failures.add(result.ran_out_of_room ? 1 : 0);
  return result;
}

}  // namespace winnow::gc
