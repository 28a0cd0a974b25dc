// Root sets as collectors see them: chunks of cells, and a list of the chunks that may name a young object.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "gc/api/roots.h"
#include "memory/object.h"
#include "support/function_ref.h"
#include "threads/mutex.h"

namespace winnow::gc {

class RootStorage;

// Without a barrier.
inline Object* read_cell(const RootCell& cell) {
  return atomic_at<Object*>(reinterpret_cast<uintptr_t>(&cell)).load(kAcquire);
}
inline void write_cell(RootCell& cell, Object* object) {
  atomic_at<Object*>(reinterpret_cast<uintptr_t>(&cell)).store(object, kRelease);
}

// Aligned to its size. A free cell holds null.
struct RootChunk {
  static constexpr size_t kSize = 512;
  static constexpr size_t kCells = 61;

  static RootChunk& of(const RootCell* cell) {
    return *reinterpret_cast<RootChunk*>(align_down(reinterpret_cast<uintptr_t>(cell), kSize));
  }

  // Every store of an object makes its chunk dirty. It stays so until a collector takes the dirty chunks.
  bool is_dirty() const { return dirty_position.load(kRelaxed) != 0; }
  void make_dirty();

  // Replaces the object in each cell that has one by `update(object)`.
  template <class Update>
  void update_cells(Update update) {
    for (RootCell& cell : cells) {
      Object* object = read_cell(cell);
      if (object == nullptr) continue;
      Object* updated = update(object);
      if (updated != object) write_cell(cell, updated);
    }
  }

  // The same while mutators run. A cell that one of them writes meanwhile keeps what it was given.
  template <class Update>
  void swap_cells(Update update) {
    for (RootCell& cell : cells) {
      Object* object = read_cell(cell);
      Object* updated = object != nullptr ? update(object) : nullptr;
      if (updated == object) continue;
      atomic_at<Object*>(reinterpret_cast<uintptr_t>(&cell)).compare_exchange(object, updated, kRelease);
    }
  }

  Low<RootStorage> set;
  Low<RootChunk> next;
  Low<RootChunk> next_with_room;
  Atomic<uint32_t> dirty_position;  // in the dirty list, counted from 1
  uint64_t free_cells = (uint64_t{1} << kCells) - 1;
  std::array<RootCell, kCells> cells{};
};
static_assert(sizeof(RootChunk) == RootChunk::kSize);

// What every RootSet really is.
class RootStorage : public RootSet {
 public:
  static RootStorage& of(RootSet& set) { return static_cast<RootStorage&>(set); }

  Kind kind() const { return kind_; }
  bool is_retained() const { return retained_.load(kRelaxed) != 0; }

  // A mutator may add chunks meanwhile; they are left out.
  template <class Visit>
  void for_each_chunk(Visit visit) const {
    for (RootChunk* chunk = chunks_.load(kAcquire); chunk != nullptr; chunk = chunk->next) visit(*chunk);
  }

  // For traces that unload classes. `reach` is true for the one caller that must then trace the cells.
  bool is_reached() const { return reached_.load(kRelaxed); }
  bool reach() { return !is_reached() && !reached_.exchange(true, kRelaxed); }
  void forget_reached() { reached_.store(false, kRelaxed); }
  // Whether a mutator has retained it since the last call.
  bool take_recently_retained() { return recently_retained_.exchange(false, kRelaxed); }
  void kill();

 private:
  friend class RootSet;
  explicit RootStorage(Kind kind) : kind_(kind) {}

  const Kind kind_;
  Atomic<bool> reached_;
  Atomic<bool> recently_retained_;
  Atomic<bool> dead_;
  Atomic<uint32_t> retained_;
  size_t position_ = 0;  // in the list of all sets
  Mutex mutex_;          // guards the chunks' `free_cells` and `next_with_room`
  Atomic<RootChunk*> chunks_;
  RootChunk* with_room_ = nullptr;
};

// Only a pause destroys sets, so the list is good until the next one ends.
std::vector<RootStorage*> all_root_sets();
// The world is stopped.
std::vector<RootChunk*> take_dirty_chunks();

}  // namespace winnow::gc
