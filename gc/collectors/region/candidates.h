// The old regions that mixed collections will evacuate, most garbage first, and their remembered sets.
//
// Candidates are put in groups, which are evacuated in order. A group remembers the slots that lead into it from
// later groups and from other old regions. Slots in earlier groups are left out: their objects will have moved by
// then, and the evacuation reports the copies. So no remembered slot is ever in memory that has been reused.
#pragma once

#include <span>
#include <vector>

#include "gc/collectors/region/slot_bag.h"
#include "gc/kit/live_map.h"
#include "gc/kit/remembered_set.h"

namespace winnow::gc {

class Candidates final : public Watcher {
 public:
  struct Group {
    std::vector<uintptr_t> blocks;
    size_t live_bytes = 0;
  };

  Candidates(Blocks& blocks, unsigned workers)
      : blocks_(blocks), number_(blocks.heap()), shards_(std::min(workers, kMostShards)) {}

  // It is clear. Chooses among the measured blocks, which are in address order, and watches those chosen. It chooses
  // none if they would free less than `least_garbage`. Mutators may be running.
  void choose(std::span<const std::pair<uintptr_t, size_t>> live_bytes, const LiveMap& map, size_t least_garbage,
              size_t most_live_per_group);
  // Records what the marked objects hold in the block. Mutators may be running.
  void scan_block(uintptr_t block, const LiveMap& map, uint32_t referent_offset);

  void record(std::span<Slot* const> slots) override { add(slots, true); }

  size_t size() const { return groups_.size() - first_; }
  size_t garbage() const;
  // Of the next `count` groups, or all.
  size_t live_bytes(size_t count) const;

  // The rest need a stopped world.
  const Group& next() const { return groups_[first_]; }
  size_t slots_into_next() const;
  // Appends its remembered set to `slots`.
  Group take_next(std::vector<SlotBag>& slots);
  void clear();
  // For the verifier.
  bool remembers(const Slot* slot, const Object* target);

 private:
  static constexpr size_t kMostGroups = 4096;
  static constexpr unsigned kMostShards = 16;
  static constexpr size_t kShortList = size_t{1} << 18;

  struct Remembered {
    SlotBag slots;
    size_t size_to_tidy = kShortList;
    // The verifier's copy, and the size of `slots` when it was made.
    std::vector<Slot*> sorted;
    size_t sorted_size = 0;
  };
  // A part of every group's remembered set. Threads on different processors mostly lock different ones.
  struct alignas(kCacheLineSize) Shard {
    Mutex mutex;
    std::vector<Remembered> by_group;
  };

  // The number of the group that must remember the edge, or zero.
  unsigned group_for(const Slot* slot, const Object* target) const;
  void add(std::span<Slot* const> slots, bool may_repeat);

  Blocks& blocks_;
  SideTable<Atomic<uint16_t>, kBlockShift> number_;  // of a block's group, counted from 1
  std::vector<Shard> shards_;
  std::vector<Group> groups_;
  size_t first_ = 0;
};

}  // namespace winnow::gc
