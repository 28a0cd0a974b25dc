#include "gc/collectors/region/candidates.h"

#include <array>

#include "gc/kit/slots.h"

namespace winnow::gc {
namespace {

constexpr size_t kMostLivePercent = 85;
constexpr size_t kLeastGroups = 8;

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
  first_ = end_ = 0;
  if (garbage < least_garbage) return;
  const size_t group_size = std::max(std::min(most_live_per_group, live / kLeastGroups), live / (kMostGroups - 1) + 1);
  for (const Unit& unit : units) {
    if (end_ == 0 || groups_[end_ - 1].group.live_bytes >= group_size) ++end_;
    Group& group = groups_[end_ - 1].group;
    group.live_bytes += unit.live;
    for (uintptr_t block = unit.blocks.start; block < unit.blocks.end; block += kBlockSize) {
      group.blocks.push_back(block);
      number_[block].store(end_, kRelaxed);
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
    if (count == found.size()) record({found.data(), std::exchange(count, 0)});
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
  record({found.data(), count});
}

Candidates::Shared* Candidates::group_for(const Slot* slot, const Object* target) {
  if (target == nullptr) return nullptr;
  const unsigned to = number_[target->address()].load(kRelaxed);
  const unsigned from = number_[reinterpret_cast<uintptr_t>(slot)].load(kRelaxed);
  return to == 0 || (from != 0 && from <= to) ? nullptr : &groups_[to - 1];
}

void Candidates::record(std::span<Slot* const> slots) {
  Shared* held = nullptr;
  for (Slot* slot : slots) {
    Shared* shared = group_for(slot, read_slot(slot));
    if (shared == nullptr) continue;
    if (shared != held) {
      if (held != nullptr) held->mutex.unlock();
      held = shared;
      held->mutex.lock();
    }
    std::vector<Slot*>& list = held->group.slots;
    list.push_back(slot);
    if (list.size() < held->length_to_tidy) continue;
    // A mutator can write the same few slots for ever.
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    held->length_to_tidy = 4 * list.size() + kShortList;
  }
  if (held != nullptr) held->mutex.unlock();
}

bool Candidates::remembers(const Slot* slot, const Object* target) {
  Shared* shared = group_for(slot, target);
  if (shared == nullptr) return true;
  std::vector<Slot*>& list = shared->group.slots;
  if (std::ranges::binary_search(list, slot, std::less<>())) return true;
  std::ranges::sort(list);
  return std::ranges::binary_search(list, slot, std::less<>());
}

size_t Candidates::garbage() const {
  size_t bytes = 0;
  for (size_t index = first_; index < end_; ++index) {
    bytes += groups_[index].group.blocks.size() * kBlockSize - groups_[index].group.live_bytes;
  }
  return bytes;
}

Candidates::Group Candidates::take_next() {
  Shared& shared = groups_[first_++];
  for (const uintptr_t block : shared.group.blocks) number_[block].store(0, kRelaxed);
  shared.length_to_tidy = kShortList;
  return std::exchange(shared.group, {});
}

void Candidates::clear() {
  while (size() != 0) {
    for (const uintptr_t block : take_next().blocks) blocks_.set_kind(block_at(block), BlockKind::kOld);
  }
}

}  // namespace winnow::gc
