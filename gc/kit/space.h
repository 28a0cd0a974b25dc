// Spaces hand out buffers, in which a mutator or a worker then allocates without synchronising. No space is kept
// parsable: whoever walks objects finds them through a LiveMap.
#pragma once

#include <cstdint>
#include <vector>

#include "gc/kit/blocks.h"

namespace winnow::gc {

// Any thread may call these. Those that call at once name different workers.
class Space {
 public:
  // Between `least` and `most` bytes within one block, or nothing if the space is full.
  virtual Span acquire(size_t least, size_t most, unsigned worker) = 0;
  // Returns memory within one block of the space that holds no object.
  virtual void give_back(Span unused, unsigned worker) = 0;
  // Forgets all of its unused memory. The world is stopped.
  virtual void reset() = 0;
  // How much unused memory it has in its blocks.
  virtual size_t available() const = 0;

 protected:
  ~Space() = default;
};

// Fills one block after another on each NUMA node, and turns to the blocks of another node only when it is full.
class BumpSpace final : public Space {
 public:
  // Only a space that is `listed` supports `take_blocks`.
  BumpSpace(Blocks& blocks, BlockKind kind, bool listed = true) : blocks_(blocks), kind_(kind), listed_(listed) {}

  Span acquire(size_t least, size_t most, unsigned worker) override;
  void give_back(Span unused, unsigned worker) override;
  void reset() override;
  size_t available() const override;

  // The rest need a stopped world.

  // It will take no more blocks than this from now on.
  void set_budget(size_t bytes) { budget_.store(static_cast<int64_t>(bytes / kBlockSize), kRelaxed); }
  // The blocks that it has taken since the last call.
  std::vector<uintptr_t> take_blocks();

 private:
  struct alignas(kCacheLineSize) Node {
    void add(Span span);
    Span take(size_t most);

    Mutex mutex;
    std::vector<Span> open;  // allocation is from the last
    std::vector<uintptr_t> taken;
    Atomic<size_t> available;
  };

  bool open_block(Node& node);

  Blocks& blocks_;
  const BlockKind kind_;
  const bool listed_;
  std::vector<Node> nodes_ = std::vector<Node>(numa_node_count());
  Atomic<int64_t> budget_{INT64_MAX};  // in blocks; each refusal takes it further below zero
};

}  // namespace winnow::gc
