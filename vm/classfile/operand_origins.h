// Which instruction pushed each word of the operand stack, found by a forward data-flow analysis of verified code.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vm/classfile/class_file.h"

namespace winnow::vm {

class OperandOrigins {
 public:
  OperandOrigins(const ConstantPool& constants, Bytes code, std::span<const uint32_t> handler_bcis);

  // For the word `depth` below the top before the instruction at `bci`. Nothing if that depends on the path taken.
  std::optional<uint32_t> origin(uint32_t bci, size_t depth) const;
  // Whether some path to `bci` from the method's or a handler's start stores to this local variable.
  bool may_be_assigned(uint32_t bci, unsigned local) const;

 private:
  static constexpr uint32_t kUnknown = ~0U;

  struct State {
    std::vector<uint32_t> stack;
    uint64_t assigned = 0;  // the locals past these count as assigned
  };

  void flow_to(uint32_t bci, const State& state);
  void follow(uint32_t bci);
  void execute(uint32_t bci, State& state) const;

  const ConstantPool& constants_;
  Bytes code_;
  std::vector<std::optional<State>> states_;
  std::vector<uint32_t> pending_;
};

}  // namespace winnow::vm
