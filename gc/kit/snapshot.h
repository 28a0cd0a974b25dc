// Snapshot-at-the-beginning marking (Yuasa, 1990).
//
// Invariant: whatever was strongly reachable when marking began gets marked. A mutator could hide such an object
// only by overwriting a reference to it, so the barrier logs what each store overwrites. If two threads overwrite
// one slot at once, each has read it before writing, so at least one logs the snapshot's value. A weak load can
// revive an object outside the snapshot, so it logs too. Nothing is young when marking begins, so young objects are
// neither logged nor is what they lose.
#pragma once

#include <vector>

#include "gc/kit/live_map.h"
#include "gc/kit/remembered_set.h"
#include "gc/kit/trace.h"

namespace winnow::gc {

class SnapshotQueue {
 public:
  using Buffer = ThreadBuffer<SnapshotQueue, Object*, 3>;
  static constexpr size_t kActiveWord = 4;

  SnapshotQueue(BlockKinds kinds, const LiveMap& map) : kinds_(kinds), map_(map) {}

  void attach(Thread& thread) const {
    Buffer::attach(thread);
    thread.collector_words[kActiveWord] = active_ ? 1 : 0;
  }

  void detach(Thread& thread) {
    Buffer::detach(thread, *this);
    thread.collector_words[kActiveWord] = 0;
  }

  void set_active(const StoppedWorld& world, bool active) {
    active_ = active;
    world.for_each_thread(
        [&](Thread& thread) { thread.collector_words[kActiveWord] = active && Buffer::is_attached(thread) ? 1 : 0; });
  }

  void consume(std::span<Object*> objects) {
    for (const Object* object : objects) __builtin_prefetch(&map_.word(object->address()));
    const auto needless = std::ranges::remove_if(objects, [this](const Object* object) {
      return kinds_[object] == BlockKind::kYoung || map_.test(object->address());
    });
    const Locked locked(mutex_);
    objects_.insert(objects_.end(), objects.begin(), needless.begin());
  }

  std::vector<Object*> take() {
    const Locked locked(mutex_);
    return std::exchange(objects_, {});
  }

  // Makes the logged objects roots of the trace. False if there were none.
  bool push_to(Trace& trace) {
    const std::vector<Object*> logged = take();
    for (Object* object : logged) trace.push_root(object);
    return !logged.empty();
  }

 private:
  const BlockKinds kinds_;
  const LiveMap& map_;
  bool active_ = false;
  Mutex mutex_;
  std::vector<Object*> objects_;
};

// Adds the snapshot barriers to `Base`, which is derived from BlockBarriers.
template <class Base>
struct Snapshotting : Base {
  using Base::kind_of;
  using Base::kinds;
  using Base::load_root;

  Snapshotting(const Base& base, SnapshotQueue& queue) : Base(base), queue(queue) {}

  template <class Ops, class Word>
  void before_write(Ops& ops, Word holder, Word slot) const {
    while_marking(ops, [&] { keep_overwritten_alive(ops, holder, slot); });
  }

  template <class Ops, class Word>
  Word load_weak(Ops& ops, Word holder, Word slot) const {
    const Word referent = Base::peek_weak(ops, holder, slot);
    while_marking(ops, [&] { keep_alive(ops, referent); });
    return referent;
  }

  template <class Ops, class Word>
  Word load_weak_root(Ops& ops, Word cell) const {
    const Word object = Base::load_weak_root(ops, cell);
    while_marking(ops, [&] { keep_alive(ops, object); });
    return object;
  }

  // Conditional sets are traced concurrently, like objects.
  template <class Ops, class Word>
  void store_root(Ops& ops, Word cell, Word value) const {
    while_marking(ops, [&] { keep_alive(ops, load_root(ops, cell)); });
    ops.store64(cell, value);
  }

  void copy(Thread& thread, Object* source, Slot* from, Object* target, Slot* to, size_t count) const {
    if (thread.collector_words[SnapshotQueue::kActiveWord] != 0 && BlockKinds{kinds}[target] != BlockKind::kYoung) {
      DirectOps ops(&thread);
      for (size_t index = 0; index < count; ++index) {
        keep_alive(ops, DirectOps::decode(DirectOps::load_slot(reinterpret_cast<uintptr_t>(to + index))));
      }
    }
    Base::copy(thread, source, from, target, to, count);
  }

  template <class Ops, class Body>
  static void while_marking(Ops& ops, Body body) {
    ops.rarely(ops.load64(ops.thread() + thread_word_offset(SnapshotQueue::kActiveWord)) != 0, body);
  }

  template <class Ops, class Word>
  void keep_alive(Ops& ops, Word object) const {
    ops.when(object != 0, [&] { SnapshotQueue::Buffer::log(ops, queue, object); });
  }

  template <class Ops, class Word>
  void keep_overwritten_alive(Ops& ops, Word holder, Word slot) const {
    ops.when(kind_of(ops, holder) != static_cast<uint8_t>(BlockKind::kYoung),
             [&] { keep_alive(ops, ops.decode(ops.load_slot(slot))); });
  }

  SnapshotQueue& queue;
};

struct SnapshotBarriers : Snapshotting<RememberingBarriers<SnapshotBarriers>> {
  SnapshotBarriers(RememberedSet& set, SnapshotQueue& queue) : Snapshotting(RememberingBarriers(set), queue) {}
};

}  // namespace winnow::gc
