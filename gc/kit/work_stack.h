// A worker's private stack of tracing work.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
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

// The newest entries are in a small buffer, which overflows into segments, so no entry is dropped and the stack is
// never copied whole. The tracing loop keeps `top` in a register, and checks for room once for each object.
class WorkStack {
 public:
  // Oldest first.
  using Segments = std::vector<std::vector<uintptr_t>>;

  // After `make_room`, this many entries can be pushed.
  static constexpr size_t kHeadroom = 128;

  WorkStack();
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;

  bool has_at_least(size_t count) const { return !segments_.empty() || buffered() >= count; }

  const uintptr_t* bottom() const { return buffer_.data(); }
  const uintptr_t* limit() const { return limit_; }
  void make_room() {
    if (top > limit()) [[unlikely]] {
      overflow();
    }
  }
  // Brings the newest segment into an empty buffer.
  void refill();

  void push(uintptr_t entry) {
    make_room();
    *top++ = entry;
  }
  // The first slots end on top.
  void push_slots(std::span<Slot> slots);

  // In a depth-first trace, the oldest entries lead to the most work.
  Segments take_older_half();
  Segments take_all();
  void add(Segments segments);

  uintptr_t* top = buffer_.data();

 private:
  static constexpr size_t kCapacity = 2048;

  size_t buffered() const { return top - bottom(); }
  // Moves the buffer's oldest entries to a new segment.
  void spill(size_t count);
  void overflow();

  const uintptr_t* limit_;
  Segments segments_;
  std::array<uintptr_t, kCapacity> buffer_;
};

}  // namespace winnow::gc
