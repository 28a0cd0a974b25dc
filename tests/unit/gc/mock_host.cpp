#include "tests/unit/gc/mock_host.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "gc/api/plugin.h"
#include "gc/kit/settings.h"
#include "support/check.h"
#include "support/counter.h"
#include "support/options.h"
#include "threads/locking.h"

namespace winnow::gc::test {
namespace {

constexpr size_t kFirstBit = kFirstSlot / sizeof(Slot);
constexpr size_t kFarSlotsBytes = (kWideSlots + 1) * sizeof(uint32_t);

// Options outlive a heap, so each that any test sets is put back here.
const std::vector<std::string> kDefaults{"MaxHeapSize=16m",
                                         "InitialHeapSize=16m",
                                         "NewSize=0",
                                         "MaxNewSize=0",
                                         "+VerifyHeap",
                                         "GCStress=0",
                                         "ParallelGCThreads=2",
                                         "HeapBaseMinAddress=2g",
                                         "MaxTenuringThreshold=15",
                                         "-DisableExplicitGC",
                                         "StatsFile=",
                                         "-AlwaysPreTouch",
                                         "-UseNUMA",
                                         "FakeNUMANodes=0",
                                         "-PinGCThreads",
                                         "ConcGCThreads=1",
                                         "-StickyMarks",
                                         "ExtraBarrier=none",
                                         "+InlineBarriers",
                                         "+ElideBarriers",
                                         "-ExplicitGCInvokesConcurrent"};

void apply_options(const std::vector<std::string>& options) {
  for (const std::string& option : options) {
    const std::string error = set_option(option);
    if (!error.empty()) WINNOW_FATAL("{}", error);
  }
}

}  // namespace

std::vector<std::string> with_collector(std::vector<std::string> options, std::string_view collector) {
  constexpr std::string_view kSeparator = " -XX:";
  for (size_t last = 0; (last = collector.rfind(kSeparator)) != std::string_view::npos;) {
    options.emplace_back(collector.substr(last + kSeparator.size()));
    collector = collector.substr(0, last);
  }
  if (const std::string error = is_plugin_path(collector) ? load_plugin(collector) : ""; !error.empty()) {
    exit_with_error(error);
  }
  options.push_back(fmt::format("GC={}", collector));
  return options;
}

std::string test_name_of(const std::string& collector) {
  if (const char* given = std::getenv("WINNOW_TEST_GC"); given != nullptr && collector == given) return "given";
  std::string name = collector;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

std::vector<std::string> collectors_to_check() {
  if (const char* given = std::getenv("WINNOW_TEST_GC")) return {given};
  return {"semispace", "scramble", "scavenge", "cms", "region", "immix", "immix -XX:+StickyMarks", "concurrent-copy"};
}

MockHost::MockHost(const std::vector<std::string>& options)
    : far_slots_(static_cast<uint32_t*>(allocate_low(kFarSlotsBytes))) {
  [[maybe_unused]] static const bool once = (initialize_locking(), true);
  for (size_t bit = 64; bit < kFirstBit + kWideSlots; ++bit) far_slots_[bit - 64] = bit * sizeof(Slot);
  const auto reference = [&](const char* name, Strength strength) {
    return add_shape(name, {.base_size = kTimestamp + 8,
                            .kind = ShapeKind::kReference,
                            .strength = strength,
                            .reference_map = 6U << kFirstBit,
                            .far_slots = {},
                            .owner = {}});
  };
  const auto plain = [&](const char* name, ShapeKind kind, size_t size, uint64_t slots) {
    Shape layout;
    layout.kind = kind;
    layout.base_size = size;
    layout.reference_map = slots << kFirstBit;
    return add_shape(name, layout);
  };
  Shape* wide = plain("Wide", ShapeKind::kInstance, slot_offset(kWideSlots), ~uint64_t{0});
  wide->far_slots = far_slots_;
  Shape* loader = plain("Loader", ShapeKind::kInstance, kFirstSlot, 0);
  loader->owned_set_offset = kOwnedSetOffset;
  Shape* extended = plain("Extended", ShapeKind::kExtended, kFirstExtraSlot, 0);
  extended->extension_offset = kExtensionOffset;
  Shape* array = plain("Array", ShapeKind::kReferenceArray, kFirstSlot, 0);
  array->element_shift = std::countr_zero(sizeof(Slot));
  shapes = {.empty = plain("Empty", ShapeKind::kInstance, Header::kSize, 0),
            .node = plain("Node", ShapeKind::kInstance, slot_offset(2), 3),
            .wide = wide,
            .loader = loader,
            .extended = extended,
            .bytes = plain("Bytes", ShapeKind::kPrimitiveArray, kFirstSlot, 0),
            .array = array,
            .soft = reference("Soft", Strength::kSoft),
            .weak = reference("Weak", Strength::kWeak),
            .final = reference("Final", Strength::kFinal),
            .phantom = reference("Phantom", Strength::kPhantom)};
  apply_options(kDefaults);
  // These are set whatever the collector, so a warning that it has no use for them would only be noise.
  obey_options(
      {"NewSize", "MaxNewSize", "MaxTenuringThreshold", "ConcGCThreads", "StickyMarks", "ExplicitGCInvokesConcurrent"});
  apply_options(options);
  create_heap(*this);
}

MockHost::~MockHost() {
  finish_heap();
  sweep_monitors([](Object* /*object*/) -> Object* { return nullptr; });
  destroy_heap();
  for (RootSet* set : sets_) RootSet::destroy(set);
  for (const auto& [shape, name] : named_shapes_) free_low(shape, sizeof(Shape));
  free_low(far_slots_, kFarSlotsBytes);
}

Shape* MockHost::add_shape(const char* name, const Shape& layout) {
  const Locked locked(mutex_);
  return named_shapes_.emplace_back(new (allocate_low(sizeof(Shape))) Shape(layout), name).first;
}

RootSet* MockHost::create_set(RootSet::Kind kind) {
  const Locked locked(mutex_);
  return sets_.emplace_back(RootSet::create(kind));
}

const Shape* MockHost::node_owned_by(RootSet* set) {
  Shape layout = *shapes.node;
  layout.owner = set;
  return add_shape("OwnedNode", layout);
}

void MockHost::scan_thread(Thread& thread, ThreadRootVisitor& visitor) {
  before_thread_scan();
  auto& mutator = static_cast<Mutator&>(thread);
  for (Object*& root : mutator.registers) visitor.visit(&root);
  if (mutator.running_set != nullptr) visitor.reach(*mutator.running_set);
}

// As a VM does, so that a collector that reads a dead object's shape goes wrong.
void MockHost::after_collection(const StoppedWorld& /*world*/) {
  std::erase_if(named_shapes_, [](const auto& named) {
    const auto* owner = static_cast<const RootSet*>(static_cast<void*>(named.first->owner));
    const bool dead = owner != nullptr && owner->is_dead();
    if (dead) free_low(named.first, sizeof(Shape));
    return dead;
  });
}

bool MockHost::is_shape(const Shape* shape) const {
  return std::ranges::any_of(named_shapes_, [&](const auto& named) { return named.first == shape; });
}

std::string MockHost::shape_name(const Shape& shape) const {
  return std::ranges::find_if(named_shapes_, [&](const auto& named) { return named.first == &shape; })->second;
}

std::string MockHost::field_name(const Object& /*holder*/, uint32_t offset) const {
  return fmt::format("slot{}", (offset - kFirstSlot) / sizeof(Slot));
}

Mutator::Mutator() {
  attach();
  attach_mutator(*this);
}

Mutator::~Mutator() {
  detach_mutator(*this);
  detach();
}

Object* Mutator::make(const Shape* shape, uint32_t id, uint32_t length) {
  poll();
  const bool is_array = shape->kind == ShapeKind::kPrimitiveArray || shape->kind == ShapeKind::kReferenceArray;
  const size_t size = is_array ? array_size(*shape, length) : align_up(shape->base_size + length * sizeof(Slot), 8);
  Object* object = allocate_fast(*this, size);
  if (object == nullptr) object = allocate_slow(*this, size);
  if (object == nullptr) return nullptr;
  WINNOW_CHECK(object->header().bits() == 0 && object->field<uint64_t>(size - 8) == 0);
  object->header_word().store(Header(low_address(shape), 0).bits(), kRelaxed);
  if (is_array) object->field<uint32_t>(kArrayLengthOffset) = length;
  if (shape->kind == ShapeKind::kExtended) {
    object->field<Extension>(kExtensionOffset) = {static_cast<uint32_t>(size), length};
  }
  if (size > Header::kSize) object->field<uint32_t>(kIdOffset) = id;
  return object;
}

Object* Mutator::make_reference(const Shape* shape, uint32_t id, size_t referent) {
  Object* reference = make(shape, id);
  if (reference != nullptr) store(*this, reference, kReferent, registers[referent]);
  return reference;
}

void Mutator::churn(const MockHost& host, uint64_t pauses) {
  for (const uint64_t end = pause_count() + pauses; pause_count() < end;) {
    WINNOW_CHECK(make(host.shapes.bytes, 0, 16 * kKiB) != nullptr);
  }
}

uint64_t pause_count() {
  uint64_t count = 0;
  for (const CycleReport& cycle : cycle_reports()) count += cycle.count;
  return count;
}

uint64_t cycle_count(std::string_view name) {
  const std::vector<CycleReport> cycles = cycle_reports();
  const auto found = std::ranges::find(cycles, name, &CycleReport::name);
  WINNOW_CHECK(found != cycles.end());
  return found->count;
}

int64_t counter_value(std::string_view name) {
  const auto found = std::ranges::find(all_counters(), name, &Counter::name);
  WINNOW_CHECK(found != all_counters().end());
  return (*found)->value();
}

}  // namespace winnow::gc::test

#ifdef __SANITIZE_ADDRESS__
// TBB frees the last arena's observer lazily, and until then refers to it only from memory that the sanitizer skips.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:tbb::detail::r1::observe";
}
#endif
