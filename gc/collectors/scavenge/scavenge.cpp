// The default collector: a parallel scavenge of the young generation, and a parallel mark-compact of the whole heap
// when the old generation is full. Every collection stops the world.
#include "gc/kit/generational.h"

namespace winnow::gc {
namespace {

class Scavenge final : public Generational {
 public:
  explicit Scavenge(const Environment& environment)
      : Generational(environment), old_space_(blocks_, BlockKind::kOld, false) {
    install_barriers(GenerationalBarriers(remembered_));
    plan_eden(Effort::kUsual, 0);
  }

  void collect(Pause& pause, Effort effort, size_t wanted) override {
    if (effort == Effort::kUsual && !has_less_room_than(kUsualRoomDivisor)) {
      pause.describe("Young", kYoungCycle);
      collect_young(pause, {});
    } else {
      pause.describe("Full", kFullCycle);
      collect_full(pause, effort, wanted);
    }
    plan_eden(effort, wanted);
  }

  std::vector<std::string_view> cycles() const override { return {"Young", "Full"}; }
  bool writes_headers_concurrently() const override { return false; }

 private:
  enum Cycle : uint8_t { kYoungCycle, kFullCycle };

  Space& old_space() override { return old_space_; }

  BumpSpace old_space_;
};

const CollectorType type{"scavenge", "Generational: parallel scavenge and parallel mark-compact (the default)",
                         create<Scavenge>};

}  // namespace
}  // namespace winnow::gc
