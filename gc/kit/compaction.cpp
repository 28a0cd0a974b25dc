// A block's task owns the objects that start in it. Objects only move down, and tasks are claimed in rising order,
// so a task that waits for the owners of its destination waits for tasks that are already running. A task releases
// `vacated` after it has read its objects, and a later one acquires it before overwriting them.
#include "gc/kit/compaction.h"

#include <cstring>

#include "gc/kit/pending_references.h"
#include "gc/kit/root_storage.h"
#include "gc/kit/slots.h"
#include "gc/kit/thread_roots.h"
#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "support/futex.h"
#include "threads/locking.h"

namespace winnow::gc {
namespace {

// Leaving blocks in place leaves part of a block unused before them, which a shorter run does not repay.
constexpr size_t kShortestDenseRun = 8;
constexpr unsigned kSpinTurns = 2000;

class Compaction {
 public:
  Compaction(const Environment& environment, WorkerPool& pool, Blocks& blocks, const LiveMap& map)
      : host_(environment.host),
        pool_(pool),
        blocks_(blocks),
        map_(map),
        extent_(blocks.extent()),
        plans_(extent_),
        origins_(extent_),
        offsets_(extent_) {}

  Compacted run(const StoppedWorld& world, size_t capacity, bool thorough) {
    Compacted result;
    {
      const Phase phase("plan");
      for_each_block(64, [this](uintptr_t block) { measure(block); });
      for (uintptr_t block = extent_.start; block < extent_.end; block += kBlockSize) {
        result.live_bytes += plans_[block].live;
      }
      count_live_bytes(result.live_bytes);
      // Dense blocks keep at most an eighth of the memory that could be free.
      const size_t slack = capacity - std::min(capacity, result.live_bytes);
      assign_destinations(thorough ? SIZE_MAX : kBlockSize - kBlockSize * slack / capacity / 8);
      for_each_block(64, [this](uintptr_t block) { index_offsets(block); });
    }
    const Phase phase("compact");
    if (anything_moves_) {
      update_roots(world);
      for_each_block(1, [this](uintptr_t block) { update_and_move(block); });
    }
    for_each_block(256, [this](uintptr_t block) {
      if (plans_[block].live != 0) map_.clear_block(block);
    });
    blocks_.reset(occupied_);
    for (size_t index = 0; index < occupied_.size(); ++index) {
      const uintptr_t end = occupied_[index].end;
      const uintptr_t next = index + 1 < occupied_.size() ? occupied_[index + 1].start : extent_.end;
      const Span gap{end, std::min(align_up(end, kBlockSize), next)};
      if (!gap.empty()) result.gaps.push_back(gap);
    }
    return result;
  }

 private:
  enum Progress : uint32_t { kUnmoved, kAwaited, kVacated };

  struct Plan {
    size_t live;  // within the block, whoever owns it
    Atomic<uint32_t> progress;
  };

  template <class Work>
  void for_each_block(size_t grain, Work work) {
    pool_.for_each(extent_.size() / kBlockSize, grain, [&](size_t index) { work(extent_.start + index * kBlockSize); });
  }

  void measure(uintptr_t block) {
    if (blocks_.kinds()[block] != BlockKind::kFree) plans_[block].live = map_.live_bytes(block);
  }

  // Live bytes at the block's start that belong to an earlier block.
  size_t foreign_bytes(uintptr_t block) const { return map_.own_part(block).start - block; }
  bool owns_objects(uintptr_t block) const { return plans_[block].live > foreign_bytes(block); }
  // Where the block's last object ends, or else the block. It owns objects.
  uintptr_t owned_end(uintptr_t block) const {
    return std::max(block + kBlockSize, map_.overhang(block + kBlockSize).end);
  }
  size_t owned_bytes(uintptr_t block) const {
    return plans_[block].live - foreign_bytes(block) + (owned_end(block) - block - kBlockSize);
  }

  bool starts_dense_run(uintptr_t block, size_t dense) const {
    for (size_t count = 0; count < kShortestDenseRun; ++count, block += kBlockSize) {
      if (block == extent_.end || plans_[block].live < dense) return false;
    }
    return true;
  }

  void assign_destinations(size_t dense) {
    uintptr_t cursor = extent_.start;
    for (uintptr_t block = extent_.start; block < extent_.end; block += kBlockSize) {
      if (!owns_objects(block)) continue;
      const uintptr_t start = map_.own_part(block).start;
      const bool in_place = cursor == start && plans_[block].live >= std::min(dense, kBlockSize);
      Span destination{start, owned_end(block)};
      if (!in_place && !blocks_.is_pinned(block) && !starts_dense_run(block, dense)) {
        destination = {cursor, cursor + owned_bytes(block)};
        origins_[block] = cursor - foreign_bytes(block);
        anything_moves_ = true;
      }
      if (occupied_.empty() || occupied_.back().end != destination.start) occupied_.push_back(destination);
      cursor = occupied_.back().end = destination.end;
    }
  }

  void index_offsets(uintptr_t block) {
    if (origins_[block] == 0) return;
    unsigned count = 0;
    for (uintptr_t address = block; address < block + kBlockSize; address += LiveMap::kBytesPerWord) {
      offsets_[address] = count;
      count += std::popcount(map_.word(address).load(kRelaxed));
    }
  }

  // For a block that moves.
  [[gnu::always_inline]] uintptr_t destination_of(uintptr_t address, uintptr_t origin) const {
    const uint64_t before = map_.word(address).load(kRelaxed) & (LiveMap::bit(address) - 1);
    return origin + (offsets_[address] + std::popcount(before)) * LiveMap::kBytesPerBit;
  }

  Object* forward(Object* object) const {
    const uintptr_t origin = origins_[object->address()];
    return origin == 0 ? object : Object::at(destination_of(object->address(), origin));
  }

  [[gnu::always_inline]] void update_slot(Slot* slot) const {
    if (slot->bits == 0) return;
    const uintptr_t target = Slot::decode_not_null(slot->bits)->address();
    const uintptr_t origin = origins_[target];
    if (origin != 0) slot->bits = Slot::encode_not_null(Object::at(destination_of(target, origin)));
  }

  void update_roots(const StoppedWorld& world) {
    const auto update = [this](Object* object) { return forward(object); };
    std::vector<Thread*> threads;
    world.for_each_thread([&](Thread& thread) { threads.push_back(&thread); });
    pool_.for_each(threads.size(), 8, [&](size_t index) { update_thread_roots(host_, *threads[index], update); });
    std::vector<RootChunk*> chunks;
    for (RootStorage* set : all_root_sets()) set->for_each_chunk([&](RootChunk& chunk) { chunks.push_back(&chunk); });
    pool_.for_each(chunks.size(), 128, [&](size_t index) { chunks[index]->update_cells(update); });
    for (Object*& reference : pending_references().roots()) reference = forward(reference);
    sweep_monitors(update);
    update_long_arrays();
  }

  static bool is_long_array(const Object* object, const Shape& shape) {
    return shape.kind == ShapeKind::kReferenceArray && object->size(shape) >= 2 * kBlockSize;
  }

  // These are updated a block at a time, so that one huge array does not fall to one worker.
  void update_long_arrays() {
    std::vector<std::span<Slot>> pieces;
    for (uintptr_t block = extent_.start + kBlockSize; block < extent_.end; block += kBlockSize) {
      const Object* object = Object::at(map_.overhang(block).start);
      if (block_of(map_.overhang(block).start) != block - kBlockSize || !is_long_array(object, object->shape()))
        continue;
      for (std::span<Slot> rest = slot_run(object, object->shape()); !rest.empty();) {
        pieces.push_back(rest.first(std::min(rest.size(), kBlockSize / sizeof(Slot))));
        rest = rest.subspan(pieces.back().size());
      }
    }
    pool_.for_each(pieces.size(), 1, [&](size_t index) {
      for (Slot& slot : pieces[index]) update_slot(&slot);
    });
  }

  void await_vacated(uintptr_t block) {
    if (origins_[block] == 0) return;
    Atomic<uint32_t>& progress = plans_[block].progress;
    const auto is_vacated = [&] { return progress.load(kAcquire) == kVacated; };
    if (is_vacated()) return;
    const Idle idle;
    if (spin_until(kSpinTurns, is_vacated)) return;
    while (!is_vacated()) {
      uint32_t expected = kUnmoved;
      progress.compare_exchange(expected, kAwaited, kRelaxed);
      futex_wait(progress, kAwaited);
    }
  }

  void update_and_move(uintptr_t block) {
    if (!owns_objects(block)) return;
    map_.for_each_object(block, [&](Object* object, const Shape& shape) {
      if (is_long_array(object, shape)) return;
      for_each_slot(object, shape, referent_offset_, [this](Slot* slot) { update_slot(slot); });
    });
    if (origins_[block] == 0) return;

    uintptr_t destination = origins_[block] + foreign_bytes(block);
    const Span overhang = map_.overhang(block_of(destination));
    const uintptr_t awaited_end = std::min(block, destination + owned_bytes(block));
    if (!overhang.empty()) await_vacated(block_of(overhang.start));
    for (uintptr_t other = block_of(destination); other < awaited_end; other += kBlockSize) await_vacated(other);

    size_t moved = 0;
    for (Span rest{map_.own_part(block).start, owned_end(block)}; (rest.start = map_.next_set(rest)) < rest.end;) {
      const Span run = rest.take(map_.next_clear(rest) - rest.start);
      if (destination != run.start) {
        std::memmove(Object::at(destination), Object::at(run.start), run.size());
        moved += run.size();
      }
      destination += run.size();
    }
    count_copied_bytes(moved);
    if (plans_[block].progress.exchange(kVacated, kRelease) == kAwaited) futex_wake_all(plans_[block].progress);
  }

  Host& host_;
  WorkerPool& pool_;
  Blocks& blocks_;
  const LiveMap& map_;
  const Span extent_;
  const uint32_t referent_offset_ = host_.reference_layout().referent;
  SideTable<Plan, kBlockShift> plans_;
  // Where the block's first live word would go if all of them moved with its objects; zero if they stay.
  SideTable<uintptr_t, kBlockShift> origins_;
  // Live words in the block before each word of the map.
  SideTable<uint16_t, kObjectAlignmentShift + 6> offsets_;
  std::vector<Span> occupied_;
  bool anything_moves_ = false;
};

}  // namespace

Compacted compact(const Environment& environment, const StoppedWorld& world, WorkerPool& pool, Blocks& blocks,
                  const LiveMap& map, size_t capacity, bool thorough) {
  return Compaction(environment, pool, blocks, map).run(world, capacity, thorough);
}

}  // namespace winnow::gc
