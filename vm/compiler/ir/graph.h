// The compiler's IR: basic blocks of nodes in SSA form.
//
// It has no exception edges and no handlers. Whatever is rare (a failed check, a caught exception, code that has
// never run, a receiver that the profile has not seen) takes a *side exit*: the node's FrameState is turned into
// interpreter frames, which finish the activation. Nothing outside a frame ever invalidates it.
//
// A successor of a branch or a switch has one predecessor, so there are no critical edges.
#pragma once

#include <cstdint>
#include <deque>
#include <memory_resource>
#include <span>
#include <vector>

#include "memory/fast_path_recorder.h"
#include "vm/register_form/register_form.h"
#include "vm/runtime/handle.h"

namespace winnow::vm::jit {

struct Block;
struct Node;

// clang-format off
enum class Opcode : uint8_t {
  // These belong to no block.
  kConstant,         // `value`
  kObject,           // `object`; `value` is its root cell, once it has one
  kThread,

  // These have no effect, so they go if they are not used.
  kParameter,        // number `value`
  kPhi,
  kBinary,           // `arithmetic`
  kMultiplyHigh,
  kCompare,          // three ways; `value` if unordered
  kNegate,
  kConvert,          // to `memory`
  kBitcast,
  kAbsolute, kSquareRoot, kFloor, kCeiling, kRoundToEven, kFusedMultiplyAdd,
  kBitCount, kLeadingZeros, kTrailingZeros, kReverseBytes,
  kRotateRight,      // by `value`
  kEncode, kDecode,  // to and from a Slot's bits
  kSelect,           // (left, right, if true, if false) by `condition`
  kAddress,          // (base, index or null): base + (index << scale) + value. So too for each access below.
  kLoad,             // of a `memory`
  kLoadReference,    // * through the barrier `path`
  kLoadRoot,         // * (cell)
  kInstanceOf,       // * (object) of the class `value`

  kStore,            // (base, index, value)
  kExchange, kFetchAdd,
  kCompareExchange,  // (base, index, expected, value): the value found
  kWriteReference,   // * (holder, index, operands of the barrier `path`)
  kFence, kOrder, kSpinWait,  // kOrder emits nothing, and no load moves past it
  kKeepAlive,
  kCallLeaf,         // the C function `value`, which reaches no safepoint

  // These have a FrameState.
  kGuard,            // (left, right): exits unless `condition` holds
  kCheckCast,        // * (object) to the class `value`
  kCheckStore,       // * (array, object)
  kLoopEntry,        // where hoisted checks go, and their state; null if they have failed before
  kPoll,
  kStackCheck,
  kNew,              // * of the class `value`
  kNewArray,         // * (length)
  kLock,             // * (object) of the class `value`, if that is known
  kUnlock,           // * the same, and in a brief section (object, its kLock)
  kInterfaceTarget,  // * (receiver's class) for the selector `value`
  kCall,             // (method, arguments...)
  kCallRuntime,      // the C function `value`, given the thread and then the inputs

  // These end a block.
  kExit,
  kJump,
  kBranch,           // (left, right): to the first successor if `condition` holds
  kSwitch,           // (index), which is within `cases`
  kReturn,
  kUnreachable,
};  // * Lowering replaces it.

// Each is next to its negation. Floating-point operands take only kEqual, kAbove and kAboveOrEqual, which fail when
// they are unordered, and their negations.
enum class Condition : uint8_t {
  kEqual, kNotEqual, kLess, kGreaterOrEqual, kGreater, kLessOrEqual,
  kBelow, kAboveOrEqual, kAbove, kBelowOrEqual,
};
// clang-format on

constexpr Condition operator!(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }
constexpr bool is_floating_point(BasicType type) { return type == BasicType::kFloat || type == BasicType::kDouble; }

// One method's part in a compilation: the root, or a callee inlined at one call.
struct InlineScope {
  RegisterForm* form;
  const InlineScope* caller;
  const Instruction* call;  // in the caller
  uint32_t index;
};

// What the interpreter needs in order to go on. Registers that are left out cannot be read on the way.
struct FrameState {
  enum Purpose : uint8_t {
    kResume,  // run the instruction, and count the exit towards a recompilation
    kFail,    // run the instruction, which will throw
    kThrow,   // handle what the instruction has thrown
  };
  struct Binding {
    Register where;
    Node* value;
  };

  const InlineScope* scope;
  const Instruction* pc;
  FrameState* caller;
  std::span<Binding> bindings;
  Purpose purpose;
  bool has_handler;               // in this frame or a caller's
  uint32_t visited_in = 0;        // the last pass that saw it
  bool holds_brief_lock = false;  // brief_locks.cpp
};

// Which accesses may touch the same memory: a Field's low address, an array's BasicType, or one of these.
using Alias = uint32_t;
constexpr Alias kAnyMemory = 0;
constexpr Alias kImmutableMemory = 1;
constexpr Alias kUncheckedMemory = 2;  // a load that only its caller's logic makes safe
constexpr Alias kNoMemory = 3;

struct TypeFact {
  const Block* where;  // it holds in the blocks that this dominates; everywhere if null
  Class* type;
  bool is_exact;
  const TypeFact* next;
};

struct Node {
  bool is_floating() const { return opcode <= Opcode::kThread; }
  bool is_constant() const { return opcode == Opcode::kConstant; }
  bool has_effect() const { return opcode >= Opcode::kStore; }
  template <class T>
  T* pointer() const {
    return reinterpret_cast<T*>(value);
  }

  // Each takes a Node*&.
  template <class Visit>
  void for_each_input(Visit visit) {
    for (Node*& input : inputs) {
      if (input != nullptr) visit(input);
    }
  }
  template <class Visit>
  void for_each_state_value(Visit visit) {
    for (FrameState* frame = state; frame != nullptr; frame = frame->caller) {
      for (FrameState::Binding& binding : frame->bindings) visit(binding.value);
    }
  }
  template <class Visit>
  void for_each_use(Visit visit) {
    for_each_input(visit);
    for_each_state_value(visit);
  }

  Opcode opcode;
  BasicType type;                       // a register type, or kVoid. An int's upper half is zero.
  BasicType memory = BasicType::kVoid;  // in a load, kBoolean means a byte without a sign
  Op arithmetic = Op::kAdd;
  Condition condition = Condition::kEqual;
  uint8_t scale = 0;
  uint8_t stable_dimensions = 0;  // kObject: how deep its elements are @Stable
  bool is_never_null : 1 = false;
  bool input_is_not_null : 1 = false;
  bool cannot_overflow : 1 = false;   // kBinary: an increment of something known to be less than something
  bool only_checks_sign : 1 = false;  // kGuard: a bounds check whose index is known to be less than the length
  bool is_array_length : 1 = false;
  bool is_brief : 1 = false;    // kLock and kUnlock: of a section that reaches no safepoint
  bool is_barrier : 1 = false;  // for listings
  Alias alias = kAnyMemory;
  uint32_t id = 0;
  uint32_t use_count = 0;  // as of the last remove_dead_nodes
  int64_t value = 0;       // an int is sign-extended here
  std::span<Node*> inputs;
  FrameState* state = nullptr;
  Block* block = nullptr;
  Node* replacement = nullptr;  // its uses are yet to be redirected there
  const TypeFact* facts = nullptr;
  const FastPath* path = nullptr;
  Handle object;
};

inline Node* resolved(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

struct Block {
  explicit Block(std::pmr::memory_resource* arena) : phis(arena), nodes(arena), predecessors(arena), successors(arena) {
    nodes.reserve(4);
    predecessors.reserve(2);
    successors.reserve(2);
  }

  Node* terminator() const { return nodes.back(); }
  size_t index_of_predecessor(const Block* predecessor) const;
  void remove_predecessor(size_t index);

  std::pmr::vector<Node*> phis;  // a phi has an input for each predecessor
  std::pmr::vector<Node*> nodes;
  std::pmr::vector<Block*> predecessors;
  std::pmr::vector<Block*> successors;
  std::vector<uint32_t> cases;  // kSwitch: a successor for each index
  bool is_cold = false;

  uint32_t order = 0;  // only a loop's back edge leads to a block that is no later
  // While the graph is built: a block that dominates this one, and how many do.
  Block* dominator = nullptr;
  uint32_t depth = 0;
};

Block* common_dominator(Block* a, Block* b);

class Graph {
 public:
  Node* new_node(Opcode opcode, BasicType type, std::span<Node* const> inputs);
  Block* new_block();
  template <class T>
  std::span<T> allocate(size_t count) {
    return {static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T))), count};
  }
  template <class T>
  T* create(const T& initial) {
    return new (allocate<T>(1).data()) T(initial);
  }

  void append_input(Node* node, Node* input);
  static void connect(Block* from, Block* to);
  // Sorts the blocks by their order, drops those that cannot be reached, and numbers the rest from zero.
  void put_in_order();

  uint32_t node_count() const { return node_count_; }

  std::vector<Block*> blocks;  // the entry is first
  std::vector<const InlineScope*> scopes;
  uint32_t passes = 0;

 private:
  std::pmr::monotonic_buffer_resource arena_{64 * kKiB};
  std::deque<Block> block_storage_;
  uint32_t node_count_ = 0;
};

}  // namespace winnow::vm::jit
