#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "support/bits.h"
#include "support/check.h"

namespace winnow {

// Address space for a table that lasts as long as the process. A page costs memory only once it is written.
inline void* reserve_zeroed(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    exit_with_error(fmt::format("Could not reserve {} MiB of address space: {}", bytes / kMiB, std::strerror(errno)));
  }
  return memory;
}

}  // namespace winnow
