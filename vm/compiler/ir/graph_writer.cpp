#include "vm/compiler/ir/graph_writer.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "vm/runtime/arithmetic.h"
#include "vm/runtime/class.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;

Condition swapped(Condition condition) {
  using enum Condition;
  constexpr Condition kSwapped[] = {kEqual,          kNotEqual, kGreater,      kLessOrEqual, kLess,
                                    kGreaterOrEqual, kAbove,    kBelowOrEqual, kBelow,       kAboveOrEqual};
  return kSwapped[std::to_underlying(condition)];
}

// Sign extension keeps the order of ints, with a sign or without.
bool evaluate(Condition condition, int64_t left, int64_t right) {
  const auto relation = [](int number) { return static_cast<Op>(static_cast<int>(Op::kIfEq) + number); };
  const int number = static_cast<int>(condition);
  return condition < Condition::kBelow ? holds(relation(number), left, right)
                                       : holds<uint64_t>(relation(number - 4), left, right);
}

bool is_constant(const Node* node, int64_t value) { return node->is_constant() && node->value == value; }

// Whether two values are the halves of a rotation by a constant.
bool is_rotation(const Node* a, const Node* b) {
  const auto shifts = [](const Node* node, Op op) {
    return node->opcode == Opcode::kBinary && node->arithmetic == op && node->inputs[1]->is_constant();
  };
  if (!(shifts(a, Op::kShl) && shifts(b, Op::kUshr)) && !(shifts(a, Op::kUshr) && shifts(b, Op::kShl))) return false;
  return a->inputs[0] == b->inputs[0] && (a->inputs[1]->value + b->inputs[1]->value) % (a->type == kInt ? 32 : 64) == 0;
}

// Whether narrowing it to this type changes nothing.
bool fits(const Node* node, BasicType type) {
  if (node->is_constant()) return narrow(type, static_cast<int32_t>(node->value)) == node->value;
  if (node->opcode == Opcode::kInstanceOf) return true;
  if (node->opcode == Opcode::kSelect) return fits(node->inputs[2], type) && fits(node->inputs[3], type);
  if (node->opcode == Opcode::kPhi) {
    return node->inputs.size() > 1 && node->block->predecessors.back()->order < node->block->order &&
           std::ranges::all_of(
               node->inputs, [&](const Node* input) { return input->opcode != Opcode::kPhi && fits(input, type); });
  }
  return (node->opcode == Opcode::kLoad || node->opcode == Opcode::kConvert) && node->memory == type &&
         type != kBoolean;
}

}  // namespace

// Value numbering.

size_t GraphWriter::KeyHash::operator()(const Key& key) const {
  const auto id = [](const Node* node) { return node != nullptr ? uint64_t{node->id} + 1 : 0; };
  const uint64_t kind = static_cast<uint64_t>(key.opcode) << 8 | key.detail;
  return ((key.value * 31 + id(key.left)) * 8191 + id(key.right)) * 65599 + kind;
}

const GraphWriter::Known* GraphWriter::find(const Key& key) const {
  for (auto [entry, end] = table_.equal_range(key); entry != end; ++entry) {
    if (entry->second.where == nullptr || dominates(entry->second.where)) return &entry->second;
  }
  return nullptr;
}

void GraphWriter::remember(const Key& key, const Block* where, Node* node) {
  if (numbers_values_) table_.emplace(key, Known{where, node});
}

template <class Make>
Node* GraphWriter::numbered(const Key& key, Make make) {
  if (const Known* known = numbers_values_ ? find(key) : nullptr) return known->node;
  Node* node = make();
  remember(key, node->block, node);
  return node;
}

// Values.

Node* GraphWriter::constant(BasicType type, int64_t value) {
  if (type == kInt) value = static_cast<int32_t>(value);
  if (type == kFloat) value = static_cast<uint32_t>(value);
  return numbered({Opcode::kConstant, type, 0, value}, [&] {
    Node* node = graph_.new_node(Opcode::kConstant, type, {});
    node->value = value;
    return node;
  });
}

Node* GraphWriter::thread() {
  if (thread_ == nullptr) thread_ = graph_.new_node(Opcode::kThread, kLong, {});
  return thread_;
}

Node* GraphWriter::append(Node* node) {
  node->block = current_;
  node->is_barrier |= is_in_barrier_;
  return current_->nodes.emplace_back(node);
}

Node* GraphWriter::add(Opcode opcode, BasicType type, std::initializer_list<Node*> inputs, int64_t value,
                       FrameState* state) {
  Node* node = append(graph_.new_node(opcode, type, inputs));
  node->value = value;
  node->state = state;
  return node;
}

Node* GraphWriter::pure(Opcode opcode, BasicType type, std::initializer_list<Node*> inputs, int64_t value) {
  const auto make = [&] { return add(opcode, type, inputs, value); };
  if (inputs.size() > 2) return make();
  return numbered({opcode, type, 0, value, inputs.begin()[0], inputs.size() == 2 ? inputs.begin()[1] : nullptr}, make);
}

Node* GraphWriter::binary(Op op, Node* left, int64_t right) {
  const bool is_shift = op >= Op::kShl && op <= Op::kUshr;
  return binary(op, left, constant(is_shift || left->type == kInt ? kInt : kLong, right));
}

Node* GraphWriter::binary(Op op, Node* left, Node* right) {
  // Arithmetic on a reference is on its address.
  const BasicType type = left->type == kReference ? kLong : left->type;
  if (!is_floating_point(type)) {
    const bool commutes = op == Op::kAdd || (op >= Op::kMul && op <= Op::kXor);
    if (commutes && left->is_constant()) std::swap(left, right);
    if (right->is_constant() && (op < Op::kDiv || right->value != 0)) {
      if (left->is_constant()) {
        return constant(type, type == kInt ? compute<int32_t>(op, left->value, right->value)
                                           : compute(op, left->value, right->value));
      }
      if (Node* folded = fold_with_constant(op, left, right->value)) return folded;
    }
  }
  if (op == Op::kOr && is_rotation(left, right)) {
    return pure(Opcode::kRotateRight, type, {left->inputs[0]},
                (left->arithmetic == Op::kUshr ? left : right)->inputs[1]->value);
  }
  return numbered({Opcode::kBinary, type, static_cast<uint8_t>(op), 0, left, right}, [&] {
    Node* node = add(Opcode::kBinary, type, {left, right});
    node->arithmetic = op;
    node->cannot_overflow = op == Op::kAdd && is_constant(right, 1) &&
                            find({Opcode::kGuard, kVoid, static_cast<uint8_t>(Condition::kLess), 0, left}) != nullptr;
    return node;
  });
}

Node* GraphWriter::fold_with_constant(Op op, Node* left, int64_t right) {
  switch (op) {
    case Op::kSub: return binary(Op::kAdd, left, negate(right));
    case Op::kMul:
      if (right <= 0 || !std::has_single_bit<uint64_t>(right)) return nullptr;
      return binary(Op::kShl, left, std::countr_zero<uint64_t>(right));
    case Op::kAnd: return right == -1 ? left : right == 0 ? constant(left->type, 0) : nullptr;
    case Op::kDiv: return right > 0 ? divide_by_constant(left, right) : nullptr;
    case Op::kRem:
      return right > 0 ? binary(Op::kSub, left, binary(Op::kMul, divide_by_constant(left, right), right)) : nullptr;
    default: return right == 0 ? left : nullptr;
  }
}

// By multiplying with a rounded-up reciprocal (Granlund and Montgomery, PLDI 1994).
Node* GraphWriter::divide_by_constant(Node* dividend, int64_t divisor) {
  if (divisor == 1) return dividend;
  const int width = dividend->type == kInt ? 32 : 64;
  const auto log = static_cast<int>(std::bit_width<uint64_t>(divisor - 1));
  Node* sign = binary(Op::kShr, dividend, width - 1);
  if (std::has_single_bit<uint64_t>(divisor)) {
    return binary(Op::kShr, binary(Op::kAdd, dividend, binary(Op::kUshr, sign, width - log)), log);
  }
  const auto reciprocal = static_cast<int64_t>((static_cast<unsigned __int128>(1) << (width + log - 1)) / divisor + 1);
  Node* floor = nullptr;
  if (width == 32) {
    floor = convert(kInt, binary(Op::kShr, binary(Op::kMul, convert(kLong, dividend), reciprocal), width + log - 1));
  } else {
    Node* high = pure(Opcode::kMultiplyHigh, kLong, {dividend, long_constant(reciprocal)});
    floor = binary(Op::kShr, binary(Op::kAdd, high, dividend), log - 1);
  }
  return binary(Op::kSub, floor, sign);
}

Node* GraphWriter::convert(BasicType to, Node* input) {
  const bool narrows = register_type(to) != to;
  if (input->type == to || (narrows && fits(input, to))) return input;
  if (to == kBoolean) return binary(Op::kAnd, input, 1);
  if (input->is_constant() && !is_floating_point(input->type)) {
    if (to == kFloat) return constant(to, Value::of(static_cast<float>(input->value)).as<int64_t>());
    if (to == kDouble) return constant(to, Value::of(static_cast<double>(input->value)).as<int64_t>());
    return constant(register_type(to), narrows ? narrow(to, static_cast<int32_t>(input->value)) : input->value);
  }
  if (to == kInt && input->opcode == Opcode::kConvert && input->type == kLong && input->inputs[0]->type == kInt) {
    return input->inputs[0];
  }
  Node* node = pure(Opcode::kConvert, register_type(to), {input}, static_cast<int64_t>(to));
  node->memory = to;
  return node;
}

Node* GraphWriter::bitcast(BasicType to, Node* input) {
  if (input->type == to) return input;
  return input->is_constant() ? constant(to, input->value) : pure(Opcode::kBitcast, to, {input});
}

Node* GraphWriter::select(Test test, Node* if_true, Node* if_false) {
  test = simplify(test);
  if (const std::optional<bool> outcome = decide(test)) return *outcome ? if_true : if_false;
  Node* node = add(Opcode::kSelect, if_true->type, {test.left, test.right, if_true, if_false});
  node->condition = test.condition;
  return node;
}

Node* GraphWriter::access(Opcode opcode, BasicType type, BasicType memory, Address address,
                          std::initializer_list<Node*> operands) {
  if (address.index != nullptr && address.index->is_constant() && std::in_range<int32_t>(address.index->value)) {
    const int64_t offset = address.offset + address.index->value * (1 << address.scale);
    if (std::in_range<int32_t>(offset)) address = {address.base, offset, nullptr, 0, address.alias};
  }
  Node* inputs[4] = {address.base, address.index};
  std::ranges::copy(operands, inputs + 2);
  Node* node = append(graph_.new_node(opcode, type, {inputs, 2 + operands.size()}));
  node->memory = memory;
  node->value = address.offset;
  node->scale = address.scale;
  node->alias = address.alias;
  return node;
}

Node* GraphWriter::load_immutable(BasicType memory, Address address) {
  return numbered({Opcode::kLoad, memory, address.scale, address.offset, address.base, address.index}, [&] {
    return load(memory, {address.base, address.offset, address.index, address.scale, kImmutableMemory});
  });
}

// Tests.

Test GraphWriter::simplify(Test test) {
  using enum Condition;
  if (is_floating_point(test.left->type)) return test;
  if (test.left->is_constant()) test = {swapped(test.condition), test.right, test.left};
  if (!is_constant(test.right, 0)) return test;
  const std::span<Node*> inputs = test.left->inputs;
  if (test.left->opcode == Opcode::kSelect && test.condition <= kNotEqual && is_constant(inputs[2], 1) &&
      is_constant(inputs[3], 0)) {
    const Test inner{test.left->condition, inputs[0], inputs[1]};
    return test.condition == kNotEqual ? inner : !inner;
  }
  if (test.left->opcode != Opcode::kCompare || test.condition >= kBelow) return test;
  if (inputs[0]->type == kLong || test.condition <= kNotEqual) return simplify({test.condition, inputs[0], inputs[1]});
  // State it as an ordering that unordered operands fail, or as the negation of one.
  const bool negated = evaluate(test.condition, test.left->value, 0);
  const Condition ordered = negated ? !test.condition : test.condition;
  const bool descends = ordered == kGreater || ordered == kGreaterOrEqual;
  const Test result{ordered == kGreater || ordered == kLess ? kAbove : kAboveOrEqual, inputs[descends ? 0 : 1],
                    inputs[descends ? 1 : 0]};
  return negated ? !result : result;
}

std::optional<bool> GraphWriter::decide(Test test) {
  const auto [condition, left, right] = test;
  if (is_floating_point(left->type)) return std::nullopt;
  if (left == right) return evaluate(condition, 0, 0);
  if (left->is_constant() && right->is_constant()) return evaluate(condition, left->value, right->value);
  // Each object has one node.
  if (left->opcode == Opcode::kObject && right->opcode == Opcode::kObject) return evaluate(condition, 0, 1);
  if (left->is_never_null && is_constant(right, 0)) return evaluate(condition, 1, 0);
  if (!numbers_values_) return std::nullopt;
  if (find({Opcode::kGuard, kVoid, static_cast<uint8_t>(condition), 0, left, right}) != nullptr) return true;
  if (find({Opcode::kGuard, kVoid, static_cast<uint8_t>(!condition), 0, left, right}) != nullptr) return false;
  return std::nullopt;
}

void GraphWriter::assume(Test test) { assume_in(current_, test); }

void GraphWriter::assume_in(const Block* block, Test test) {
  if (!numbers_values_) return;
  const auto [condition, left, right] = test;
  remember({Opcode::kGuard, kVoid, static_cast<uint8_t>(condition), 0, left, right}, block, nullptr);
  // "Less than something" is enough to show that an increment cannot overflow.
  if (condition == Condition::kLess)
    remember({Opcode::kGuard, kVoid, static_cast<uint8_t>(condition), 0, left}, block, nullptr);
  if (condition == Condition::kNotEqual && left->opcode == Opcode::kInstanceOf && is_constant(right, 0)) {
    Node* object = left->inputs[0];
    object->facts = graph_.create(TypeFact{block, left->pointer<Class>(), false, object->facts});
    assume_in(block, !is_null(object));
  }
}

// Control.

Block* GraphWriter::new_block(Block* dominator) {
  Block* block = graph_.new_block();
  block->order = next_order_++;
  if (numbers_values_ && dominator != nullptr) {
    block->dominator = dominator;
    block->depth = dominator->depth + 1;
  }
  return block;
}

void GraphWriter::start(Block* block) {
  current_ = block;
  block->order = next_order_++;
  if (!numbers_values_) return;
  path_.resize(block->depth + 1);
  for (; block != nullptr && path_[block->depth] != block; block = block->dominator) path_[block->depth] = block;
}

Node* GraphWriter::terminate(Opcode opcode, std::initializer_list<Node*> inputs, FrameState* state) {
  Node* node = add(opcode, kVoid, inputs, 0, state);
  current_->is_cold |= opcode == Opcode::kExit || opcode == Opcode::kUnreachable;
  current_ = nullptr;
  return node;
}

Block* GraphWriter::add_successor(Block* from) {
  Block* successor = new_block(from);
  Graph::connect(from, successor);
  return successor;
}

Node* GraphWriter::guard(Test test, FrameState* state) {
  Node* node = add(Opcode::kGuard, kVoid, {test.left, test.right}, 0, state);
  node->condition = test.condition;
  assume(test);
  return node;
}

GraphWriter::Arms GraphWriter::branch(Test test, Rarely rarely) {
  test = simplify(test);
  if (const std::optional<bool> outcome = decide(test))
    return *outcome ? Arms{suspend(), nullptr} : Arms{nullptr, suspend()};
  Block* from = current_;
  terminate(Opcode::kBranch, {test.left, test.right})->condition = test.condition;
  const Arms arms{add_successor(from), add_successor(from)};
  arms.if_true->is_cold = rarely == Rarely::kTrue;
  arms.if_false->is_cold = rarely == Rarely::kFalse;
  assume_in(arms.if_true, test);
  assume_in(arms.if_false, !test);
  return arms;
}

void GraphWriter::jump(Graph& graph, Block* from, Block* to) {
  from->nodes.emplace_back(graph.new_node(Opcode::kJump, kVoid, {}))->block = from;
  Graph::connect(from, to);
}

void GraphWriter::merge(std::span<Block* const> blocks, Block* dominator) {
  if (numbers_values_ && dominator == nullptr) {
    dominator = blocks.front();
    for (Block* block : blocks) dominator = common_dominator(dominator, block);
  }
  Block* merged = new_block(dominator);
  for (Block* block : blocks) jump(graph_, block, merged);
  start(merged);
}

Node* GraphWriter::add_phi(std::span<Node* const> values) {
  Node* phi = graph_.new_node(Opcode::kPhi, values.front()->type, values);
  phi->block = current_;
  return current_->phis.emplace_back(phi);
}

Node* GraphWriter::merge_values(std::span<Node* const> values) {
  if (std::ranges::count(values, values.front()) == std::ssize(values)) return values.front();
  Node* phi = add_phi(values);
  phi->is_never_null = std::ranges::all_of(values, [](const Node* value) { return value->is_never_null; });
  return phi;
}

void GraphWriter::arrive(Join& join, Node* value) {
  join.blocks.push_back(suspend());
  join.values.push_back(value);
}

void GraphWriter::arrive_if(Test test, Join& join, Node* value, Rarely rarely) {
  if (current_ == nullptr) return;
  const Arms arms = branch(test, rarely);
  if (arms.if_true != nullptr) {
    join.blocks.push_back(arms.if_true);
    join.values.push_back(value);
  }
  if (arms.if_false != nullptr) start(arms.if_false);
}

bool GraphWriter::resume(Join& join, Node** value) {
  if (join.blocks.empty()) return false;
  if (join.blocks.size() == 1) {
    start(join.blocks.front());
  } else {
    merge(join.blocks);
  }
  if (value != nullptr) *value = merge_values(join.values);
  return true;
}

Node* GraphWriter::finish(Join& join, Node* value) {
  if (current_ != nullptr) arrive(join, value);
  resume(join, &value);
  return value;
}

}  // namespace winnow::vm::jit
