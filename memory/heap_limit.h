#pragma once

#include "memory/address_space.h"
#include "memory/slot.h"

namespace winnow {

// All that a 32-bit reference can span.
constexpr uintptr_t kZeroBasedLimit = uintptr_t{1} << (32 + kObjectAlignmentShift);
// A base that is not zero lies one huge page below the heap.
constexpr size_t kLargestNarrowHeap = kZeroBasedLimit - kHugePageSize;

// What to tell a user who needs 64-bit references of a VM that has 32-bit ones.
constexpr const char* kWideReferencesRemedy =
    "That takes the VM with 64-bit references, which the launcher picks if it is there. The packages have it, and "
    "`scripts/build release` makes build-release/bin/winnow with it";

}  // namespace winnow
