// Spaces hand out buffers, in which a mutator or a worker then allocates without synchronising. No space is kept
// parsable: whoever walks objects finds them through a LiveMap.
#pragma once

#include <cstdint>
#include <vector>

#include "gc/kit/blocks.h"

namespace winnow::gc {

// Any thread may call these.
class Space {
 public:
  // Between `least` and `most` bytes within one block, or nothing if the space is full.
  virtual Span acquire(size_t least, size_t most) = 0;
  // Returns memory within one block of the space that holds no object.
  virtual void give_back(Span unused) = 0;
  // Forgets all of its unused memory. The world is stopped.
  virtual void reset() = 0;
  // How much unused memory it has in its blocks.
  virtual size_t available() const = 0;

 protected:
  ~Space() = default;
};

// Fills one block after another.
class BumpSpace final : public Space {
 public:
  BumpSpace(Blocks& blocks, BlockKind kind) : blocks_(blocks), kind_(kind) {}

  Span acquire(size_t least, size_t most) override;
  void give_back(Span unused) override;
  void reset() override;
  size_t available() const override { return available_.load(kRelaxed); }

  // The rest need a stopped world.

  // It will take no more blocks than this from now on.
  void set_budget(size_t bytes) { budget_ = bytes; }
  // The blocks that it has taken since the last call.
  std::vector<uintptr_t> take_blocks() { return std::exchange(taken_, {}); }

 private:
  Blocks& blocks_;
  const BlockKind kind_;
  Mutex mutex_;
  std::vector<Span> open_;  // allocation is from the last
  std::vector<uintptr_t> taken_;
  size_t budget_ = SIZE_MAX;
  Atomic<size_t> available_;
};

}  // namespace winnow::gc
