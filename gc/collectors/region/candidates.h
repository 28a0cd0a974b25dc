// The old regions that mixed collections will evacuate, most garbage first, and their remembered sets.
//
// Candidates are put in groups, which are evacuated in order. A group remembers the slots that lead into it from
// later groups and from other old regions. Slots in earlier groups are left out: their objects will have moved by
// then, and the evacuation reports the copies. So no remembered slot is ever in memory that has been reused.
#pragma once

#include <span>
#include <vector>

#include "gc/kit/live_map.h"
#include "gc/kit/remembered_set.h"

namespace winnow::gc {

class Candidates final : public Watcher {
 public:
  struct Group {
    std::vector<uintptr_t> blocks;
    size_t live_bytes = 0;
    std::vector<Slot*> slots;
  };

  explicit Candidates(Blocks& blocks) : blocks_(blocks), number_(blocks.heap()) {}

  // Chooses among the measured blocks, which are in address order, and watches those chosen. It chooses none if
  // they would free less than `least_garbage`. Mutators may be running.
  void choose(std::span<const std::pair<uintptr_t, size_t>> live_bytes, const LiveMap& map, size_t least_garbage,
              size_t most_live_per_group);
  // Records what the marked objects hold in the block. Mutators may be running.
  void scan_block(uintptr_t block, const LiveMap& map, uint32_t referent_offset);

  void record(std::span<Slot* const> slots) override;
  bool remembers(const Slot* slot, const Object* target);

  size_t size() const { return end_ - first_; }
  size_t garbage() const;

  // These need a stopped world.
  const Group& next() const { return groups_[first_].group; }
  Group take_next();
  void clear();

 private:
  static constexpr size_t kMostGroups = 1024;
  static constexpr size_t kShortList = size_t{1} << 16;

  struct Shared {
    Mutex mutex;
    Group group;
    size_t length_to_tidy = kShortList;
  };

  // Null if the edge need not be remembered.
  Shared* group_for(const Slot* slot, const Object* target);

  Blocks& blocks_;
  SideTable<Atomic<uint16_t>, kBlockShift> number_;  // of a block's group, counted from 1
  std::vector<Shared> groups_ = std::vector<Shared>(kMostGroups);
  size_t first_ = 0;
  size_t end_ = 0;
};

}  // namespace winnow::gc
