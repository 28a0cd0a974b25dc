#include "memory/address_space.h"

#include <sys/mman.h>

#include "memory/heap_limit.h"
#include "support/atomic.h"
#include "support/machine.h"

namespace winnow {
namespace {

constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* pointer(uintptr_t address) { return reinterpret_cast<void*>(address); }

void unmap(Span span) {
  if (!span.empty()) munmap(pointer(span.start), span.size());
}

}  // namespace

void prefer_huge_pages(Span span) { madvise(pointer(span.start), span.size(), MADV_HUGEPAGE); }

void touch_pages(Span span) {
  const size_t step = page_size();
  for (uintptr_t page = span.start; page < span.end; page += step) atomic_at<uint8_t>(page).store(0, kRelaxed);
}

void discard_pages(Span span) { madvise(pointer(span.start), span.size(), MADV_DONTNEED); }

Reservation Reservation::anywhere(size_t bytes) {
  bytes = align_up(bytes, page_size());
  void* memory = mmap(nullptr, bytes + kHugePageSize, PROT_READ | PROT_WRITE, kFlags, -1, 0);
  if (memory == MAP_FAILED) return {};
  const auto mapped = reinterpret_cast<uintptr_t>(memory);
  const uintptr_t start = align_up(mapped, kHugePageSize);
  unmap({mapped, start});
  unmap({start + bytes, mapped + bytes + kHugePageSize});
  return Reservation({start, start + bytes});
}

Reservation Reservation::at(uintptr_t address, size_t bytes) {
  // The address is a hint, which the kernel follows if the range is free.
  void* memory = mmap(pointer(address), bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0);
  if (memory == MAP_FAILED) return {};
  const auto start = reinterpret_cast<uintptr_t>(memory);
  Reservation mapped({start, start + bytes});
  return start == address ? std::move(mapped) : Reservation();
}

Reservation::~Reservation() { unmap(span_); }

size_t largest_heap() { return kWideReferences ? 4096 * kGiB - kHugePageSize : kLargestNarrowHeap; }

Reservation reserve_heap(size_t bytes, uintptr_t lowest) {
  heap_base = 0;
  for (uintptr_t start = lowest; start < kZeroBasedLimit && start + bytes <= kZeroBasedLimit; start += kGiB) {
    Reservation heap = Reservation::at(align_down(start, kHugePageSize), bytes);
    if (!heap.span().empty()) return heap;
  }
  Reservation heap = Reservation::anywhere(bytes);
  heap_base = heap.span().start - kHugePageSize;
  return heap;
}

}  // namespace winnow
