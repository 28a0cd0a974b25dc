// Appends nodes to a graph, folding constants and numbering values as it goes.
//
// Blocks are written in reverse postorder, so a block's dominator is known when it starts. A value or a fact
// recorded earlier is used only if its block dominates the current one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "vm/compiler/ir/graph.h"

namespace winnow::vm::jit {

struct Test {
  Test operator!() const { return {!condition, left, right}; }

  Condition condition;
  Node* left;
  Node* right;
};

struct Address {
  Node* base;
  int64_t offset = 0;
  Node* index = nullptr;
  uint8_t scale = 0;
  Alias alias = kAnyMemory;
};

// Paths that meet again within one operation, each perhaps with a value.
struct Join {
  std::vector<Block*> blocks;
  std::vector<Node*> values;
};

enum class Rarely : uint8_t { kNeither, kTrue, kFalse };

class GraphWriter {
 public:
  // Without `numbers_values` it keeps no dominators, and may write into the middle of a graph.
  GraphWriter(Graph& graph, bool numbers_values) : graph_(graph), numbers_values_(numbers_values) {}

  // Values that belong to no block.
  Node* constant(BasicType type, int64_t value);
  Node* int_constant(int32_t value) { return constant(BasicType::kInt, value); }
  Node* long_constant(int64_t value) { return constant(BasicType::kLong, value); }
  Node* null() { return constant(BasicType::kReference, 0); }
  Node* metadata(const void* pointer) { return int_constant(static_cast<int32_t>(low_address(pointer))); }
  Node* thread();

  // Appends a node as it is.
  Node* add(Opcode opcode, BasicType type, std::initializer_list<Node*> inputs, int64_t value = 0,
            FrameState* state = nullptr);
  Node* append(Node* node);
  // A node whose result depends on nothing but its inputs.
  Node* pure(Opcode opcode, BasicType type, std::initializer_list<Node*> inputs, int64_t value = 0);

  Node* binary(Op op, Node* left, Node* right);
  Node* binary(Op op, Node* left, int64_t right);
  Node* convert(BasicType to, Node* input);
  Node* bitcast(BasicType to, Node* input);
  Node* select(Test test, Node* if_true, Node* if_false);
  Node* materialize(Test test) { return select(test, int_constant(1), int_constant(0)); }

  Node* access(Opcode opcode, BasicType type, BasicType memory, Address address,
               std::initializer_list<Node*> operands = {});
  Node* load(BasicType memory, Address address) {
    return access(Opcode::kLoad, register_type(memory), memory, address);
  }
  Node* load_immutable(BasicType memory, Address address);
  void store(BasicType memory, Address address, Node* value) {
    access(Opcode::kStore, BasicType::kVoid, memory, address, {value});
  }
  // The low address of the class, as an int.
  Node* load_class(Node* object) { return load_immutable(BasicType::kInt, {object, Header::kShapeOffset}); }

  template <class Result, class... Parameters>
  Node* call_leaf(Result (*function)(Parameters...), BasicType type, std::initializer_list<Node*> arguments) {
    return add(Opcode::kCallLeaf, type, arguments, reinterpret_cast<int64_t>(function));
  }
  template <class Result, class... Parameters>
  Node* call_runtime(Result (*function)(Parameters...), BasicType type, std::initializer_list<Node*> arguments,
                     FrameState* state) {
    return add(Opcode::kCallRuntime, type, arguments, reinterpret_cast<int64_t>(function), state);
  }

  // Tests. `decide` and `assume` take simplified ones.
  Test is_null(Node* object) { return {Condition::kEqual, object, null()}; }
  Test is_not_zero(Node* value) { return {Condition::kNotEqual, value, constant(value->type, 0)}; }
  Test simplify(Test test);
  std::optional<bool> decide(Test test);
  void assume(Test test);
  bool is_not_null(Node* object) { return decide(!is_null(object)).value_or(false); }
  bool dominates(const Block* block) const { return block->depth < path_.size() && path_[block->depth] == block; }

  // Control. After a terminator there is no current block, and nothing may be appended.
  Block* current() const { return current_; }
  Block* new_block(Block* dominator);
  void start(Block* block);
  Block* suspend() { return std::exchange(current_, nullptr); }
  Node* terminate(Opcode opcode, std::initializer_list<Node*> inputs = {}, FrameState* state = nullptr);
  Block* add_successor(Block* from);
  // Makes a guard even if the test is decided.
  Node* guard(Test test, FrameState* state);

  struct Arms {
    Block* if_true;  // each is yet to be started, and is null if it cannot be taken
    Block* if_false;
  };
  Arms branch(Test test, Rarely rarely = Rarely::kNeither);
  static void jump(Graph& graph, Block* from, Block* to);
  // Starts a block that these blocks jump to.
  void merge(std::span<Block* const> blocks, Block* dominator = nullptr);
  // Just after `merge`: the one value, or a phi of them.
  Node* merge_values(std::span<Node* const> values);
  Node* add_phi(std::span<Node* const> values);

  void arrive(Join& join, Node* value = nullptr);
  void arrive_if(Test test, Join& join, Node* value = nullptr, Rarely rarely = Rarely::kNeither);
  // Goes on where the join's paths meet. False if there are none.
  bool resume(Join& join, Node** value = nullptr);
  // `arrive`, if there is a current block, and then `resume`.
  Node* finish(Join& join, Node* value = nullptr);

 protected:
  Graph& graph_;
  uint32_t next_order_ = 0;
  bool is_in_barrier_ = false;

 private:
  struct Key {
    Opcode opcode;
    BasicType type;
    uint8_t detail = 0;
    int64_t value = 0;
    Node* left = nullptr;
    Node* right = nullptr;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };
  struct Known {
    const Block* where;
    Node* node;
  };

  const Known* find(const Key& key) const;
  void remember(const Key& key, const Block* where, Node* node);
  template <class Make>
  Node* numbered(const Key& key, Make make);
  void assume_in(const Block* block, Test test);
  Node* fold_with_constant(Op op, Node* left, int64_t right);
  Node* divide_by_constant(Node* dividend, int64_t divisor);

  bool numbers_values_;
  Block* current_ = nullptr;
  Node* thread_ = nullptr;
  std::vector<const Block*> path_;  // the current block's dominators, by depth
  std::pmr::monotonic_buffer_resource table_memory_;
  std::pmr::unordered_multimap<Key, Known, KeyHash> table_{&table_memory_};
};

}  // namespace winnow::vm::jit
