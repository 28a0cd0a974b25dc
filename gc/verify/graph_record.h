// A collection may move objects, but must leave the strongly reachable graph as it was. This notices a reference
// that is sound in itself, yet leads to the wrong object: a stale one, say, to where another object now starts.
#pragma once

#include <cstdint>
#include <vector>

#include "memory/object.h"
#include "memory/side_table.h"

namespace winnow::gc {

// A fingerprint of each stable edge, in the order of the walk.
using GraphRecord = std::vector<uint32_t>;

// Numbers objects in the order in which a walk meets them, which does not depend on their addresses.
class Fingerprinter {
 public:
  explicit Fingerprinter(Span heap) : numbers_(heap) {}

  uint32_t operator()(const Object* target) {
    if (target == nullptr) return 0;
    uint32_t& number = numbers_[target->address()];
    if (number != 0) return number;
    number = ++count_;
    const Shape& shape = target->shape();
    constexpr uint32_t kOddMultiplier = 0x9e3779b1;
    return number + static_cast<uint32_t>(low_address(&shape) + target->size(shape) * kOddMultiplier) * kOddMultiplier;
  }

 private:
  SideTable<uint32_t, kObjectAlignmentShift> numbers_;
  uint32_t count_ = 0;
};

}  // namespace winnow::gc
