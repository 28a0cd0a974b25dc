// Where mutators allocate: small objects in buffers, and large ones in blocks of their own.
#pragma once

#include <vector>

#include "gc/kit/space.h"

namespace winnow::gc {

struct LargeObject {
  Span blocks;
  unsigned age = 0;
  bool has_slots = true;  // as far as is known: the shape of an object that may be dead is never read
};

class Nursery {
 public:
  Nursery(Blocks& blocks, BlockKind kind) : blocks_(blocks), kind_(kind), small_(blocks, kind) {}

  // As Collector::acquire.
  Span acquire(size_t least, size_t most);
  // Any thread may ask.
  size_t used() const { return used_.load(kRelaxed); }
  size_t budget() const { return budget_.load(kRelaxed); }

  // No thread may acquire during the rest.

  // Mutators may have this much before the next collection.
  void set_budget(size_t bytes) { budget_.store(bytes, kRelaxed); }
  // Empties it, and appends what it held.
  void take(std::vector<uintptr_t>& small_blocks, std::vector<LargeObject>& large_objects);

 private:
  // Takes between `least` and `most` bytes from the budget, or none.
  size_t reserve(size_t least, size_t most);

  Blocks& blocks_;
  const BlockKind kind_;
  BumpSpace small_;
  Mutex mutex_;  // guards the large objects
  std::vector<LargeObject> large_;
  Atomic<size_t> used_;
  Atomic<size_t> budget_;
};

// What an allocation of `bytes` takes from a nursery's budget.
constexpr size_t footprint(size_t bytes) { return bytes > kLargestSmallObject ? align_up(bytes, kBlockSize) : bytes; }

}  // namespace winnow::gc
