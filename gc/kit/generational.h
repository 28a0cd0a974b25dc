// Generation scavenging (Ungar, 1984) over blocks, with a mark-compact of the whole heap to fall back on.
// A derived collector supplies the old space, and decides when each kind of collection happens.
//
// Eden and the two survivor spaces are budgets, not places. Eden shrinks when the old generation needs the room,
// so live data can fill nearly all of the heap.
#pragma once

#include "gc/kit/block_collector.h"
#include "gc/kit/pause.h"
#include "gc/kit/tenuring.h"

namespace winnow::gc {

class Generational : public BlockCollector {
 public:
  std::vector<Pool> pools() const override;
  void attach(Thread& thread) override { RememberedSet::Buffer::attach(thread); }
  void detach(Thread& thread) override { RememberedSet::Buffer::detach(thread, remembered_); }
  void enter_pause(const StoppedWorld& world) override;
  std::string_view check_edge(Slot* slot, Object* target) const override;
  std::string_view check_root(RootCell* cell, Object* target) const override;

 protected:
  explicit Generational(const Environment& environment);

  virtual Space& old_space() = 0;
  const Space& old_space() const { return const_cast<Generational*>(this)->old_space(); }

  // What a young collection does besides its usual work.
  struct Extras {
    bool promote_all = false;
    BlockKind promoted_kind = BlockKind::kOld;
    const LiveMap* mark_promoted = nullptr;
    // Old blocks to evacuate too, and tasks that trace the old slots that lead into them.
    std::span<const uintptr_t> old_blocks{};
    const Tasks* old_slots = nullptr;
  };

  // In the constructor, and after either of these, call `plan_eden`.
  Evacuated collect_young(Pause& pause, const Extras& extras);
  void collect_full(Pause& pause, Effort effort, size_t wanted);

  // Sizes eden, to hold `wanted` bytes if the heap can.
  void plan_eden(Effort effort, size_t wanted);
  // For short pauses. A program starts by building data that all survives, where a large eden saves no work and only
  // makes the pause long. So eden starts small, and grows quickly only once most of it dies.
  void start_slowly();
  // For a collector with a pause goal.
  virtual size_t eden_limit() const { return SIZE_MAX; }
  // The room that the next collection will probably need for young survivors, and for old objects that it moves.
  size_t young_reserve() const;
  virtual size_t old_reserve() const { return 0; }
  // Whether the last collection left less room than this fraction of eden, or of what a full one would leave.
  bool has_less_room_than(size_t divisor) const {
    return room_ < std::min(usual_eden_size(), room_after_full_) / divisor;
  }
  // Below that, a full collection costs less than the young ones that it saves.
  static constexpr size_t kUsualRoomDivisor = 2;

  // The size that eden has while the heap has room.
  size_t usual_eden_size() const;
  size_t old_bytes() const;
  size_t free_bytes() const;
  // All that young collections have added to the old generation.
  size_t promoted_bytes() const { return promoted_bytes_; }

  RememberedSet remembered_;
  LiveMap live_map_;

 private:
  size_t unlimited_young_size() const;
  size_t young_size() const;
  size_t survivor_size() const;
  void ramp_up(size_t eden, size_t copied);

  BumpSpace survivor_space_;
  std::vector<uintptr_t> survivor_blocks_;
  std::vector<LargeObject> large_survivors_;
  Atomic<size_t> survivor_bytes_;

  Tenuring tenuring_;
  size_t ramp_ = SIZE_MAX;    // limits eden during a slow start
  size_t expected_copy_ = 0;  // what the next young collection will probably need
  size_t promoted_bytes_ = 0;
  size_t room_after_full_;
  size_t room_;
};

}  // namespace winnow::gc
