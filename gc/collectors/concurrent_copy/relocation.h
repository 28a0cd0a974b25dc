// Copies the live objects out of sparse blocks while mutators run, and then updates the references to them.
//
// Invariant (Baker, 1978): from the flip on, a mutator holds no object that may still move. The flip moves what
// threads hold, and the load barrier moves whatever a slot leads to. So nobody writes an object that is being copied,
// and a slot that has been healed or written never again holds an old address.
//
// Whoever finds an unclaimed object copies it, and *then* claims it with a compare-and-swap that releases the copy.
// Headers are loaded with acquire. A loser throws its copy away. If there is no room, the claim keeps the object in
// place, and its block stays. The winner marks its copy without ordering: the marks are next read after a handshake
// or in a pause, and no safepoint falls inside a barrier.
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
  // The address from now on of a live object in a condemned block. Any thread may call it.
  Object* forward(Object* object, Span& buffer);
  // From the flip until the end. It changes only in pauses.
  bool is_active() const { return is_active_; }

  // The rest are the steps, in order. The marks are final.

  // Takes the blocks to evacuate, and sets free blocks aside for their `live_bytes`, out of the mutators' reach.
  void plan(std::vector<uintptr_t> from_blocks, size_t live_bytes);
  // Condemns them, and moves what threads, monitors and the pending queue hold.
  void flip(const StoppedWorld& world);
  const std::vector<uintptr_t>& from_blocks() const { return from_blocks_; }
  void evacuate(uintptr_t from_block, unsigned worker);
  // Once nobody copies any more: frees the unused blocks of those set aside, and returns the others.
  std::vector<uintptr_t> close_to_space();
  // Heals the slots of the marked objects that start in a block, or of all objects in a span that is otherwise zero.
  void update_block(uintptr_t block) const;
  void update_span(Span span) const;
  // Heals the root cells and frees the evacuated blocks. The world is stopped.
  void finish();

 private:
  struct alignas(kCacheLineSize) Worker {
    Span buffer;
  };

  Span acquire(size_t least, size_t most);
  Object* moved(Object* object) const;
  void update_object(const Object* object, const Shape& shape, uint32_t referent_offset) const;

  Host& host_;
  Blocks& blocks_;
  const LiveMap& map_;
  SideTable<Atomic<bool>, kBlockShift> has_kept_;
  std::vector<Worker> workers_;
  std::vector<uintptr_t> from_blocks_;
  bool is_active_ = false;

  Mutex mutex_;  // guards the to-space
  std::vector<uintptr_t> spare_blocks_;
  std::vector<uintptr_t> to_blocks_;
  Span open_;
};

}  // namespace winnow::gc
