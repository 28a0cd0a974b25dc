// What is held weakly: reference objects, weak roots, monitors and classes.
#include <algorithm>

#include "tests/unit/gc/mock_host.h"
#include "threads/locking.h"

namespace winnow::gc::test {
namespace {

class WeakHolding : public CollectorTest {
 protected:
  void collect_all() { collect(thread, Request::kExplicit); }
  Object* referent(size_t index) { return peek_weak(thread, registers[index], kReferent); }

  std::vector<uint32_t> take_pending() {
    std::vector<uint32_t> ids;
    while (const Object* reference = take_pending_reference(thread)) ids.push_back(id_of(reference));
    EXPECT_FALSE(has_pending_references());
    std::ranges::sort(ids);
    return ids;
  }

  // Registers 1 to 3 refer to one node, which register 0 holds.
  void refer_in_three_ways() {
    registers[0] = thread.make(shapes.node, 100);
    registers[1] = thread.make_reference(shapes.weak, 1, 0);
    registers[2] = thread.make_reference(shapes.final, 2, 0);
    registers[3] = thread.make_reference(shapes.phantom, 3, 0);
  }

  void expect_death_in_order(FunctionRef<void()> run_collection) {
    refer_in_three_ways();
    RootCell* cell = host.create_set(RootSet::Kind::kWeak)->allocate();
    store_root(thread, cell, registers[0]);
    run_collection();
    EXPECT_TRUE(referent(1) == registers[0] && referent(2) == registers[0] && referent(3) == registers[0]);
    EXPECT_EQ(take_pending(), Ids{});

    registers[0] = nullptr;
    run_collection();
    EXPECT_EQ(take_pending(), (Ids{1, 2}));
    EXPECT_EQ(referent(1), nullptr);
    EXPECT_EQ(id_of(referent(2)), 100);
    EXPECT_EQ(load(thread, registers[2], kNext), registers[2]);
    EXPECT_EQ(load_weak_root(thread, cell), referent(3));

    run_collection();  // an inactive final reference is strong
    EXPECT_EQ(take_pending(), Ids{});
    store(thread, registers[2], kReferent, nullptr);
    run_collection();
    EXPECT_EQ(take_pending(), Ids{3});
    EXPECT_EQ(referent(3), nullptr);
    EXPECT_TRUE(is_cleared(cell));
  }

  using Ids = std::vector<uint32_t>;
  MockHost host{with({"+ExplicitGCInvokesConcurrent"})};
  const Shapes& shapes = host.shapes;
  Mutator thread;
  std::array<Object*, 16>& registers = thread.registers;
};
WINNOW_TEST_ON(WeakHolding, kCollectors);

TEST_P(WeakHolding, ObjectsDieInOrderOfStrength) {
  expect_death_in_order([&] { collect_all(); });
}

using WeakHoldingWhileYoung = WeakHolding;
WINNOW_TEST_ON(WeakHoldingWhileYoung, kAgeingCollectors);

TEST_P(WeakHoldingWhileYoung, YoungObjectsDieInOrderOfStrengthWithoutARequest) {
  expect_death_in_order([&] { thread.churn(host, 1); });
}

TEST_P(WeakHolding, ObjectsThatOnlyFinalizableOnesReachAreFinalizedWithThem) {
  registers[0] = thread.make(shapes.node, 100);
  registers[1] = thread.make_reference(shapes.final, 1, 0);
  Object* outer = thread.make(shapes.node, 101);
  store(thread, outer, slot_offset(0), std::exchange(registers[0], outer));
  registers[2] = thread.make_reference(shapes.final, 2, 0);
  registers[0] = nullptr;
  collect_all();
  EXPECT_EQ(take_pending(), (Ids{1, 2}));
}

TEST_P(WeakHolding, ThePendingQueueKeepsReferencesAlive) {
  refer_in_three_ways();
  registers[0] = nullptr;
  collect_all();
  registers.fill(nullptr);
  thread.churn(host, 2);
  collect_all();
  EXPECT_EQ(take_pending(), (Ids{1, 2}));
}

TEST_P(WeakHolding, SoftReferencesLastUntilUnusedOrNeeded) {
  for (const uint32_t index : {1, 2}) {
    registers[0] = thread.make(shapes.node, 100);
    registers[index] = thread.make_reference(shapes.soft, index, 0);
  }
  registers[0] = nullptr;
  collect_all();
  EXPECT_EQ(take_pending(), Ids{});
  host.clock_ms.store(registers[2]->field<int64_t>(kTimestamp) = 1000000, kRelaxed);
  collect_all();
  EXPECT_EQ(take_pending(), Ids{1});
  EXPECT_EQ(thread.make(shapes.bytes, 0, 64 * kMiB), nullptr);
  EXPECT_EQ(take_pending(), Ids{2});
}

TEST_P(WeakHolding, ManyReferencesAreEachJudgedOnce) {
  constexpr uint32_t kCount = 40000;
  registers[1] = thread.make(shapes.array, 0, 2 * kCount);
  Ids dead;
  for (uint32_t index = 0; index < kCount; ++index) {
    registers[0] = thread.make(shapes.node, index);
    Object* reference = thread.make_reference(shapes.weak, index, 0);
    store(thread, registers[1], slot_offset(index), reference);
    index % 3 == 0 ? store(thread, registers[1], slot_offset(kCount + index), registers[0]) : dead.push_back(index);
  }
  registers[0] = nullptr;
  collect_all();
  EXPECT_EQ(take_pending(), dead);
}

TEST_P(WeakHolding, AMonitorFollowsItsObject) {
  thread.make(shapes.bytes, 0, 100);
  registers[0] = thread.make(shapes.node, 1);
  const int32_t hash = identity_hash(thread, registers[0]);
  lock(thread, registers[0]);
  thread.churn(host, 2);
  collect_all();
  EXPECT_TRUE(unlock(thread, registers[0]));
  collect_all();
  EXPECT_EQ(identity_hash(thread, registers[0]), hash);
}

TEST_P(WeakHolding, AConditionalSetLivesExactlyWhileItIsReached) {
  std::array<RootSet*, 5> sets{};
  std::array<RootCell*, 5> cells{};
  for (size_t index = 0; index < sets.size(); ++index) {
    sets[index] = host.create_set(RootSet::Kind::kConditional);
    cells[index] = sets[index]->allocate();
    // A cycle through the set itself keeps nothing alive.
    store_root(thread, cells[index], thread.make(host.node_owned_by(sets[index]), index));
    if (index != 0) sets[index]->drop();
  }
  registers[0] = load_root(thread, cells[1]);
  registers[1] = thread.make(shapes.loader, 0);
  registers[1]->field<uint32_t>(kOwnedSetOffset) = low_address(sets[2]);
  thread.running_set = sets[3];
  store(thread, load_root(thread, cells[3]), slot_offset(0), load_root(thread, cells[4]));
  thread.churn(host, 2);
  collect_all();
  for (size_t index = 0; index < sets.size(); ++index) {
    ASSERT_FALSE(sets[index]->is_dead()) << index;
    EXPECT_EQ(id_of(load_root(thread, cells[index])), index);
  }

  sets[0]->drop();
  registers.fill(nullptr);
  thread.running_set = nullptr;
  collect_all();
  for (size_t index = 0; index < sets.size(); ++index) {
    EXPECT_TRUE(sets[index]->is_dead() && is_cleared(cells[index])) << index;
  }
  thread.churn(host, 2);
}

}  // namespace
}  // namespace winnow::gc::test
