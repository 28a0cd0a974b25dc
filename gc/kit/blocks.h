// The heap as equal blocks. A space is a set of blocks, so generations have no fixed boundary, and an object
// changes space either by being copied or by its block changing kind.
#pragma once

#include <optional>
#include <vector>

#include "gc/kit/collector.h"
#include "gc/kit/topology.h"
#include "memory/side_table.h"
#include "threads/mutex.h"

namespace winnow::gc {

constexpr unsigned kBlockShift = 17;
constexpr size_t kBlockSize = size_t{1} << kBlockShift;
// A larger object is allocated in blocks of its own, and is never evacuated from them.
constexpr size_t kLargestSmallObject = kBlockSize / 2;

constexpr uintptr_t block_of(uintptr_t address) { return align_down(address, kBlockSize); }
constexpr Span block_at(uintptr_t block) { return {block, block + kBlockSize}; }

// Barriers and tracers test ranges of these, so their order matters.
enum class BlockKind : uint8_t {
  kFree,  // also the kind of null
  kOld,
  kWatched,  // old, and the collector hears of each new reference to it from an old object
  kYoung,
  // The rest are condemned: an evacuation is deciding which of their objects live. Those that do will
  kKeptYoung,  // stay in place, and stay young
  kKeptOld,    // stay in place, and be old
  kFromYoung,  // be copied to the space that their age calls for
  kFromOld,    // be copied to the old space
};

constexpr bool is_condemned(BlockKind kind) { return kind >= BlockKind::kKeptYoung; }
constexpr bool stays_young(BlockKind kind) { return kind == BlockKind::kYoung || kind == BlockKind::kKeptYoung; }

// The kind of each block, by address. Hot loops and barriers keep a copy.
struct BlockKinds {
  BlockKind operator[](uintptr_t address) const { return static_cast<BlockKind>(entry(address).load(kRelaxed)); }
  BlockKind operator[](const void* pointer) const { return (*this)[reinterpret_cast<uintptr_t>(pointer)]; }
  Atomic<uint8_t>& entry(uintptr_t address) const { return atomic_at<uint8_t>(table + (address >> kBlockShift)); }

  uintptr_t table;
};

// Any thread may call its methods.
class Blocks {
 public:
  explicit Blocks(const Environment& environment);
  ~Blocks();
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  BlockKinds kinds() const { return kinds_; }
  // For blocks in use, and any kind but kFree.
  void set_kind(Span blocks, BlockKind kind);

  // The lowest run of free blocks that holds `bytes`, so that few pages are ever touched; or nothing. A single
  // block is the lowest on the caller's NUMA node, if the heap need not grow for that.
  Span allocate(size_t bytes, BlockKind kind);
  void release(Span blocks);
  // After a compaction: the blocks that `occupied` overlaps become old, and all others free.
  void reset(const std::vector<Span>& occupied);

  // Touches pages or gives them back, so that about `bytes` of the heap are resident at most.
  void resize(size_t bytes);

  Span heap() const { return heap_; }
  const NumaStripes& stripes() const { return stripes_; }
  // No block above this has been used.
  Span extent() const { return {heap_.start, high_water_.load(kRelaxed)}; }
  size_t used() const { return used_.load(kRelaxed); }
  // The addresses of the blocks that are old or watched.
  std::vector<uintptr_t> old_blocks() const;

  // No object that starts in a pinned block moves.
  void pin(const Object* object) { pins_[object->address()].fetch_add(1, kRelaxed); }
  void unpin(const Object* object) { pins_[object->address()].fetch_sub(1, kRelaxed); }
  bool is_pinned(uintptr_t block) const { return pins_[block].load(kRelaxed) != 0; }

 private:
  Span lowest_run(size_t bytes);
  Span lowest_block_on(unsigned node);
  void note_free(uintptr_t block);

  const Span heap_;
  const NumaStripes stripes_{heap_};
  const bool pre_touch_;
  std::optional<SideTableMemory> high_table_;  // holds the kinds if they do not fit the low space
  BlockKinds kinds_{};
  SideTable<Atomic<uint32_t>, kBlockShift> pins_;

  Mutex mutex_;                            // guards each change to or from kFree
  uintptr_t lowest_free_;                  // no block below it is free
  std::vector<uintptr_t> lowest_free_on_;  // the same for each NUMA node
  uintptr_t capacity_end_;
  uintptr_t resident_end_;
  Atomic<uintptr_t> high_water_;
  Atomic<size_t> used_;
};

}  // namespace winnow::gc
