// The hot loop of every trace.
//
// It is depth-first, which keeps a copied structure in the order in which programs walk it. An object that lies
// near the last one is visited at once, and memory further along the same stride is prefetched, which speeds up even
// a linked list. Any other object is prefetched and waits in a queue (Cher, Hosking and Vijaykumar, 2004), so that many
// cache misses overlap. Nothing reads an object, or its mark, before it leaves the queue (Garner, Blackburn and
// Frampton, 2007).
#pragma once

#include <bit>
#include <utility>

#include "gc/kit/slots.h"
#include "gc/kit/trace.h"

namespace winnow::gc {

// Fetches a header and the fields that follow it. Any address will do.
[[gnu::always_inline]] inline void prefetch_object(uintptr_t address) {
  __builtin_prefetch(Object::at(address));
  __builtin_prefetch(Object::at(address + kCacheLineSize - 1));
}

// What a visit gives back: an object that the worker has just claimed and must scan, or null.
struct Claimed {
  Object* object = nullptr;
  const Shape* shape = nullptr;
};

// A piece of work, and the object that it leads to.
struct Step {
  uintptr_t entry;
  Object* target;
};

// `Visitor` is a small value with these members:
//   Step step(Slot*, Object* target)   the work for a slot that holds `target`
//   bool wants(Slot*, Object* target)  whether that work is needed; a null target is the heap's base
//   Object* target(uintptr_t entry)
//   void prefetch(Object*)             of any address
//   Claimed visit(Step)
template <class Visitor>
[[gnu::always_inline]] inline uintptr_t* push_slot(const Visitor& visitor, uintptr_t* top, Slot* slot,
                                                   const Slot* value) {
  Object* target = Slot::decode_not_null(slot_bits(value).load(kAcquire));
  *top = visitor.step(slot, target).entry;
  return top + visitor.wants(slot, target);
}

template <class Visitor>
class TracingLoop {
 public:
  TracingLoop(TraceWorker& worker, Visitor visitor, bool unloads_classes)
      : worker_(worker), visitor_(visitor), unloads_classes_(unloads_classes), top_(worker.stack.top) {}

  [[gnu::always_inline]] size_t run(size_t steps) {
    std::array<Step, kQueueLength> queue;
    size_t head = 0;
    size_t tail = 0;
    auto left = static_cast<ptrdiff_t>(steps);
    uintptr_t previous = 0;
    Step step{};
    for (;;) {
      if (step.target == nullptr && left > 0 && top_ != worker_.stack.bottom()) {
        step.entry = *--top_;
        if (slot_runs::is_run(step.entry)) [[unlikely]] {
          scan_run(slot_runs::unpack(step.entry));
          --left;
          continue;
        }
        step.target = visitor_.target(step.entry);
      }
      const uintptr_t stride = reinterpret_cast<uintptr_t>(step.target) - previous;
      if (step.target == nullptr) {
        if (head == tail) break;
        step = queue[head++ % kQueueLength];
      } else if (stride + kNear < 2 * kNear) {
        visitor_.prefetch(Object::at(step.target->address() + kLookAhead * stride));
      } else {
        visitor_.prefetch(step.target);
        queue[tail++ % kQueueLength] = std::exchange(step, {});
        if (tail - head < kQueueLength) continue;
        step = queue[head++ % kQueueLength];
      }
      --left;
      previous = step.target->address();
      const Claimed claimed = visitor_.visit(step);
      step = claimed.object != nullptr ? scan(claimed.object, step.target, *claimed.shape) : Step{};
      if (left <= 0 && step.target != nullptr) *top_++ = std::exchange(step, {}).entry;
    }
    worker_.stack.top = top_;
    return steps - left;
  }

 private:
  static constexpr size_t kQueueLength = 32;
  static constexpr uintptr_t kNear = 128;
  static constexpr uintptr_t kLookAhead = 16;
  static constexpr size_t kSlotsPerStep = 64;

  [[gnu::always_inline]] void make_room() {
    if (top_ > worker_.stack.limit()) [[unlikely]] {
      worker_.stack.top = top_;
      worker_.stack.make_room();
      top_ = worker_.stack.top;
    }
  }

  // Halving leaves long runs at the bottom of the stack, for thieves.
  [[gnu::always_inline]] void scan_run(std::span<Slot> slots) {
    make_room();
    size_t count = slots.size();
    for (; count > kSlotsPerStep; count /= 2) *top_++ = slot_runs::pack(&slots[count / 2], count - count / 2);
    for (; count > 0; --count) top_ = push_slot(visitor_, top_, &slots[count - 1], &slots[count - 1]);
  }

  [[gnu::always_inline]] bool may_reach_classes(const Shape& shape) const {
    if (!unloads_classes_) return false;
    const auto* owner = static_cast<const RootStorage*>(static_cast<void*>(shape.owner));
    return shape.owned_set_offset != 0 || (owner != nullptr && !owner->is_reached());
  }

  // Pushes the last slot first. The first is not pushed but returned, which keeps the stack off the critical path.
  // Fields are read from the original, since its copy is still on its way to the cache.
  [[gnu::always_inline]] Step scan(Object* object, const Object* original, const Shape& shape) {
    if (!may_reach_classes(shape)) [[likely]] {
      if (shape.kind == ShapeKind::kInstance && shape.far_slots == nullptr) [[likely]] {
        if (shape.reference_map == 0) return {};
        make_room();
        for (uint64_t rest = shape.reference_map & (shape.reference_map - 1); rest != 0;) {
          const int last = 63 ^ std::countl_zero(rest);
          rest ^= uint64_t{1} << last;
          top_ = push_slot(visitor_, top_, object->slot(0) + last, original->slot(0) + last);
        }
        const int first = std::countr_zero(shape.reference_map);
        Object* target = Slot::decode_not_null(slot_bits(original->slot(0) + first).load(kAcquire));
        if (!visitor_.wants(object->slot(0) + first, target)) return {};
        return visitor_.step(object->slot(0) + first, target);
      }
      if (shape.kind == ShapeKind::kPrimitiveArray) return {};
      if (shape.kind == ShapeKind::kReferenceArray && static_cast<size_t>(original->length()) <= slot_runs::kLongest) {
        scan_run({object->slot(shape.base_size), static_cast<size_t>(original->length())});
        return {};
      }
    }
    worker_.stack.top = top_;
    worker_.scan(object, shape);
    top_ = worker_.stack.top;
    return {};
  }

  TraceWorker& worker_;
  const Visitor visitor_;
  const bool unloads_classes_;
  uintptr_t* top_;
};

}  // namespace winnow::gc
