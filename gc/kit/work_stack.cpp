#include "gc/kit/work_stack.h"

#include <iterator>
#include <utility>

#include "gc/kit/stress.h"
#include "support/counter.h"

namespace winnow::gc {
namespace {

Counter overflows{"gc.mark_stack_overflows"};

constexpr size_t kCapacityUnderStress = 16;

}  // namespace

WorkStack::WorkStack() : limit_(top + (stress_chance(4) ? kCapacityUnderStress : kCapacity - kHeadroom)) {}

void WorkStack::overflow() {
  overflows.add();
  spill(buffered() / 2);
}

void WorkStack::spill(size_t count) {
  if (count == 0) return;
  segments_.emplace_back(buffer_.data(), buffer_.data() + count);
  top = std::copy(buffer_.data() + count, top, buffer_.data());
}

void WorkStack::refill() {
  if (buffered() != 0 || segments_.empty()) return;
  top = std::ranges::copy(segments_.back(), top).out;
  segments_.pop_back();
}

void WorkStack::push_slots(std::span<Slot> slots) {
  for (size_t left = slots.size(); left > 0;) {
    const size_t count = std::min(left, slot_runs::kLongest);
    left -= count;
    push(slot_runs::pack(&slots[left], count));
  }
}

WorkStack::Segments WorkStack::take_older_half() {
  if (segments_.empty()) spill(buffered() / 2);
  const auto middle = segments_.end() - std::ssize(segments_) / 2;
  Segments older(std::make_move_iterator(segments_.begin()), std::make_move_iterator(middle));
  segments_.erase(segments_.begin(), middle);
  return older;
}

WorkStack::Segments WorkStack::take_all() {
  spill(buffered());
  return std::exchange(segments_, {});
}

void WorkStack::add(Segments segments) { std::ranges::move(segments, std::back_inserter(segments_)); }

}  // namespace winnow::gc
