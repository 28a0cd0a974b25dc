// Sizes and alignment.
#pragma once

#include <cstddef>
#include <cstdint>

namespace winnow {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;
constexpr size_t kGiB = 1024 * kMiB;
constexpr size_t kCacheLineSize = 64;

// `alignment` is a power of two.
constexpr size_t align_down(size_t value, size_t alignment) { return value & ~(alignment - 1); }
constexpr size_t align_up(size_t value, size_t alignment) { return align_down(value + alignment - 1, alignment); }

}  // namespace winnow
