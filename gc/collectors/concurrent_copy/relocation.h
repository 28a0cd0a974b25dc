// Copies the live objects out of sparse blocks while mutators run, and then updates the references to them.
//
// Invariant (Baker, 1978): from the flip on, a running mutator holds no object that may still move. Each thread's roots
// are moved before it leaves the flip, and the load barrier moves whatever a slot leads to. So nobody writes an object
// that is being copied, and a slot that has been healed or written never again holds an old address.
//
// Whoever finds an unclaimed object copies it, and *then* claims it with a compare-and-swap that releases the copy.
// Headers are loaded with acquire. A loser throws its copy away. If there is no room, or the block is pinned, the claim
// keeps the object in place, and its block stays. The winner marks its copy without ordering: the marks are next read
// after a handshake or in a pause, and no safepoint falls inside a barrier.
#pragma once

#include <vector>

#include "gc/kit/live_map.h"
#include "gc/kit/worker_pool.h"

namespace winnow::gc {

class Relocation {
 public:
  Relocation(const Environment& environment, Blocks& blocks, const LiveMap& map, unsigned workers)
      : host_(environment.host), blocks_(blocks), map_(map), has_kept_(environment.heap), workers_(workers) {}

  // The buffer that a mutator copies into.
  static Span& buffer_of(Thread& thread) {
    return reinterpret_cast<Span&>(thread.collector_words[kFirstFreeThreadWord]);
  }
  // The address from now on of a live object. Any thread may call it.
  Object* forward(Object* object, Span& buffer) {
    return is_condemned(blocks_.kinds()[object]) ? forward_condemned(object, buffer) : object;
  }
  Object* forward(Object* object) { return forward(object, workers_[0].buffer); }

  // The rest are the steps, in order.

  // Makes the load barrier look at these blocks. Nothing moves yet, and `pardon` undoes it.
  void condemn(std::vector<uintptr_t> from_blocks);
  void pardon();
  const std::vector<uintptr_t>& from_blocks() const { return from_blocks_; }
  // The marks are final. Objects move from here on, starting with those that have monitors.
  void flip(const StoppedWorld& world);
  void forward_roots(Thread& thread);
  // Sets free blocks aside for the copies, out of the mutators' reach.
  void reserve_to_space(size_t live_bytes);
  void evacuate(uintptr_t from_block, unsigned worker);
  // Once nobody copies any more: frees the unused blocks of those set aside, and returns the others.
  std::vector<uintptr_t> close_to_space();
  // Heals the slots of the marked objects that start in a block, or of all objects in an allocation buffer.
  void update_block(uintptr_t block) const;
  void update_span(Span span) const;
  void update_root_cells() const;
  // Frees the evacuated blocks, once no barrier that has loaded an old address is under way.
  void finish();

 private:
  struct alignas(kCacheLineSize) Worker {
    Span buffer;
  };

  Object* forward_condemned(Object* object, Span& buffer);
  Span acquire(size_t least, size_t most);

  Host& host_;
  Blocks& blocks_;
  const LiveMap& map_;
  SideTable<Atomic<bool>, kBlockShift> has_kept_;
  std::vector<Worker> workers_;
  std::vector<uintptr_t> from_blocks_;
  Atomic<bool> is_copying_;  // a pause or a handshake orders each change

  Mutex mutex_;  // guards the to-space
  std::vector<uintptr_t> spare_blocks_;
  std::vector<uintptr_t> to_blocks_;
  Span open_;
};

}  // namespace winnow::gc
