// Register form to SSA, by abstract interpretation of each block once, inlining as it goes.
//
//   control.cpp     blocks, merges, loops and frame states
//   objects.cpp     constants, fields, arrays and type checks
//   calls.cpp       dispatch, method handles and inlining
//   intrinsics.cpp  methods of the class library that become a few nodes
#pragma once

#include <span>
#include <vector>

#include "vm/compiler/builder/dependencies.h"
#include "vm/compiler/builder/flow_graph.h"
#include "vm/compiler/ir/graph_writer.h"
#include "vm/jdk/intrinsics.h"
#include "vm/register_form/linking.h"
#include "vm/register_form/liveness.h"

namespace winnow::vm::jit {

// The thread is running, and polls as it goes.
class GraphBuilder : private GraphWriter {
 public:
  GraphBuilder(JavaThread& thread, Graph& graph, Dependencies& dependencies)
      : GraphWriter(graph, true), compiling_thread_(thread), dependencies_(dependencies) {}

  // The whole method, or with a `loop`, code that takes over an interpreter frame there.
  void build(RegisterForm& form, const Instruction* loop);

 private:
  using Nodes = std::span<Node* const>;

  struct KnownField {
    Node* holder;
    const Field* field;
    Node* value;
    bool operator==(const KnownField&) const = default;
  };
  // What is known of the heap.
  struct Memory {
    std::vector<KnownField> fields;
    Node* fresh_object = nullptr;  // allocated since the last safepoint
  };
  struct State {
    std::vector<Node*> registers;
    Memory memory;
  };
  struct Edge {
    Block* block;  // still open
    State state;
  };
  struct Target {
    std::vector<Edge> edges;
    Block* loop_header = nullptr;
    std::vector<Register> phi_registers;
  };

  // A method that is being parsed.
  struct Frame {
    const InlineScope* scope;
    RegisterForm& form;
    const FlowGraph& flow;
    Frame* caller;
    Block* entry;
    std::vector<Target> targets;     // by flow block
    std::vector<Edge> returns = {};  // the result, if any, is in the one register

    const Instruction* pc = nullptr;
    uint32_t block = 0;
    // While a callee is inlined: the registers, and their state for a callee that may or may not return.
    std::vector<Node*> suspended_registers = {};
    FrameState* suspended_states[2] = {};
  };

  // control.cpp
  std::vector<Edge> parse(RegisterForm& form, const FlowGraph& flow);
  bool start_flow_block(uint32_t index);
  void start_loop(const FlowBlock& header, Target& target);
  void merge_edges(std::vector<Edge>& edges);
  void go_to(const Instruction* pc, Block* from);
  void translate(const Instruction* pc);
  void translate_arithmetic(const Instruction* pc);
  void translate_branch(const Instruction* pc);
  void translate_switch(Node* key, std::span<const SwitchTable::Case> cases, const Instruction* otherwise);
  void translate_return(const Instruction* pc);
  Node* from_bits(BasicType type, Node* bits);
  FrameState* frame_state(FrameState::Purpose purpose);
  FrameState* capture(Frame& frame, Nodes registers, FrameState::Purpose purpose, Liveness::When when);
  // Each returns false if it can never pass, and has then ended the block.
  bool require(Test test, FrameState::Purpose purpose = FrameState::kFail);
  bool require_not_null(Node* object) { return require(!is_null(object)); }
  Node* may_throw(Opcode opcode, BasicType type, std::initializer_list<Node*> inputs, const void* value = nullptr);
  template <class Function>
  Node* call_runtime(Function* function, BasicType type, std::initializer_list<Node*> arguments) {
    return may_throw(Opcode::kCallRuntime, type, arguments, reinterpret_cast<const void*>(function));
  }
  Node*& reg(Register index) { return state_.registers[index]; }

  // objects.cpp
  Node* object_constant(Object* object, const gc::RootCell* cell = nullptr);
  Node* root_constant(gc::RootCell* cell);
  Node* read_constant(Node* holder, BasicType type, size_t offset, bool is_stable, uint8_t stable_dimensions);
  Node* load_value(BasicType type, Address address, const FastPath& barrier);
  void store_value(BasicType type, Address address, Node* value, const FastPath& barrier);
  Node* write_reference(BasicType result, Address address, std::initializer_list<Node*> operands,
                        const FastPath& barrier);
  Node* get_field(Node* holder, const Field& field);
  void put_field(Node* holder, const Field& field, Node* value);
  Node* array_length(Node* array);
  bool check_index(Node* array, Node* index);
  void translate_array_load(const Instruction* pc);
  void translate_array_store(const Instruction* pc);
  void ensure_initialized(Class& type);
  Node* new_instance(Class& type);
  Node* new_array(Class& type, Node* length);
  void register_finalizer(Node* object);
  void learn_type(Node* object, Class& type, bool is_exact);
  Class* exact_class(const Node* object) const;
  std::optional<bool> is_known_subtype(const Node* object, const Class& target) const;
  Node* instance_of(Node* object, Class& type);
  void check_cast(Node* object, Class& type);

  // calls.cpp
  void translate_call(const Instruction* pc);
  void pass_in_memory(Nodes arguments, size_t first);
  Node* load_outgoing(Register index, BasicType type);
  Node* call_dispatched(Method& selector, Nodes arguments, bool is_profiled);
  Node* look_up_target(Method& selector, Node* receiver);
  Node* call_linker(Method& linker, Nodes arguments);
  Node* call_direct(Method& method, Nodes arguments);
  Node* call_after_attempt(Builtin attempt, Method& method, Nodes arguments);
  Node* emit_call(Node* method, Nodes arguments);
  Node* call_result(Node* bits);
  uint32_t inlining_limit(Method& method);
  Node* inline_call(RegisterForm& form, const FlowGraph& flow, Nodes arguments);

  // intrinsics.cpp. Each sets `result` and returns true, or does nothing.
  bool try_intrinsic(Method& method, Nodes arguments, Node*& result);
  bool try_reflection(Intrinsic intrinsic, Nodes arguments, Node*& result);
  bool try_unsafe(Intrinsic intrinsic, Method& method, Nodes arguments, Node*& result);
  Node* arithmetic_intrinsic(Intrinsic intrinsic, BasicType type, Nodes arguments);
  Node* identity_hash(Method& method, Nodes arguments);
  void array_copy(Method& method, Nodes arguments);

  JavaThread& compiling_thread_;
  Dependencies& dependencies_;
  Frame* frame_ = nullptr;
  State state_;
  std::vector<Node*> objects_;
  uint32_t instructions_parsed_ = 0;
};

}  // namespace winnow::vm::jit
