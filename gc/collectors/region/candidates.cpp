#include "gc/collectors/region/candidates.h"

#include <sched.h>

#include <array>

#include "gc/kit/slots.h"

namespace winnow::gc {
namespace {

constexpr size_t kMostLivePercent = 85;
constexpr size_t kLeastGroups = 32;

// Blocks that live objects join, as a full compaction leaves them. They can only be evacuated together.
struct Unit {
  Span blocks;
  size_t live = 0;
  bool has_large_object = false;
};

std::vector<Unit> sparse_units(std::span<const std::pair<uintptr_t, size_t>> live_bytes, const LiveMap& map) {
  std::vector<Unit> units;
  for (const auto& [block, live] : live_bytes) {
    const Span overhang = map.overhang(block);
    if (overhang.empty()) units.push_back({.blocks = {block, block}});
    Unit& unit = units.back();
    unit.blocks.end = block + kBlockSize;
    unit.live += live;
    unit.has_large_object = unit.has_large_object || overhang.size() > kLargestSmallObject;
  }
  std::erase_if(units, [](const Unit& unit) {
    return unit.has_large_object || unit.live == 0 || unit.live * 100 > unit.blocks.size() * kMostLivePercent;
  });
  // Ties are coarse, so that neighbours, which tend to refer to each other, end in one group.
  std::ranges::stable_sort(units, {}, [](const Unit& unit) { return unit.live * 10 / unit.blocks.size(); });
  return units;
}

}  // namespace

void Candidates::choose(std::span<const std::pair<uintptr_t, size_t>> live_bytes, const LiveMap& map,
                        size_t least_garbage, size_t most_live_per_group) {
  const std::vector<Unit> units = sparse_units(live_bytes, map);
  size_t live = 0;
  size_t garbage = 0;
  for (const Unit& unit : units) {
    live += unit.live;
    garbage += unit.blocks.size() - unit.live;
  }
  if (garbage < least_garbage) return;
  const size_t group_size = std::max(std::min(most_live_per_group, live / kLeastGroups), live / (kMostGroups - 1) + 1);
  for (const Unit& unit : units) {
    if (groups_.empty() || groups_.back().live_bytes >= group_size) groups_.emplace_back();
    Group& group = groups_.back();
    group.live_bytes += unit.live;
    for (uintptr_t block = unit.blocks.start; block < unit.blocks.end; block += kBlockSize) {
      group.blocks.push_back(block);
      number_[block].store(groups_.size(), kRelaxed);
    }
    blocks_.set_kind(unit.blocks, BlockKind::kWatched);
  }
}

void Candidates::scan_block(uintptr_t block, const LiveMap& map, uint32_t referent_offset) {
  const BlockKinds kinds = blocks_.kinds();
  std::array<Slot*, RememberedSet::Buffer::kLength> found;
  size_t count = 0;
  const auto visit = [&](Slot* slot) {
    found[count] = slot;
    const Object* target = read_slot(slot);
    count += kinds[target] == BlockKind::kWatched && block_of(target->address()) != block ? 1 : 0;
    if (count == found.size()) add({found.data(), std::exchange(count, 0)}, false);
  };
  // Each block scans its own part of an array, so that a pause never waits for a long one.
  const auto scan = [&](const Object* object, const Shape& shape) {
    if (shape.kind == ShapeKind::kReferenceArray) {
      const std::span<Slot> run = slot_run(object, shape);
      Slot* end = std::min(run.data() + run.size(), reinterpret_cast<Slot*>(block + kBlockSize));
      for (Slot* slot = std::max(run.data(), reinterpret_cast<Slot*>(block)); slot < end; ++slot) visit(slot);
    } else if (object->address() >= block) {
      for_each_slot(object, shape, referent_offset, visit);
    }
  };
  if (const Object* earlier = Object::at(map.overhang(block).start)) scan(earlier, shape_of(earlier->header()));
  map.for_each_object(block, scan);
  add({found.data(), count}, false);
}

unsigned Candidates::group_for(const Slot* slot, const Object* target) const {
  if (target == nullptr) return 0;
  const unsigned to = number_[target->address()].load(kRelaxed);
  const unsigned from = number_[reinterpret_cast<uintptr_t>(slot)].load(kRelaxed);
  return from != 0 && from <= to ? 0 : to;
}

void Candidates::add(std::span<Slot* const> slots, bool may_repeat) {
  if (slots.empty()) return;
  Shard& shard = shards_[sched_getcpu() % shards_.size()];
  const Locked locked(shard.mutex);
  for (const Slot* slot : slots) {
    const unsigned number = group_for(slot, read_slot(slot));
    if (number == 0) continue;
    if (shard.by_group.size() < number) shard.by_group.resize(number);
    Remembered& remembered = shard.by_group[number - 1];
    remembered.slots.add(slot);
    if (!may_repeat) remembered.size_to_tidy += 2;
    if (remembered.slots.size() < remembered.size_to_tidy) continue;
    // A mutator can write the same slots for ever.
    for (const Slot* distinct : std::exchange(remembered, {}).slots.distinct()) remembered.slots.add(distinct);
    remembered.size_to_tidy += 4 * remembered.slots.size();
  }
}

bool Candidates::remembers(const Slot* slot, const Object* target) {
  const unsigned number = group_for(slot, target);
  return number == 0 || std::ranges::any_of(shards_, [&](Shard& shard) {
           if (shard.by_group.size() < number) return false;
           Remembered& remembered = shard.by_group[number - 1];
           if (std::exchange(remembered.sorted_size, remembered.slots.size()) != remembered.slots.size()) {
             remembered.sorted = remembered.slots.distinct();
           }
           return std::ranges::binary_search(remembered.sorted, slot, std::less<>());
         });
}

size_t Candidates::garbage() const {
  size_t bytes = 0;
  for (const Group& group : std::span(groups_).subspan(first_)) {
    bytes += group.blocks.size() * kBlockSize - group.live_bytes;
  }
  return bytes;
}

size_t Candidates::live_bytes(size_t count) const {
  size_t bytes = 0;
  for (const Group& group : std::span(groups_).subspan(first_, std::min(count, size()))) bytes += group.live_bytes;
  return bytes;
}

size_t Candidates::slots_into_next() const {
  size_t count = 0;
  for (const Shard& shard : shards_) count += first_ < shard.by_group.size() ? shard.by_group[first_].slots.size() : 0;
  return count;
}

Candidates::Group Candidates::take_next(std::vector<SlotBag>& slots) {
  for (Shard& shard : shards_) {
    if (first_ < shard.by_group.size()) slots.push_back(std::exchange(shard.by_group[first_], {}).slots);
  }
  for (const uintptr_t block : next().blocks) number_[block].store(0, kRelaxed);
  return std::move(groups_[first_++]);
}

void Candidates::clear() {
  for (std::vector<SlotBag> slots; size() != 0; slots.clear()) {
    for (const uintptr_t block : take_next(slots).blocks) blocks_.set_kind(block_at(block), BlockKind::kOld);
  }
  groups_.clear();
  first_ = 0;
}

}  // namespace winnow::gc
