// Where each value is live and where it is used, for the register allocator. A position numbers a node, in the
// graph's order of blocks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vm/compiler/ir/graph.h"

namespace winnow::vm::jit {

class LiveRanges {
 public:
  static constexpr uint32_t kNever = UINT32_MAX;

  struct Interval {
    uint32_t first = kNever;
    uint32_t last = 0;

    void include(uint32_t position) {
      first = std::min(first, position);
      last = std::max(last, position);
    }
  };
  struct Loop {
    Interval extent;
    uint32_t first_call = kNever;  // that is not cold
  };
  struct BlockRange {
    Interval extent;             // the first position is that of its phis
    std::vector<Node*> live_in;  // by id, without its own phis
    Loop loop;                   // the innermost; the whole graph if there is none
    bool is_loop_header = false;
  };

  explicit LiveRanges(const Graph& graph);

  const BlockRange& of(const Block* block) const { return blocks_[block->order]; }
  bool is_live_in(const Block* block, const Node* value) const;
  // Covers every position at which the value is live or is written.
  Interval hull(const Node* value) const { return hulls_[value->id]; }
  // The next position from `position` on at which the value is wanted in a register, on a path that is not cold.
  uint32_t next_use(const Node* value, uint32_t position) const;

 private:
  struct Use {
    const Block* block;
    uint32_t position;
    bool wants_register;
  };

  template <class Visit>
  void for_each_use(const Graph& graph, Visit visit);
  std::span<const Use> uses_of(const Node* value) const {
    return {uses_.data() + first_use_[value->id], uses_.data() + first_use_[value->id + 1]};
  }
  void find_loops(const Graph& graph);
  void extend_to_uses(Node* value);

  std::vector<BlockRange> blocks_;
  std::vector<Interval> hulls_;
  std::vector<Use> uses_;  // by value, and then by position
  std::vector<uint32_t> first_use_;
  std::vector<const Block*> pending_;
};

}  // namespace winnow::vm::jit
