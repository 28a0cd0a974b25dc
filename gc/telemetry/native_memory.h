// The process's memory outside the heap.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace winnow::gc {

// Sizes in bytes, each with its place in the statistics file, such as "/memory/peak_resident_bytes". jemalloc's
// are there if the launcher brought it.
std::vector<std::pair<const char*, size_t>> native_memory();

}  // namespace winnow::gc
