// A host without Java: a few shapes, and threads whose roots are an array of registers.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "gc/api/access.h"
#include "gc/api/heap.h"
#include "threads/mutex.h"

namespace winnow::gc::test {

// Every object but an empty one has an id here, and its slots or elements from kFirstSlot on.
constexpr size_t kIdOffset = 12;
constexpr size_t kFirstSlot = 16;
constexpr size_t slot_offset(size_t index) { return kFirstSlot + index * sizeof(Slot); }

// A reference object's slots are its referent, `next` and a strong one.
constexpr size_t kReferent = slot_offset(0);
constexpr size_t kNext = slot_offset(1);
constexpr size_t kTimestamp = 48;
constexpr size_t kWideSlots = 100;
constexpr size_t kOwnedSetOffset = 8;  // in a loader
constexpr size_t kExtensionOffset = 16;
constexpr size_t kFirstExtraSlot = 24;

inline uint32_t id_of(const Object* object) { return object->field<uint32_t>(kIdOffset); }

struct Shapes {
  const Shape *empty, *node, *wide, *loader, *extended, *bytes, *array, *soft, *weak, *final, *phantom;
};

// Creates the heap with these -XX settings, over small defaults and with the verifier on.
class MockHost final : public Host {
 public:
  explicit MockHost(const std::vector<std::string>& options);
  ~MockHost();
  MockHost(const MockHost&) = delete;
  MockHost& operator=(const MockHost&) = delete;

  RootSet* create_set(RootSet::Kind kind);
  // Like `node`, and unloaded with the set.
  const Shape* node_owned_by(RootSet* set);

  void scan_thread(Thread& thread, ThreadRootVisitor& visitor) override;
  ReferenceLayout reference_layout() const override { return {kReferent, kNext, kTimestamp}; }
  int64_t soft_clock_ms() const override { return clock_ms.load(kRelaxed); }
  void after_collection(const StoppedWorld& world) override;
  bool is_shape(const Shape* shape) const override;
  std::string shape_name(const Shape& shape) const override;
  std::string field_name(const Object& holder, uint32_t offset) const override;

  Shapes shapes{};
  Atomic<int64_t> clock_ms;
  std::function<void()> before_thread_scan = [] {};

 private:
  Shape* add_shape(const char* name, const Shape& layout);

  Mutex mutex_;
  std::vector<std::pair<Shape*, const char*>> named_shapes_;
  std::vector<RootSet*> sets_;
  uint32_t* far_slots_;
};

// Attaches the calling thread while it lives.
class Mutator : public Thread {
 public:
  Mutator();
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  // Null if the heap is full. `length` is for arrays and extended objects.
  Object* make(const Shape* shape, uint32_t id, uint32_t length = 0);
  // Makes a reference to what register `referent` holds.
  Object* make_reference(const Shape* shape, uint32_t id, size_t referent);
  // Allocates garbage until that many more pauses have happened.
  void churn(const MockHost& host, uint64_t pauses);

  std::array<Object*, 16> registers{};
  RootSet* running_set = nullptr;
};

uint64_t pause_count();
uint64_t cycle_count(std::string_view name);
int64_t counter_value(std::string_view name);

// A test's collector is a value of -XX:GC, which further " -XX:" options may follow.
std::vector<std::string> with_collector(std::vector<std::string> options, std::string_view collector);
std::string test_name_of(const std::string& collector);
// The one that WINNOW_TEST_GC names, as winnow-lab check-collector does; or else every one that collects.
std::vector<std::string> collectors_to_check();

inline const std::vector<std::string> kCollectors = collectors_to_check();
// Those whose objects survive a collection before they are old, those that use the kit's Evacuation, those with a
// nursery and an old space, and those that mark concurrently.
inline const std::vector<std::string> kAgeingCollectors{"semispace", "scramble", "scavenge", "cms", "region", "immix"};
inline const std::vector<std::string> kEvacuatingCollectors{"semispace", "scramble", "scavenge", "cms", "region"};
inline const std::vector<std::string> kGenerationalCollectors{"scavenge", "cms", "region"};
inline const std::vector<std::string> kConcurrentCollectors{"cms", "region", "concurrent-copy"};

class CollectorTest : public testing::TestWithParam<std::string> {
 protected:
  static std::vector<std::string> with(std::vector<std::string> options = {}) {
    return with_collector(std::move(options), GetParam());
  }
};

#define WINNOW_TEST_ON(suite, collectors)                            \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::ValuesIn(collectors), \
                           [](const auto& info) { return test_name_of(info.param); })

}  // namespace winnow::gc::test
