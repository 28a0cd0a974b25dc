#pragma once

#include <cstdint>

namespace winnow {

// A thread-local allocation buffer. The bytes in [top, end) are zero, so allocation writes only the header.
struct Tlab {
  uintptr_t top = 0;
  uintptr_t end = 0;
};

}  // namespace winnow
