// A worker's private stack of tracing work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "memory/slot.h"

namespace winnow::gc {

// An entry is an address, whose meaning is the tracer's, or a run of slots: an address with a count above it.
namespace slot_runs {

constexpr unsigned kCountShift = 48;
constexpr size_t kLongest = size_t{1} << 15;

constexpr bool is_run(uintptr_t entry) { return (entry >> kCountShift) != 0; }
inline uintptr_t pack(const Slot* first, size_t count) {
  return reinterpret_cast<uintptr_t>(first) | count << kCountShift;
}
inline std::span<Slot> unpack(uintptr_t entry) {
  return {reinterpret_cast<Slot*>(entry & ((uintptr_t{1} << kCountShift) - 1)), entry >> kCountShift};
}

}  // namespace slot_runs

// The tracing loop keeps `top` in a register, and checks for room once for each object.
struct WorkStack {
  // While top <= limit, this many entries can be pushed.
  static constexpr size_t kHeadroom = 256;

  WorkStack() { grow(); }

  size_t size() const { return top - bottom; }
  bool empty() const { return top == bottom; }

  void make_room() {
    if (top > limit) [[unlikely]] {
      grow();
    }
  }
  void push(uintptr_t entry) {
    make_room();
    *top++ = entry;
  }
  void push(std::span<const uintptr_t> entries) {
    for (const uintptr_t entry : entries) push(entry);
  }
  // The first slots end on top.
  void push_slots(std::span<Slot> slots) {
    for (size_t left = slots.size(); left > 0;) {
      const size_t count = std::min(left, slot_runs::kLongest);
      left -= count;
      push(slot_runs::pack(&slots[left], count));
    }
  }
  // In a depth-first trace, the oldest entries lead to the most work.
  std::vector<uintptr_t> take_oldest(size_t count) {
    bottom += count;
    return {bottom - count, bottom};
  }

  uintptr_t* bottom = nullptr;
  uintptr_t* top = nullptr;
  uintptr_t* limit = nullptr;

 private:
  [[gnu::noinline]] void grow() {
    const size_t capacity = 2 * size() + 8 * kHeadroom;
    auto larger = std::make_unique_for_overwrite<uintptr_t[]>(capacity);
    top = std::copy(bottom, top, larger.get());
    bottom = larger.get();
    limit = bottom + capacity - kHeadroom;
    memory_ = std::move(larger);
  }

  std::unique_ptr<uintptr_t[]> memory_;
};

}  // namespace winnow::gc
