// A huge heap that is used only at its two ends: 128 GiB with 64-bit references, and 31 GiB with 32-bit ones.
#include <fstream>

#include "gc/kit/block_collector.h"
#include "gc/kit/heap_state.h"
#include "tests/unit/gc/mock_host.h"

namespace winnow::gc::test {
namespace {

constexpr size_t kHeapSize = (kWideReferences ? 128 : 31) * kGiB;
constexpr size_t kEndSize = 16 * kMiB;
constexpr uint32_t kLength = 2 * kBlockSize / sizeof(Slot);  // so the arrays are large objects
constexpr uint32_t kStride = 64;

// Allocation takes the lowest free block, and filling the heap to reach its top would commit it. So the test
// hides the blocks in the middle for a moment.
struct BlocksOf : BlockCollector {
  static Blocks* heap() { return &(dynamic_cast<BlockCollector&>(*heap_state->collector).*&BlocksOf::blocks_); }
};

size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  size_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes * kKiB;
}

// The register's array holds nodes, and the next register refers weakly to a large array that nothing holds.
void populate(const MockHost& host, Mutator& thread, size_t index) {
  thread.registers[index] = thread.make(host.shapes.bytes, 0, kBlockSize);
  thread.registers[index + 1] = thread.make_reference(host.shapes.weak, 0, index);
  thread.registers[index] = thread.make(host.shapes.array, 0, kLength);
  for (uint32_t element = 0; element < kLength; element += kStride) {
    Object* node = thread.make(host.shapes.node, index * kLength + element);
    store(thread, thread.registers[index], slot_offset(element), node);
  }
}

using SparseHeap = CollectorTest;
// Not a plug-in, which need not use Blocks.
const std::vector<std::string> kBlockCollectors{
    "semispace", "scramble", "scavenge", "cms", "region", "immix", "immix -XX:+StickyMarks", "concurrent-copy"};
WINNOW_TEST_ON(SparseHeap, kBlockCollectors);

TEST_P(SparseHeap, CollectsObjectsAtBothEnds) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer's own tables would be most of the memory";
#endif
  if (!kWideReferences && GetParam() == "scramble") GTEST_SKIP() << "it needs a spare bit in each reference";
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  const size_t resident_before = peak_resident_bytes();
  ASSERT_GT(resident_before, 0);
  const MockHost host(with({"MaxHeapSize=" + std::to_string(kHeapSize), "NewSize=5m", "+ExplicitGCInvokesConcurrent"}));
  Blocks* blocks = BlocksOf::heap();
  Mutator thread;
  constexpr size_t kLow = 0;
  constexpr size_t kHigh = 2;
  const auto element = [&](size_t array, uint32_t index) {
    return load(thread, thread.registers[array], slot_offset(index));
  };

  populate(host, thread, kLow);
  // Hidden blocks do not count as used, or a concurrent collector would start a cycle.
  const Span middle{blocks->extent().end, blocks->heap().end - kEndSize};
  blocks->set_kind(middle, BlockKind::kOld);
  while (thread.make(host.shapes.node, 0)->address() < middle.end) ASSERT_EQ(pause_count(), 0);
  populate(host, thread, kHigh);
  blocks->set_kind(middle, BlockKind::kFree);
  blocks->release({middle.start, middle.start});  // so that the search for free blocks starts there again
  ASSERT_EQ(pause_count(), 0);
  ASSERT_LT(element(kLow, 0)->address(), blocks->heap().start + kEndSize);
  ASSERT_GE(element(kHigh, 0)->address(), blocks->heap().end - kEndSize);
  ASSERT_GE(peek_weak(thread, thread.registers[kHigh + 1], kReferent)->address(), middle.end);

  // From here on, each end's nodes are held only from the other end.
  for (uint32_t index = 0; index < kLength; index += kStride) {
    Object* low = element(kLow, index);
    store(thread, thread.registers[kLow], slot_offset(index), element(kHigh, index));
    store(thread, thread.registers[kHigh], slot_offset(index), low);
  }
  const auto expect_intact_after = [&](FunctionRef<void()> run_collection) {
    Object* young = thread.make(host.shapes.node, 7);
    store(thread, thread.registers[kHigh], slot_offset(1), young);
    run_collection();
    EXPECT_EQ(id_of(element(kHigh, 1)), 7);
    for (uint32_t index = 0; index < kLength; index += kStride) {
      ASSERT_EQ(id_of(element(kLow, index)), kHigh * kLength + index);
      ASSERT_EQ(id_of(element(kHigh, index)), kLow * kLength + index);
    }
  };

  Object* const top = thread.registers[kHigh];
  const bool is_pinned = try_pin(thread, top);
  expect_intact_after([&] { thread.churn(host, 2); });
  expect_intact_after([&] { collect(thread, Request::kExplicit); });
  expect_intact_after([&] { collect(thread, Request::kLastDitch); });
  expect_intact_after([&] { thread.churn(host, 1); });
  EXPECT_EQ(peek_weak(thread, thread.registers[kLow + 1], kReferent), nullptr);
  EXPECT_EQ(peek_weak(thread, thread.registers[kHigh + 1], kReferent), nullptr);
  if (is_pinned) {
    ASSERT_EQ(thread.registers[kHigh], top);
    unpin(thread, top);
  }
  expect_intact_after([&] { collect(thread, Request::kLastDitch); });

  thread.registers.fill(nullptr);
  while (take_pending_reference(thread) != nullptr) {
  }
  collect(thread, Request::kLastDitch);
  EXPECT_LE(blocks->used(), 2 * kBlockSize);
  // A bit for each word of the heap would be 2 GiB, or 500 MiB.
  const size_t growth = peak_resident_bytes() - resident_before;
  RecordProperty("resident_mib", static_cast<int>(growth / kMiB));
  // How much garbage `churn` makes before a concurrent cycle ends depends on timing.
  EXPECT_LT(growth, 64 * kMiB + thread.bytes_granted.load(kRelaxed));
}

}  // namespace
}  // namespace winnow::gc::test
