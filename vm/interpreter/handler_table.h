// The interpreter's handlers, as offsets into its code.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "vm/register_form/instruction.h"

namespace winnow::vm {

// Which of an operation's handlers.
enum class Variant : uint8_t {
  kPlain,
  kImmediate,
  kFromInt,
  kFromLong,
  kFromFloat,
  kFromDouble,  // kConvert
  kCounting,    // kLoop and kGoto, when there is a compiler
  kBackEdge,    // kGoto that does its kLoop's work
  kDense,       // kSwitch
  kSpecial,     // a volatile store, or a read of a referent
  kCount,
};

// Handlers that belong to no instruction of the register form.
enum class Stub : uint8_t {
  kLink,
  // Calls, by how they find their callee.
  kCallStatic,
  kCallDirect,
  kCallWithAppendix,
  kCallVirtual,
  kCallInterface,
  // Entries to a method whose frame has just been pushed.
  kTranslate,
  kNative,
  kAbstract,
  kLinker,
  kCompiled,
  // Where the first frame of an activation returns to.
  kExit,
  kCount,
};

class HandlerTable {
 public:
  static constexpr int32_t kMissing = INT32_MIN;

  // Two handlers that may have one that does the work of both.
  struct Pair {
    int32_t first, second;
    bool operator==(const Pair&) const = default;
  };

  HandlerTable() { operations_.fill(kMissing); }

  int32_t& operator()(Op op, BasicType type = BasicType::kVoid, Variant variant = Variant::kPlain) {
    const size_t row = static_cast<size_t>(op) * kTypes.size() + kTypes.find(static_cast<char>(type));
    return operations_[row * static_cast<size_t>(Variant::kCount) + static_cast<size_t>(variant)];
  }
  int32_t& operator()(Stub stub) { return stubs_[std::to_underlying(stub)]; }

  int32_t& operator()(Pair pair) {
    Fusion& fusion = find(pair);
    fusion.pair = pair;
    return fusion.handler;
  }
  // The first handler, if the pair has none of its own.
  int32_t fused(Pair pair) { return find(pair).handler != kMissing ? find(pair).handler : pair.first; }

  // A stub as an instruction, for a method's entry.
  const Instruction* entry(Stub stub) const { return &entries_[std::to_underlying(stub)]; }
  // A call that is followed by kExit.
  const Instruction* exit_call() const { return entry(Stub::kExit) - 2; }
  void make_entries() {
    for (size_t stub = 0; stub < stubs_.size(); ++stub) entries_[stub].handler = stubs_[stub];
  }

 private:
  struct Fusion {
    Pair pair{};
    int32_t handler = kMissing;
  };

  Fusion& find(Pair pair) {
    for (uint32_t index = (pair.first * 0x9E3779B1U + pair.second * 0x85EBCA6BU) >> 16;; ++index) {
      Fusion& fusion = fusions_[index % fusions_.size()];
      if (fusion.handler == kMissing || fusion.pair == pair) return fusion;
    }
  }

  static constexpr std::string_view kTypes = "VILJZBCSFD";

  std::array<int32_t, static_cast<size_t>(Op::kArguments) * kTypes.size() * static_cast<size_t>(Variant::kCount)>
      operations_;
  std::array<Fusion, 2048> fusions_;  // open addressing
  std::array<int32_t, static_cast<size_t>(Stub::kCount)> stubs_{};
  std::array<Instruction, static_cast<size_t>(Stub::kCount)> entries_{};
};

inline HandlerTable handlers;

}  // namespace winnow::vm
