// A buddy allocator over whatever part of the range was free at start-up. A request takes the smallest block that
// fits and gives the tail back, so nothing is lost to rounding. Free memory is always zero, and the lists live
// outside it, so a page that nobody uses is never touched.
#include "memory/low_space.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <set>

#include "support/bits.h"
#include "support/check.h"

namespace winnow {
namespace {

// Above an executable that is not position-independent, and below AddressSanitizer's shadow memory.
constexpr uintptr_t kStart = 256 * kMiB;
constexpr uintptr_t kEnd = kStart + 1536 * kMiB;
constexpr size_t kSmallestReservation = kMiB;
// Free blocks of this size go back to the kernel. It is a multiple of every page size.
constexpr size_t kReturnSize = 64 * kKiB;

void* pointer_to(uintptr_t address) { return reinterpret_cast<void*>(address); }

void return_to_kernel(uintptr_t start, size_t size) {
  WINNOW_CHECK(madvise(pointer_to(start), size, MADV_DONTNEED) == 0);
}

// Cuts a range into the largest blocks that are aligned to their size.
template <class Visit>
void for_each_block(uintptr_t start, uintptr_t end, Visit visit) {
  while (start < end) {
    const size_t size = std::min(size_t{1} << std::countr_zero(start), std::bit_floor(end - start));
    visit(start, size);
    start += size;
  }
}

class LowSpace {
 public:
  LowSpace() {
    for_each_block(kStart, kEnd, [this](uintptr_t start, size_t size) { reserve(start, size); });
  }

  void* allocate(size_t bytes) {
    const std::lock_guard guard(mutex_);
    for (size_t size = std::bit_ceil(bytes); size < kEnd; size *= 2) {
      std::set<uintptr_t>& blocks = free_blocks(size);
      if (blocks.empty()) continue;
      const uintptr_t start = blocks.extract(blocks.begin()).value();
      for_each_block(start + bytes, start + size,
                     [this](uintptr_t tail, size_t tail_size) { free_blocks(tail_size).insert(tail); });
      in_use_ += bytes;
      return pointer_to(start);
    }
    return nullptr;
  }

  void free(uintptr_t address, size_t bytes) {
    const std::lock_guard guard(mutex_);
    in_use_ -= bytes;
    for_each_block(address, address + bytes, [this](uintptr_t start, size_t size) {
      if (size >= kReturnSize) {
        return_to_kernel(start, size);
      } else {
        std::memset(pointer_to(start), 0, size);
      }
      merge(start, size);
    });
  }

  size_t in_use() {
    const std::lock_guard guard(mutex_);
    return in_use_;
  }

 private:
  std::set<uintptr_t>& free_blocks(size_t size) { return free_blocks_[std::countr_zero(size)]; }

  // Takes the block, or those of its parts that nobody else has mapped.
  void reserve(uintptr_t start, size_t size) {
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    void* const mapped = mmap(pointer_to(start), size, PROT_READ | PROT_WRITE, kFlags, -1, 0);
    if (mapped == pointer_to(start)) return merge(start, size);
    // Valgrind takes the address for a hint, and what it maps instead would fill the rest of the range.
    if (mapped != MAP_FAILED) munmap(mapped, size);
    if (size > kSmallestReservation) {
      reserve(start, size / 2);
      reserve(start + size / 2, size / 2);
    }
  }

  void merge(uintptr_t start, size_t size) {
    while (free_blocks(size).erase(start ^ size) != 0) {
      start &= ~size;
      size *= 2;
      if (size == kReturnSize) return_to_kernel(start, size);
    }
    free_blocks(size).insert(start);
  }

  std::mutex mutex_;
  std::array<std::set<uintptr_t>, 32> free_blocks_;  // by the logarithm of their size
  size_t in_use_ = 0;
};

LowSpace& low_space() {
  static auto* space = new LowSpace;
  return *space;
}

size_t rounded(size_t bytes) { return align_up(std::max<size_t>(bytes, 1), kLowAlignment); }

}  // namespace

void* allocate_low(size_t bytes) { return bytes < kEnd ? low_space().allocate(rounded(bytes)) : nullptr; }

void free_low(void* memory, size_t bytes) {
  if (memory != nullptr) low_space().free(low_address(memory), rounded(bytes));
}

size_t low_bytes_in_use() { return low_space().in_use(); }

}  // namespace winnow
