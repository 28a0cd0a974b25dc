// Barriers, allocation and locking are not written here: their recorded fast paths are spliced in.
#include <algorithm>
#include <utility>

#include "gc/api/barrier_set.h"
#include "threads/bias.h"
#include "threads/locking.h"
#include "vm/compiler/ir/graph_writer.h"
#include "vm/compiler/passes/passes.h"
#include "vm/runtime/dispatch.h"
#include "vm/runtime/operations.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;
using Step = FastPathStep;

// The runtime makes longer arrays, and refuses negative lengths.
constexpr int32_t kLongestInlineArray = 1 << 20;

uint64_t is_subtype_leaf(const Class* type, const Class* target) { return is_subtype(*type, *target) ? 1 : 0; }
void lock_slowly(JavaThread& thread, Object* object) { lock(thread, object); }
uint64_t lock_briefly_and_slowly(JavaThread& thread, Object* object) { return lock_briefly(thread, object); }
void end_brief_section_slowly(JavaThread& thread, Object* object) {
  push_brief_lock(thread);
  operations::unlock(thread, object);
}

BasicType memory_of_width(uint64_t bytes) { return bytes == 1 ? kBoolean : bytes == 4 ? kInt : kLong; }

class Lowering : private GraphWriter {
 public:
  explicit Lowering(Graph& graph) : GraphWriter(graph, false) {}

  void run() {
    for (Block* block : std::vector(graph_.blocks)) lower_block(block);
    graph_.put_in_order();
  }

 private:
  void lower_block(Block* block) {
    const std::pmr::vector<Node*> nodes = std::move(block->nodes);
    const std::pmr::vector<Block*> successors = std::move(block->successors);
    block->nodes.reserve(2 * nodes.size());
    std::vector<uint32_t> cases = std::move(block->cases);
    start(block);
    loaded_objects_.clear();
    for (Node* node : nodes) {
      node->for_each_input([&](Node*& input) { input = load_if_object(resolved(input)); });
      if (node->opcode == Opcode::kJump) {
        const size_t index = successors[0]->index_of_predecessor(block);
        for (Node* phi : successors[0]->phis) phi->inputs[index] = load_if_object(phi->inputs[index]);
      }
      lower_node(node);
      is_in_barrier_ = false;
      // Loading it again is cheaper than keeping it across a call.
      if (node->opcode == Opcode::kCall || node->opcode == Opcode::kCallLeaf) loaded_objects_.clear();
    }
    Block* last = suspend();
    last->successors = successors;
    last->cases = std::move(cases);
    for (Block* successor : successors) std::ranges::replace(successor->predecessors, block, last);
  }

  // Machine code holds no heap address.
  Node* load_if_object(Node* node) {
    if (node->opcode != Opcode::kObject) return node;
    const auto known = std::ranges::find(loaded_objects_, node, &std::pair<Node*, Node*>::first);
    if (known != loaded_objects_.end()) return known->second;
    Node* loaded = as_reference(splice(barriers_.load_root, {long_constant(node->value)}), true);
    return loaded_objects_.emplace_back(node, loaded).second;
  }

  void lower_node(Node* node) {
    const std::span<Node*> in = node->inputs;
    is_in_barrier_ = node->opcode == Opcode::kLoadReference || node->opcode == Opcode::kWriteReference;
    switch (node->opcode) {
      case Opcode::kLoadReference:
        node->replacement = as_reference(splice(*node->path, {in[0], slot_of(node)}), false);
        return;
      case Opcode::kLoadRoot: node->replacement = as_reference(splice(barriers_.load_root, {in[0]}), true); return;
      case Opcode::kWriteReference: {
        not_null_ = node->input_is_not_null ? in.back() : nullptr;
        Node* found = splice(*node->path, {in[0], slot_of(node), in[2], in.back()});
        not_null_ = nullptr;
        if (node->type != kVoid) node->replacement = as_reference(found, false);
        return;
      }
      case Opcode::kInstanceOf: node->replacement = instance_of(node); return;
      case Opcode::kCheckCast: return check_cast(node);
      case Opcode::kCheckStore: return check_store(node);
      case Opcode::kNew:
      case Opcode::kNewArray: node->replacement = allocate(node); return;
      case Opcode::kLock: node->replacement = lock(node); return;
      case Opcode::kUnlock: return unlock(node);
      case Opcode::kInterfaceTarget: node->replacement = interface_target(node); return;
      default: append(node);
    }
  }

  // Fast paths.

  Node* slot_of(const Node* node) { return access(Opcode::kAddress, kLong, kVoid, address_of(node)); }
  static Address address_of(const Node* node) { return {node->inputs[0], node->value, node->inputs[1], node->scale}; }

  // Folds the arithmetic of an address into the access.
  static Address match_address(Node* word) {
    if (word->opcode == Opcode::kAddress) return address_of(word);
    if (word->opcode != Opcode::kBinary || word->arithmetic != Op::kAdd) return {word};
    Node* right = word->inputs[1];
    if (right->is_constant() && std::in_range<int32_t>(right->value)) {
      Address address = match_address(word->inputs[0]);
      address.offset += right->value;
      if (std::in_range<int32_t>(address.offset)) return address;
    }
    return {word->inputs[0], 0, right};
  }

  // A fast path computes with plain words; from here on, stack maps must list the result.
  Node* as_reference(Node* word, bool is_never_null) {
    const bool is_own =
        !current()->nodes.empty() && current()->nodes.back() == word && word->opcode != Opcode::kBitcast;
    Node* reference = is_own ? word : add(Opcode::kBitcast, kReference, {word});
    reference->type = kReference;
    reference->is_never_null = is_never_null;
    return reference;
  }

  Node* splice(const FastPath& path, std::initializer_list<Node*> parameters, Join* given_up = nullptr) {
    std::vector<Node*> values(path.size());
    std::vector<Join> skipped;  // for each open kIf, the path around its body
    const auto test_of = [&](uint16_t step) {
      constexpr Condition kConditions[] = {Condition::kEqual, Condition::kNotEqual, Condition::kBelow,
                                           Condition::kBelowOrEqual};
      return Test{kConditions[path[step].kind - Step::kEqual], values[path[step].inputs[0]],
                  values[path[step].inputs[1]]};
    };
    const auto result_of = [&](const Step& step) { return step.input_count != 0 ? values[step.inputs[0]] : nullptr; };
    for (size_t index = 0; index < path.size(); ++index) {
      const Step& step = path[index];
      if (step.kind == Step::kEndIf) {
        if (step.input_count == 2) std::ranges::fill(skipped.back().values, values[step.inputs[1]]);
        values[index] = finish(skipped.back(), result_of(step));
        skipped.pop_back();
      } else if (step.kind == Step::kElse) {
        Join otherwise = std::exchange(skipped.back(), {});
        if (current() != nullptr) arrive(skipped.back(), result_of(step));
        resume(otherwise);
      } else if (current() == nullptr) {
        // A condition has folded, and this step cannot be reached.
        if (step.kind == Step::kIf) skipped.emplace_back();
      } else if (step.kind == Step::kIf) {
        constexpr Rarely kSkipped[] = {Rarely::kNeither, Rarely::kFalse, Rarely::kTrue};  // by Frequency
        arrive_if(!test_of(step.inputs[0]), skipped.emplace_back(), nullptr, kSkipped[step.immediate]);
      } else if (step.kind == Step::kGiveUpIf) {
        arrive_if(test_of(step.inputs[0]), *given_up, nullptr, Rarely::kTrue);
      } else if (step.kind == Step::kReturn) {
        return values[step.inputs[0]];
      } else {
        values[index] = step.kind == Step::kParameter ? parameters.begin()[step.immediate] : splice_step(step, values);
      }
    }
    return nullptr;
  }

  Node* splice_step(const Step& step, const std::vector<Node*>& values) {
    const auto in = [&](size_t number) { return values[step.inputs[number]]; };
    const auto memory_access = [&](Opcode opcode, BasicType type, std::initializer_list<Node*> operands) {
      return access(opcode, type, memory_of_width(step.immediate), match_address(in(0)), operands);
    };
    switch (step.kind) {
      case Step::kConstant: return long_constant(static_cast<int64_t>(step.immediate));
      case Step::kThread: return thread();
      case Step::kAdd... Step::kShiftRight: {
        constexpr Op kOps[] = {Op::kAdd, Op::kSub, Op::kAnd, Op::kOr, Op::kXor, Op::kShl, Op::kUshr};
        return binary(kOps[step.kind - Step::kAdd], bitcast_int(in(0)), bitcast_int(in(1)));
      }
      case Step::kLoad: return memory_access(Opcode::kLoad, kLong, {});
      case Step::kStore: return memory_access(Opcode::kStore, kVoid, {in(1)});
      case Step::kExchange: return memory_access(Opcode::kExchange, kLong, {in(1)});
      case Step::kCompareExchange: return memory_access(Opcode::kCompareExchange, kLong, {in(1), in(2)});
      case Step::kFence: return add(Opcode::kFence, kVoid, {});
      case Step::kEncode:
      case Step::kDecode: {
        if (kWideReferences || (in(0)->is_constant() && in(0)->value == 0)) return in(0);
        Node* node = add(step.kind == Step::kEncode ? Opcode::kEncode : Opcode::kDecode, kLong, {in(0)});
        node->input_is_not_null = in(0)->is_never_null || in(0) == not_null_;
        return node;
      }
      case Step::kCall: {
        std::vector<Node*> arguments(step.input_count);
        for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = in(i);
        Node* call = append(graph_.new_node(Opcode::kCallLeaf, kLong, arguments));
        call->value = static_cast<int64_t>(step.immediate);
        return call;
      }
      default: return nullptr;  // a comparison, which its user makes
    }
  }

  // An int's upper half is zero, so this widens it without a sign.
  Node* bitcast_int(Node* word) { return word->type == kInt ? bitcast(kLong, word) : word; }

  Node* allocate(Node* node) {
    const Class& type = *node->pointer<Class>();
    Node* length = node->opcode == Opcode::kNewArray ? node->inputs[0] : nullptr;
    Join slow;
    Join done;
    if (length != nullptr)
      arrive_if({Condition::kAbove, length, int_constant(kLongestInlineArray)}, slow, nullptr, Rarely::kTrue);
    Node* memory = nullptr;
    if (current() != nullptr) {
      Node* size = long_constant(type.base_size);
      if (length != nullptr) {
        Node* elements = binary(Op::kShl, bitcast_int(length), type.element_shift);
        size = binary(Op::kAnd, binary(Op::kAdd, elements, type.base_size + kObjectAlignment - 1),
                      -int64_t{kObjectAlignment});
      }
      memory = splice(barriers_.allocate, {size}, &slow);
    }
    if (current() != nullptr) {
      store(kInt, {memory, Header::kShapeOffset}, metadata(&type));
      if (length != nullptr) store(kInt, {memory, kArrayLengthOffset}, length);
      arrive(done, add(Opcode::kBitcast, kReference, {memory}));
    }
    if (resume(slow)) {
      arrive(done, length != nullptr
                       ? call_runtime(operations::new_array, kReference, {metadata(&type), length}, node->state)
                       : call_runtime(operations::new_instance, kReference, {metadata(&type)}, node->state));
    }
    Node* object = finish(done);
    object->is_never_null = true;
    return object;
  }

  // Yields what a brief section's unlock needs to know.
  Node* lock(Node* node) {
    const Class* type = node->pointer<Class>();
    const LockSite site(type, node->is_brief);
    Join slow;
    Join done;
    Node* releases = splice(record_lock(site), {node->inputs[0]}, &slow);
    if (current() != nullptr) arrive(done, node->is_brief ? releases : nullptr);
    resume(slow);
    if (site.awaits_unbiasing()) {
      // The next version of this code will have the thin lock in line.
      Node* policy = load(kInt, {metadata(type), offsetof(Shape, lock_policy)});
      guard({Condition::kNotEqual, policy, int_constant(bias::kUnbiased)}, node->state);
    }
    if (node->is_brief)
      return finish(done, call_runtime(lock_briefly_and_slowly, kLong, {node->inputs[0]}, node->state));
    call_runtime(lock_slowly, kVoid, {node->inputs[0]}, node->state);
    return finish(done);
  }

  void unlock(Node* node) {
    Join slow;
    Join done;
    splice(record_unlock({node->pointer<Class>(), node->is_brief}), {node->inputs.front(), node->inputs.back()}, &slow);
    if (current() != nullptr) arrive(done);
    if (resume(slow)) {
      call_runtime(node->is_brief ? end_brief_section_slowly : operations::unlock, kVoid, {node->inputs[0]},
                   node->state);
    }
    finish(done);
  }

  // Type checks. They follow subtyping.h and dispatch.h.

  Node* field_of(Node* metadata, size_t offset) { return load(kInt, {metadata, static_cast<int64_t>(offset)}); }

  Node* first_supertype_probe(Node* type, Node* hash) {
    Node* index = binary(Op::kAnd, field_of(type, offsetof(Class, supertypes_mask)), hash);
    return load(kInt, {field_of(type, offsetof(Class, supertypes)), 0, index, 2});
  }

  // The test for a subtype of `target`. Paths that have their answer early arrive at `yes`, or at `no` if given.
  Test subtype_test(Node* type, const Class& target, Join& yes, Join* no) {
    const Test is_target{Condition::kEqual, type, metadata(&target)};
    if (target.element().is_final() || target.element().is_primitive()) return is_target;
    if (is_in_display(target)) {
      return {Condition::kEqual, field_of(type, offsetof(Class, display) + target.depth * sizeof(uint32_t)),
              metadata(&target)};
    }
    if (target.is_array() && target.component->super == nullptr) {
      return {Condition::kEqual, load(kBoolean, {type, offsetof(Class, kind)}),
              int_constant(static_cast<int>(ShapeKind::kReferenceArray))};
    }
    if (target.is_array()) {
      arrive_if(is_target, yes, nullptr, Rarely::kFalse);
    } else {
      Node* first_probe = first_supertype_probe(type, int_constant(static_cast<int32_t>(metadata_hash(&target))));
      if (no != nullptr) arrive_if(!is_not_zero(first_probe), *no);
      arrive_if({Condition::kEqual, first_probe, metadata(&target)}, yes, nullptr, Rarely::kFalse);
    }
    return is_not_zero(call_leaf(is_subtype_leaf, kLong, {type, metadata(&target)}));
  }

  Node* instance_of(Node* node) {
    Join yes;
    Join no;
    if (!node->input_is_not_null) arrive_if(is_null(node->inputs[0]), no);
    if (current() != nullptr) {
      arrive_if(subtype_test(load_class(node->inputs[0]), *node->pointer<Class>(), yes, &no), yes);
      arrive(no);
    }
    Join done;
    if (resume(yes)) arrive(done, int_constant(1));
    resume(no);
    return finish(done, int_constant(0));
  }

  void check_cast(Node* node) {
    Join done;
    if (!node->input_is_not_null) arrive_if(is_null(node->inputs[0]), done);
    if (current() != nullptr)
      guard(subtype_test(load_class(node->inputs[0]), *node->pointer<Class>(), done, nullptr), node->state);
    finish(done);
  }

  void check_store(Node* node) {
    Join done;
    if (!node->input_is_not_null) arrive_if(is_null(node->inputs[1]), done);
    if (current() != nullptr) {
      Node* type = load_class(node->inputs[1]);
      Node* component = field_of(load_class(node->inputs[0]), offsetof(Class, component));
      // A component that is not in the display fails to match at any depth.
      Node* depth = binary(Op::kAnd, field_of(component, offsetof(Class, depth)), Class::kDisplaySize - 1);
      arrive_if({Condition::kEqual, load(kInt, {type, offsetof(Class, display), depth, 2}), component}, done, nullptr,
                Rarely::kFalse);
      arrive_if({Condition::kEqual, type, component}, done);
      Node* hash = binary(Op::kUshr, binary(Op::kMul, component, kMetadataHashFactor), kMetadataHashShift);
      arrive_if({Condition::kEqual, first_supertype_probe(type, hash), component}, done);
      guard(is_not_zero(call_leaf(is_subtype_leaf, kLong, {type, component})), node->state);
    }
    finish(done);
  }

  Node* interface_target(Node* node) {
    Join done;
    Node* selector = metadata(node->pointer<Method>());
    Node* table = field_of(node->inputs[0], offsetof(Class, dispatch_table));
    Node* mask = field_of(table, offsetof(DispatchTable, mask));
    for (uint32_t probe = 0; probe < 2; ++probe) {
      Node* index = binary(Op::kAnd, mask, metadata_hash(node->pointer<Method>()) + probe);
      Node* entry = load(kLong, {table, sizeof(DispatchTable), index, 3});
      const Arms arms = branch({Condition::kEqual, convert(kInt, entry), selector}, Rarely::kFalse);
      start(arms.if_true);
      arrive(done, convert(kInt, binary(Op::kUshr, entry, 32)));
      start(arms.if_false);
    }
    return finish(done, call_runtime(operations::dispatch, kInt, {node->inputs[0], selector}, node->state));
  }

  const gc::RecordedBarriers& barriers_ = gc::recorded_barriers();
  std::vector<std::pair<Node*, Node*>> loaded_objects_;  // in this block
  Node* not_null_ = nullptr;                             // the value being stored, if it is not null
};

}  // namespace

void lower(Graph& graph) { Lowering(graph).run(); }

}  // namespace winnow::vm::jit
