// A trace that copies the live objects out of condemned blocks.
//
// Workers race for an object with one compare-and-swap on its header, *before* they copy. A loser needs only the
// new address, and nobody but the winner reads the copy until it is handed over through a mailbox or the phase
// ends, so the swap needs no ordering. An object that may not move, or for which there is no room, is claimed by
// a bit in its header instead, and its block is kept: running out of room costs memory but is never an error.
#pragma once

#include <array>

#include "gc/kit/forwarding.h"
#include "gc/kit/live_map.h"
#include "gc/kit/nursery.h"
#include "gc/kit/remembered_set.h"
#include "gc/kit/trace.h"

namespace winnow::gc {

// Among the collector's bits of the status word.
constexpr uint32_t kAgeMask = 0xf;

// Bytes of copied objects, by the age that they had.
using AgeTable = std::array<size_t, kAgeMask + 1>;

// Where the objects that stay in place are. It is empty between evacuations.
struct KeptObjects {
  explicit KeptObjects(Span heap) : starts(heap), in_block(heap) {}

  Bitmap<kObjectAlignmentShift> starts;
  SideTable<Atomic<bool>, kBlockShift> in_block;
};

struct EvacuationPlan {
  Blocks& blocks;
  KeptObjects& kept;
  Space& old_space;
  // These three are for generational collectors. An object younger than the threshold is copied to the survivors.
  Space* survivor_space = nullptr;
  unsigned tenuring_threshold = 0;
  RememberedSet* remembered = nullptr;
  // The kind of the blocks that become old in place.
  BlockKind promoted_kind = BlockKind::kOld;
  // If set, whatever becomes old is marked here, for a concurrent trace that will not visit it.
  const LiveMap* mark_promoted = nullptr;
};

struct Evacuated {
  AgeTable copied{};
  size_t promoted_bytes = 0;  // the part of `copied` that went to the old space
  bool ran_out_of_room = false;
  std::vector<uintptr_t> kept_blocks;    // of small objects; they are old now
  std::vector<LargeObject> young_large;  // survivors, one collection older
  std::vector<LargeObject> old_large;
};

class Evacuation final : public Trace {
 public:
  Evacuation(const Environment& environment, WorkerPool& pool, TraceRules rules, const EvacuationPlan& plan);

  // Call these before tracing. `kind` is kFromYoung or kFromOld.
  void condemn(std::span<const uintptr_t> blocks, BlockKind kind);
  void condemn(const LargeObject& object, bool stay_young);

  // Traces from the roots, the remembered set and `more_slots`. Then frees what is dead, and returns what is not.
  Evacuated run(const StoppedWorld& world, const Tasks* more_slots = nullptr);

 private:
  class Worker;

  bool may_die(const Object* object) const override { return is_condemned(kinds_[object]); }
  Object* survivor(Object* object) const override;
  bool is_young(const Object* object) const override { return stays_young(kinds_[object]); }
  void trace_all(const StoppedWorld& world, const Tasks* more_slots);
  // Returns whether the block has any.
  bool restore_kept_objects(uintptr_t block, bool promoted);

  const EvacuationPlan plan_;
  const BlockKinds kinds_;
  std::vector<uintptr_t> small_blocks_;
  std::vector<LargeObject> large_objects_;
};

}  // namespace winnow::gc
