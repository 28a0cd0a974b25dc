// The hot loop of every trace.
//
// It is depth-first, which keeps a copied structure in the order in which programs walk it. An object that lies
// near the last one is visited at once, and memory further along the same stride is prefetched, which speeds up even
// a linked list. Any other object is prefetched and waits in a queue (Cher, Hosking and Vijaykumar, 2004), so that many
// cache misses overlap. Nothing reads an object, or its mark, before it leaves the queue (Garner, Blackburn and
// Frampton, 2007).
#pragma once

#include <bit>

#include "gc/kit/slots.h"
#include "gc/kit/trace.h"

namespace winnow::gc {

// Fetches a header and the fields that follow it. Any address will do.
[[gnu::always_inline]] inline void prefetch_object(uintptr_t address) {
  __builtin_prefetch(Object::at(address));
  __builtin_prefetch(Object::at(address + 24));
}

// What a visit gives back: an object that the worker has just claimed and must scan, or null.
struct Claimed {
  Object* object = nullptr;
  const Shape* shape = nullptr;
};

// `Visitor` is a small value with these members:
//   uintptr_t* push(uintptr_t* top, Slot*)   pushes at most one entry for a slot, and returns the new top
//   Object* target(uintptr_t entry)          the object that an entry leads to
//   void prefetch(Object*)
//   Claimed visit(uintptr_t entry, Object*)
template <class Visitor>
class TracingLoop {
 public:
  TracingLoop(TraceWorker& worker, Visitor visitor, bool unloads_classes)
      : worker_(worker), visitor_(visitor), unloads_classes_(unloads_classes), top_(worker.stack.top) {}

  [[gnu::always_inline]] size_t run(size_t steps) {
    std::array<uintptr_t, kQueueLength> queued_entries;
    std::array<Object*, kQueueLength> queued_objects;
    size_t head = 0;
    size_t tail = 0;
    size_t left = steps;
    uintptr_t previous = 0;
    for (;;) {
      uintptr_t entry = 0;
      Object* object = nullptr;
      bool from_queue = true;
      if (top_ != worker_.stack.bottom() && left != 0) {
        --left;
        entry = *--top_;
        if (slot_runs::is_run(entry)) [[unlikely]] {
          scan_run(slot_runs::unpack(entry));
          continue;
        }
        object = visitor_.target(entry);
        const uintptr_t stride = object->address() - previous;
        from_queue = stride + kNear >= 2 * kNear;
        if (!from_queue) {
          prefetch_object(object->address() + kLookAhead * stride);
        } else {
          visitor_.prefetch(object);
          queued_entries[tail % kQueueLength] = entry;
          queued_objects[tail % kQueueLength] = object;
          if (++tail - head < kQueueLength) continue;
        }
      } else if (head == tail) {
        break;
      }
      if (from_queue) {
        entry = queued_entries[head % kQueueLength];
        object = queued_objects[head++ % kQueueLength];
      }
      previous = object->address();
      const Claimed claimed = visitor_.visit(entry, object);
      if (claimed.object != nullptr) scan(claimed.object, *claimed.shape);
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
    while (count > 0) top_ = visitor_.push(top_, &slots[--count]);
  }

  [[gnu::always_inline]] bool may_reach_classes(const Shape& shape) const {
    if (!unloads_classes_) return false;
    const auto* owner = static_cast<const RootStorage*>(static_cast<void*>(shape.owner));
    return shape.owned_set_offset != 0 || (owner != nullptr && !owner->is_reached());
  }

  // Pushes the last slot first, so that the first is traced first.
  [[gnu::always_inline]] void scan(Object* object, const Shape& shape) {
    if (!may_reach_classes(shape)) [[likely]] {
      if (shape.kind == ShapeKind::kInstance && shape.far_slots == nullptr) [[likely]] {
        make_room();
        for (uint64_t map = shape.reference_map; map != 0;) {
          const int last = 63 ^ std::countl_zero(map);
          map ^= uint64_t{1} << last;
          top_ = visitor_.push(top_, object->slot(0) + last);
        }
        return;
      }
      if (shape.kind == ShapeKind::kPrimitiveArray) return;
      if (shape.kind == ShapeKind::kReferenceArray && static_cast<size_t>(object->length()) <= slot_runs::kLongest) {
        return scan_run({object->slot(shape.base_size), static_cast<size_t>(object->length())});
      }
    }
    worker_.stack.top = top_;
    worker_.scan(object, shape);
    top_ = worker_.stack.top;
  }

  TraceWorker& worker_;
  const Visitor visitor_;
  const bool unloads_classes_;
  uintptr_t* top_;
};

}  // namespace winnow::gc
