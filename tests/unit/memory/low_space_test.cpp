#include "memory/low_space.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>
#include <vector>

#include "support/bits.h"
#include "support/machine.h"

namespace winnow {
namespace {

size_t resident_pages(void* memory, size_t bytes) {
  std::vector<unsigned char> pages(bytes / page_size());
  EXPECT_EQ(mincore(memory, bytes, pages.data()), 0);
  return std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; });
}

TEST(LowSpace, PiecesAreZeroedAlignedAndDisjoint) {
  struct Piece {
    char* start;
    size_t size;
    char fill;
  };
  std::mt19937 random(1);
  std::vector<Piece> pieces;
  const size_t before = low_bytes_in_use();
  const auto free_one = [&] {
    std::swap(pieces[random() % pieces.size()], pieces.back());
    const Piece piece = pieces.back();
    pieces.pop_back();
    EXPECT_EQ(std::count(piece.start, piece.start + piece.size, piece.fill), piece.size);
    free_low(piece.start, piece.size);
  };
  for (int i = 0; i < 3000; i++) {
    const size_t limit = size_t{1} << random() % 19;
    const size_t size = random() % 2 == 0 ? limit : 1 + random() % limit;
    auto* start = static_cast<char*>(allocate_low(size));
    const auto address = reinterpret_cast<uintptr_t>(start);
    ASSERT_LE(address + size, 2 * kGiB);
    ASSERT_EQ(address % std::max(kLowAlignment, std::has_single_bit(size) ? size : 0), 0U);
    ASSERT_EQ(std::count(start, start + size, 0), size);
    pieces.push_back({start, size, static_cast<char>(1 + i % 100)});
    std::memset(start, pieces.back().fill, size);
    if (random() % 5 != 0) free_one();
  }
  while (!pieces.empty()) free_one();
  EXPECT_EQ(low_bytes_in_use(), before);
}

TEST(LowSpace, LargePiecesCostNothingUntilUsedOrOnceFreed) {
  void* piece = allocate_low(256 * kMiB);
  EXPECT_EQ(resident_pages(piece, 256 * kMiB), 0U);
  std::memset(piece, 1, kMiB);
  EXPECT_GT(resident_pages(piece, 256 * kMiB), 0U);
  free_low(piece, 256 * kMiB);
  EXPECT_EQ(resident_pages(piece, 256 * kMiB), 0U);
}

TEST(LowSpace, AFullSpaceGivesNullAndRecovers) {
  std::vector<void*> pieces;
  while (void* piece = allocate_low(kMiB)) pieces.push_back(piece);
  EXPECT_GT(pieces.size(), 1400U);
  EXPECT_EQ(allocate_low(SIZE_MAX), nullptr);
  for (void* piece : pieces) free_low(piece, kMiB);
  void* large = allocate_low(256 * kMiB);
  EXPECT_NE(large, nullptr);
  free_low(large, 256 * kMiB);
}

// Exits with zero if the space works around a page that was there first.
void allocate_around_foreign_page() {
  auto* page = reinterpret_cast<char*>(700 * kMiB);
  if (mmap(page, page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != page) std::_Exit(1);
  *page = 7;
  if (allocate_low(256 * kMiB) == nullptr) std::_Exit(2);
  size_t count = 0;
  for (; void* piece = allocate_low(kMiB); count++) {
    if (piece == page) std::_Exit(3);
  }
  std::_Exit(*page == 7 && count > 1200 ? 0 : 4);
}

TEST(LowSpaceDeathTest, LeavesAMappedRangeAlone) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process, which has not reserved the space
  EXPECT_EXIT(allocate_around_foreign_page(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace winnow
