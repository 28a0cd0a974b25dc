#include "gc/kit/generational.h"

#include <numeric>

#include "gc/kit/stress.h"

namespace winnow::gc {
namespace {

// Copying this much takes longer than waking the workers.
constexpr size_t kLongCopy = 128 * kKiB;
constexpr size_t kSmallestFirstEden = kMiB;

constexpr size_t minus(size_t from, size_t amount) { return from - std::min(from, amount); }

}  // namespace

Generational::Generational(const Environment& environment)
    : BlockCollector(environment, BlockKind::kYoung),
      remembered_(blocks_),
      live_map_(environment),
      survivor_space_(blocks_, BlockKind::kYoung),
      tenuring_(environment.settings.max_tenuring_threshold),
      room_after_full_(environment.settings.max_heap),
      room_(environment.settings.initial_heap) {
  obey_options({"NewSize", "MaxNewSize", "NewRatio", "SurvivorRatio", "MaxTenuringThreshold"});
}

size_t Generational::unlimited_young_size() const {
  const Settings& settings = environment_.settings;
  return std::clamp(sizer_.capacity() / (settings.new_ratio + 1), settings.least_young, settings.most_young);
}

size_t Generational::young_size() const {
  const size_t size = unlimited_young_size();
  const size_t limit = std::min({eden_limit(), ramp_, size});
  return std::min(size, limit + 2 * limit / environment_.settings.survivor_ratio);
}

void Generational::start_slowly() {
  ramp_ = std::max({unlimited_young_size() / 8, environment_.settings.least_young, kSmallestFirstEden});
}

void Generational::ramp_up(size_t eden, size_t copied) {
  ramp_ = ramp_ >= unlimited_young_size() ? SIZE_MAX : ramp_ + (copied > eden / 2 ? ramp_ / 8 : ramp_);
}

size_t Generational::survivor_size() const {
  return std::max(align_down(young_size() / (environment_.settings.survivor_ratio + 2), kBlockSize), kBlockSize);
}

size_t Generational::usual_eden_size() const { return std::max(minus(young_size(), 2 * survivor_size()), kBlockSize); }

size_t Generational::old_bytes() const {
  return minus(blocks_.used(),
               align_up(nursery_.used(), kBlockSize) + survivor_bytes_.load(kRelaxed) + old_space().available());
}

size_t Generational::free_bytes() const { return minus(sizer_.capacity(), blocks_.used()); }

std::vector<Pool> Generational::pools() const {
  const size_t eden = nursery_.budget();
  const size_t survivors = survivor_bytes_.load(kRelaxed);
  const size_t most_young = environment_.settings.most_young;
  return {
      {"Eden Space", {.used = nursery_.used(), .committed = eden, .max = most_young}},
      {"Survivor Space", {.used = survivors, .committed = survivors, .max = most_young}},
      {"Old Gen", {.used = old_bytes(), .committed = minus(sizer_.capacity(), eden + survivors), .max = max_bytes()}}};
}

void Generational::enter_pause(const StoppedWorld& world) {
  world.for_each_thread([this](Thread& thread) { RememberedSet::Buffer::flush(thread, remembered_); });
}

std::string_view Generational::check_edge(Slot* slot, Object* target) const {
  const BlockKinds kinds = blocks_.kinds();
  if (kinds[target] != BlockKind::kYoung || kinds[slot] == BlockKind::kYoung || remembered_.young.contains(slot)) {
    return {};
  }
  return "missed barrier: an old slot holds a young object, but is not remembered";
}

std::string_view Generational::check_root(RootCell* cell, Object* target) const {
  if (blocks_.kinds()[target] != BlockKind::kYoung || RootChunk::of(cell).is_dirty()) return {};
  return "missed barrier: a root cell holds a young object, but is not remembered";
}

Evacuated Generational::collect_young(Pause& pause, const Extras& extras) {
  const Nanoseconds start = monotonic_time();
  const unsigned threshold = extras.promote_all || stress_chance(8) ? 0 : tenuring_.threshold();
  TraceRules trace = rules(extras.old_blocks.empty() ? RootScope::kYoung : RootScope::kAll, Effort::kUsual);
  trace.is_long = trace.is_long || expected_copy_ > kLongCopy;
  Evacuation evacuation(environment_, pool_, trace,
                        {.blocks = blocks_,
                         .kept = kept_,
                         .old_space = old_space(),
                         .survivor_space = &survivor_space_,
                         .tenuring_threshold = threshold,
                         .remembered = &remembered_,
                         .promoted_kind = extras.promoted_kind,
                         .mark_promoted = extras.mark_promoted});
  const size_t eden = nursery_.used();
  nursery_.take(survivor_blocks_, large_survivors_);
  evacuation.condemn(survivor_blocks_, BlockKind::kFromYoung);
  evacuation.condemn(extras.old_blocks, BlockKind::kFromOld);
  // An array of primitives costs nothing to keep young, where its death is noticed soonest.
  const unsigned primitive_threshold = extras.promote_all ? 0 : environment_.settings.max_tenuring_threshold;
  for (const LargeObject& large : large_survivors_) {
    evacuation.condemn(large, large.age < (large.has_slots && large.age > 0 ? threshold : primitive_threshold));
  }
  survivor_space_.set_budget(survivor_size());
  Evacuated result = evacuation.run(pause.world(), extras.old_slots);

  survivor_space_.reset();
  survivor_blocks_ = survivor_space_.take_blocks();
  large_survivors_ = result.young_large;
  size_t survivor_bytes = survivor_blocks_.size() * kBlockSize;
  for (const LargeObject& large : large_survivors_) survivor_bytes += large.blocks.size();
  survivor_bytes_.store(survivor_bytes, kRelaxed);
  if (extras.old_blocks.empty()) promoted_bytes_ += result.promoted_bytes + result.kept_blocks.size() * kBlockSize;
  for (const LargeObject& large : result.old_large) promoted_bytes_ += large.blocks.size();
  const size_t copied = std::reduce(result.copied.begin(), result.copied.end());
  expected_copy_ = std::max(copied, (copied + expected_copy_) / 2);
  if (extras.old_blocks.empty()) {
    tenuring_.learn(result, threshold, survivor_size());
  } else {
    tenuring_.forget_cohorts();
  }
  sizer_.count_collection(start, young_size() == unlimited_young_size());
  ramp_up(eden, copied);
  return result;
}

void Generational::collect_full(Pause& pause, Effort effort, size_t wanted) {
  const Compacted result = mark_and_compact(pause, effort, wanted, live_map_);

  // Nothing is young now.
  nursery_.take(survivor_blocks_, large_survivors_);
  survivor_blocks_.clear();
  large_survivors_.clear();
  survivor_bytes_.store(0, kRelaxed);
  tenuring_.forget_cohorts();
  remembered_.young.clear();
  take_dirty_chunks();
  old_space().reset();
  for (const Span gap : result.gaps) old_space().give_back(gap, 0);
  room_after_full_ = free_bytes();
}

size_t Generational::young_reserve() const {
  // Each worker leaves its two buffers partly filled.
  return minus(expected_copy_ + expected_copy_ / 2 + 2 * kBlockSize * pool_.size(), old_space().available());
}

void Generational::plan_eden(Effort effort, size_t wanted) {
  room_ = free_bytes();
  const size_t reserve = std::min(young_reserve() + old_reserve(), room_ / 2);
  const size_t eden = std::min(usual_eden_size(), room_ - reserve);
  // An object larger than eden gets the room that it needs, and leaves some for those that will refer to it.
  open_nursery(std::min(std::max(eden, footprint(wanted) + eden / 4), room_), effort);
}

}  // namespace winnow::gc
