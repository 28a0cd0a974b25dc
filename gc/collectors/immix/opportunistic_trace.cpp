#include "gc/collectors/immix/opportunistic_trace.h"

#include "gc/kit/forwarding.h"
#include "gc/kit/marking_visitor.h"
#include "gc/kit/stress.h"
#include "gc/telemetry/pause_record.h"
#include "support/counter.h"

namespace winnow::gc {
namespace {

Counter evacuated_bytes{"immix.evacuated_bytes"};

constexpr size_t kCopyBufferSize = 16 * kKiB;
constexpr uintptr_t kSlotTag = 1;

}  // namespace

class OpportunisticTrace::Worker final : public TraceWorker {
 public:
  explicit Worker(OpportunisticTrace& trace) : TraceWorker(trace), trace_(trace) {}
  ~Worker() override {
    evacuated_bytes.add(static_cast<int64_t>(copied_));
    count_copied_bytes(copied_);
  }

  Object* trace_root(Object* object) override {
    const BlockKind kind = trace_.blocks_.kinds()[object];
    if (kind == BlockKind::kOld) stack.push(object->address());
    const Claimed claimed = is_condemned(kind) ? evacuate(object) : Claimed{};
    if (claimed.object != nullptr) scan(claimed.object, *claimed.shape);
    return object;
  }
  void trace_slot(Slot* slot) override {
    stack.make_room();
    stack.top = push_slot(visitor(), stack.top, slot, slot);
  }
  void update_weak_slot(Slot* slot, Object* survivor) override { write_slot(slot, survivor); }
  size_t drain(size_t steps) override { return TracingLoop(*this, visitor(), trace_.unloads_classes()).run(steps); }

 private:
  // An entry is an object that stays, or else a tagged slot that leads into a candidate.
  struct Visitor : MarkingVisitor<MarkingScope::kOldOnly> {
    [[gnu::always_inline]] Step step(const Slot* slot, Object* target) const {
      return {is_condemned(kinds[target]) ? reinterpret_cast<uintptr_t>(slot) | kSlotTag
                                          : reinterpret_cast<uintptr_t>(target),
              target};
    }

    [[gnu::always_inline]] static Object* target(uintptr_t entry) {
      return (entry & kSlotTag) == 0 ? Object::at(entry) : read_slot(reinterpret_cast<Slot*>(entry - kSlotTag));
    }

    [[gnu::always_inline]] Claimed visit(Step step) const {
      auto [entry, object] = step;
      if ((entry & kSlotTag) == 0) return MarkingVisitor::visit(step);
      const Claimed claimed = is_condemned(kinds[object]) ? worker.evacuate(object) : Claimed{};
      write_slot(reinterpret_cast<Slot*>(entry - kSlotTag), object);
      return claimed;
    }

    Worker& worker;
  };

  Visitor visitor() { return {{trace_.map_, trace_.blocks_.kinds(), alone}, *this}; }

  // Sets `object` to its address from now on.
  [[gnu::always_inline]] Claimed evacuate(Object*& object) {
    Header header = object->header();
    if (!is_claimed(header)) {
      const Shape& shape = shape_of(header);
      const size_t size = object->size(shape);
      Object* copy = size <= free_.size() || refill(size) ? Object::at(free_.start) : nullptr;
      if (try_claim(object, header, copy, alone, kRelaxed)) {
        if (copy != nullptr) {
          copy->header_word().store(header.bits(), kRelaxed);
          copy_body(std::exchange(object, copy), copy, size);
          free_.start += size;
          copied_ += size;
        }
        trace_.map_.mark(object->address(), size, alone);
        return {object, &shape};
      }
    }
    if (header.is_forwarded()) object = forwardee(header);
    return {};
  }

  [[gnu::noinline]] bool refill(size_t size) {
    if (size > kCopyBufferSize || is_out_of_room_) return false;
    const Span fresh = stress_chance(16) ? Span{} : trace_.copies_.acquire(size, kCopyBufferSize, 0);
    is_out_of_room_ = fresh.empty();
    if (!is_out_of_room_) free_ = fresh;
    return !is_out_of_room_;
  }

  OpportunisticTrace& trace_;
  Span free_;
  size_t copied_ = 0;
  bool is_out_of_room_ = false;
};

OpportunisticTrace::OpportunisticTrace(const Environment& environment, WorkerPool& pool, TraceRules rules,
                                       Blocks& blocks, const LiveMap& map, std::vector<uintptr_t> candidates,
                                       size_t room)
    : Trace(environment, pool, rules),
      blocks_(blocks),
      map_(map),
      candidates_(std::move(candidates)),
      copies_(blocks, BlockKind::kYoung) {
  std::erase_if(candidates_, [&](uintptr_t block) { return blocks.is_pinned(block); });
  for (const uintptr_t block : candidates_) blocks.set_kind(block_at(block), BlockKind::kFromOld);
  copies_.set_budget(room);
  for (unsigned index = 0; index < pool.size(); ++index) workers_.push_back(std::make_unique<Worker>(*this));
}

Object* OpportunisticTrace::survivor(Object* object) const {
  if (!may_die(object)) return object;
  if (!is_condemned(blocks_.kinds()[object])) return nullptr;
  return object->header().is_forwarded() ? forwardee(object->header()) : nullptr;
}

std::vector<uintptr_t> OpportunisticTrace::finish(WorkerPool& pool) {
  pool.for_each(candidates_.size(), 128, [this](size_t index) {
    map_.for_each_object(candidates_[index], [](Object* object, const Shape& /*shape*/) { clear_kept_bit(object); });
    blocks_.set_kind(block_at(candidates_[index]), BlockKind::kOld);
  });
  std::vector<uintptr_t> filled = copies_.take_blocks();
  for (const uintptr_t block : filled) blocks_.set_kind(block_at(block), BlockKind::kOld);
  return filled;
}

}  // namespace winnow::gc
