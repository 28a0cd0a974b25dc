#include "support/bytes.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace winnow {
namespace {

TEST(Bytes, MoveLikeMemmoveAtEveryDistanceNearAPage) {
  std::vector<char> before(40'000);
  std::iota(before.begin(), before.end(), 0);
  for (size_t at = 0; at < before.size(); at += 251) before[at] = static_cast<char>(at / 251);
  constexpr int kFrom = 16'000;
  for (const size_t count : {0, 2048, 2049, 4096, 9001}) {
    for (int distance = -3 * 4096; distance <= 3 * 4096; distance += 4096) {
      for (int to = kFrom + distance - 2; to < kFrom + distance + 34; to++) {
        std::vector<char> expected = before;
        std::vector<char> actual = before;
        std::memmove(&expected[to], &expected[kFrom], count);
        move_bytes(&actual[to], &actual[kFrom], count);
        ASSERT_EQ(actual, expected) << count << " bytes to " << to;
      }
    }
  }
}

}  // namespace
}  // namespace winnow
