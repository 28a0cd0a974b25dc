#include "gc/kit/root_storage.h"

#include <new>
#include <utility>

#include "gc/api/barrier_set.h"
#include "gc/kit/heap_state.h"
#include "support/check.h"

namespace winnow::gc {
namespace {

struct Registry {
  Mutex mutex;
  std::vector<RootStorage*> sets;
  std::vector<RootChunk*> dirty;
};

Registry& registry() {
  static auto* const instance = new Registry;  // threads may outlive static destructors
  return *instance;
}

void* allocate_root_memory(size_t bytes) {
  void* memory = allocate_low(bytes);
  if (memory == nullptr) exit_with_error("Out of metadata space for the collector's roots");
  return memory;
}

// The caller holds the registry's mutex.
void remove_from_dirty_list(RootChunk& chunk) {
  std::vector<RootChunk*>& dirty = registry().dirty;
  const uint32_t position = chunk.dirty_position.load(kRelaxed);
  if (position == 0) return;
  dirty[position - 1] = dirty.back();
  dirty.back()->dirty_position.store(position, kRelaxed);
  dirty.pop_back();
}

}  // namespace

void RootChunk::make_dirty() {
  if (is_dirty()) return;
  const Locked locked(registry().mutex);
  if (is_dirty()) return;
  registry().dirty.push_back(this);
  dirty_position.store(registry().dirty.size(), kRelaxed);
}

RootSet* RootSet::create(Kind kind) {
  auto* set = new (allocate_root_memory(sizeof(RootStorage))) RootStorage(kind);
  if (kind == Kind::kConditional) set->retain();
  const Locked locked(registry().mutex);
  set->position_ = registry().sets.size();
  registry().sets.push_back(set);
  return set;
}

void RootSet::destroy(RootSet* set) {
  RootStorage& self = RootStorage::of(*set);
  // A concurrent marker may be reading its cells, or be about to reach it through a shape.
  if (self.kind() == Kind::kConditional && !self.is_dead() && heap_state != nullptr) {
    WINNOW_FATAL("a conditional root set was destroyed before a collection had found it dead");
  }
  const Locked locked(registry().mutex);
  std::vector<RootStorage*>& sets = registry().sets;
  sets[self.position_] = sets.back();
  sets.back()->position_ = self.position_;
  sets.pop_back();
  for (RootChunk* chunk = self.chunks_.load(kRelaxed); chunk != nullptr;) {
    RootChunk* next = chunk->next;
    remove_from_dirty_list(*chunk);
    free_low(chunk, sizeof(RootChunk));
    chunk = next;
  }
  free_low(&self, sizeof(RootStorage));
}

RootCell* RootSet::allocate() {
  RootStorage& self = RootStorage::of(*this);
  const Locked locked(self.mutex_);
  if (self.with_room_ == nullptr) {
    self.with_room_ = new (allocate_root_memory(sizeof(RootChunk))) RootChunk;
    self.with_room_->set = &self;
    self.with_room_->next = self.chunks_.load(kRelaxed);
    self.chunks_.store(self.with_room_, kRelease);
  }
  RootChunk& chunk = *self.with_room_;
  WINNOW_CHECK(chunk.free_cells != 0);
  RootCell* cell = &chunk.cells[std::countr_zero(chunk.free_cells)];
  chunk.free_cells &= chunk.free_cells - 1;
  if (chunk.free_cells == 0) self.with_room_ = chunk.next_with_room;
  return cell;
}

void RootSet::release(RootCell* cell) {
  // Dropping a reference is a store like any other.
  if (barrier_table.store_root != nullptr && Thread::current() != nullptr && read_cell(*cell) != nullptr) {
    barrier_table.store_root(*Thread::current(), cell, nullptr);
  }
  write_cell(*cell, nullptr);
  RootStorage& self = RootStorage::of(*this);
  RootChunk& chunk = RootChunk::of(cell);
  const uint64_t bit = uint64_t{1} << (cell - chunk.cells.data());
  const Locked locked(self.mutex_);
  WINNOW_CHECK(chunk.set == &self && (chunk.free_cells & bit) == 0);
  if (chunk.free_cells == 0) chunk.next_with_room = std::exchange(self.with_room_, &chunk);
  chunk.free_cells |= bit;
}

void RootSet::retain() {
  RootStorage& self = RootStorage::of(*this);
  self.retained_.fetch_add(1, kRelaxed);
  self.recently_retained_.store(true, kRelaxed);
}

void RootSet::drop() { WINNOW_CHECK(RootStorage::of(*this).retained_.fetch_sub(1, kRelaxed) != 0); }

bool RootSet::is_dead() const { return static_cast<const RootStorage*>(this)->dead_.load(kRelaxed); }

void RootStorage::kill() {
  for_each_chunk([](RootChunk& chunk) { chunk.cells.fill({}); });
  dead_.store(true, kRelaxed);
}

std::vector<RootStorage*> all_root_sets() {
  const Locked locked(registry().mutex);
  return registry().sets;
}

std::vector<RootChunk*> take_dirty_chunks() {
  const Locked locked(registry().mutex);
  for (RootChunk* chunk : registry().dirty) chunk->dirty_position.store(0, kRelaxed);
  return std::exchange(registry().dirty, {});
}

}  // namespace winnow::gc
