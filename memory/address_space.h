// Virtual memory. A page costs nothing until it is first touched, so start-up does not grow with the heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/bits.h"

namespace winnow {

constexpr size_t kHugePageSize = 2 * kMiB;

// The addresses [start, end).
struct Span {
  uintptr_t start = 0;
  uintptr_t end = 0;

  size_t size() const { return end - start; }
  bool empty() const { return start == end; }
  bool contains(uintptr_t address) const { return address - start < size(); }
  // Splits off the first `bytes`.
  Span take(size_t bytes) {
    start += bytes;
    return {start - bytes, start};
  }
};

// Each of these takes whole pages.
void prefer_huge_pages(Span span);
void touch_pages(Span span);
void discard_pages(Span span);  // they read as zero afterwards

// Readable, writable, zeroed memory, aligned to a huge page.
class Reservation {
 public:
  Reservation() = default;
  // Both are empty on failure.
  static Reservation anywhere(size_t bytes);
  static Reservation at(uintptr_t address, size_t bytes);

  Reservation(Reservation&& other) noexcept : span_(std::exchange(other.span_, {})) {}
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(span_, other.span_);
    return *this;
  }
  ~Reservation();

  Span span() const { return span_; }

 private:
  explicit Reservation(Span span) : span_(span) {}
  Span span_;
};

// The largest heap that a Slot and a forwarding header can address.
size_t largest_heap();

// Reserves a heap at or above `lowest` and sets `heap_base`, to zero if there is room for that.
Reservation reserve_heap(size_t bytes, uintptr_t lowest);

}  // namespace winnow
