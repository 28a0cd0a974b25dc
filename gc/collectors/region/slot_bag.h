// Slots in no order, and perhaps more than once. An entry takes four bytes, and growing copies nothing.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "memory/slot.h"

namespace winnow::gc {

class SlotBag {
 public:
  // Its slots' addresses differ only in their low bits.
  struct Chunk {
    template <class Visit>
    void for_each(Visit visit) const {
      for (uint32_t index = 0; index < count; ++index) {
        visit(reinterpret_cast<Slot*>((uint64_t{high} << 32 | low[index]) * sizeof(Slot)));
      }
    }

    uint32_t high = 0;
    uint32_t count = 0;
    std::array<uint32_t, 254> low;
  };

  void add(const Slot* slot) {
    const uint64_t number = reinterpret_cast<uintptr_t>(slot) / sizeof(Slot);
    auto open = std::ranges::find(open_, number >> 32, &Chunk::high);
    if (open == open_.end()) open = open_.insert(open, new_chunk(number >> 32));
    if ((*open)->count == (*open)->low.size()) *open = new_chunk(number >> 32);
    (*open)->low[(*open)->count++] = static_cast<uint32_t>(number);
    ++size_;
  }

  size_t size() const { return size_; }
  const std::vector<std::unique_ptr<Chunk>>& chunks() const { return chunks_; }

  // In address order, each once.
  std::vector<Slot*> distinct() const {
    std::vector<Slot*> slots;
    for (const auto& chunk : chunks_) chunk->for_each([&](Slot* slot) { slots.push_back(slot); });
    std::ranges::sort(slots);
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    return slots;
  }

 private:
  Chunk* new_chunk(uint32_t high) { return chunks_.emplace_back(std::make_unique<Chunk>(high)).get(); }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<Chunk*> open_;  // one for each value of `high`
  size_t size_ = 0;
};

}  // namespace winnow::gc
