#include <algorithm>

#include "gc/api/access.h"
#include "vm/compiler/builder/graph_builder.h"
#include "vm/runtime/arithmetic.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/operations.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;

constexpr size_t kMostKnownFields = 24;

bool has_no_subtypes(const Class& type) { return type.element().is_final() || type.element().is_primitive(); }

Address element_address(Node* array, Node* index, BasicType type) {
  return {array, array_base_offset(type), index, static_cast<uint8_t>(size_shift(type)), static_cast<Alias>(type)};
}

Address field_address(Node* holder, const Field& field) {
  return {holder, field.offset, nullptr, 0,
          field.is_volatile() || field.is_referent ? kAnyMemory : low_address(&field)};
}

}  // namespace

// Constants.

Node* GraphBuilder::object_constant(Object* object, const gc::RootCell* cell) {
  if (object == nullptr) return null();
  const auto known = std::ranges::find(objects_, object, [](const Node* node) { return node->object.get(); });
  Node* node =
      known != objects_.end() ? *known : objects_.emplace_back(graph_.new_node(Opcode::kObject, kReference, {}));
  if (!node->object) {
    node->object = compiling_thread_.handle(object);
    node->is_never_null = true;
    node->facts = graph_.create(TypeFact{nullptr, &class_of(object), true, nullptr});
  }
  if (cell != nullptr) node->value = low_address(cell);
  return node;
}

Node* GraphBuilder::root_constant(gc::RootCell* cell) {
  return object_constant(gc::load_root(compiling_thread_, cell), cell);
}

// Null if it is stable and still has its default value.
Node* GraphBuilder::read_constant(Node* holder, BasicType type, size_t offset, bool is_stable,
                                  uint8_t stable_dimensions) {
  Object* object = holder->object.get();
  Node* value = nullptr;
  if (type == kReference) {
    value = object_constant(gc::load(compiling_thread_, object, offset));
    if (!value->is_constant()) value->stable_dimensions = std::max(value->stable_dimensions, stable_dimensions);
  } else {
    const uintptr_t address = object->address() + offset;
    int64_t bits = 0;
    switch (size_shift(type)) {
      case 0: bits = atomic_at<int8_t>(address).load(kAcquire); break;
      case 1: bits = narrow(type, atomic_at<int16_t>(address).load(kAcquire)); break;
      case 2: bits = atomic_at<int32_t>(address).load(kAcquire); break;
      default: bits = atomic_at<int64_t>(address).load(kAcquire);
    }
    value = constant(register_type(type), bits);
  }
  return is_stable && value->is_constant() && value->value == 0 ? nullptr : value;
}

// Accesses.

Node* GraphBuilder::load_value(BasicType type, Address address, const FastPath& barrier) {
  if (type != kReference) return load(type, address);
  Node* node = access(Opcode::kLoadReference, kReference, kReference, address);
  node->path = &barrier;
  return node;
}

Node* GraphBuilder::write_reference(BasicType result, Address address, std::initializer_list<Node*> operands,
                                    const FastPath& barrier) {
  Node* node = access(Opcode::kWriteReference, result, kReference, address, operands);
  node->path = &barrier;
  node->input_is_not_null = is_not_null(node->inputs.back());
  // Any other write may publish the new object.
  if (&barrier != &gc::recorded_barriers().initialize) state_.memory.fresh_object = nullptr;
  return node;
}

void GraphBuilder::store_value(BasicType type, Address address, Node* value, const FastPath& barrier) {
  if (type == kReference) {
    write_reference(kVoid, address, {value}, barrier);
  } else {
    store(type, address, type == kBoolean ? convert(kBoolean, value) : value);
  }
}

Node* GraphBuilder::get_field(Node* holder, const Field& field) {
  const Constancy constancy = holder->opcode == Opcode::kObject ? constancy_of(field) : Constancy::kVariable;
  if (constancy != Constancy::kVariable && (!field.is_static() || field.holder->is_initialized())) {
    const bool is_stable = constancy == Constancy::kStable;
    const auto dimensions = static_cast<uint8_t>(is_stable ? field.descriptor.find_first_not_of('[') : 0);
    // An object may have become a constant before its constructor has finished.
    if (Node* value = read_constant(holder, field.type, field.offset, is_stable || !field.is_static(), dimensions))
      return value;
  }

  std::vector<KnownField>& known = state_.memory.fields;
  for (const KnownField& each : known) {
    if (each.holder == holder && each.field == &field) return each.value;
  }
  const gc::RecordedBarriers& barriers = gc::recorded_barriers();
  Node* value =
      load_value(field.type, field_address(holder, field), field.is_referent ? barriers.load_weak : barriers.load);
  if (field.is_volatile()) {
    add(Opcode::kOrder, kVoid, {});
    known.clear();
  } else if (!field.is_referent) {
    if (known.size() == kMostKnownFields) known.erase(known.begin());
    known.push_back({holder, &field, value});
  }
  return value;
}

void GraphBuilder::put_field(Node* holder, const Field& field, Node* value) {
  const gc::RecordedBarriers& barriers = gc::recorded_barriers();
  store_value(field.type, field_address(holder, field), value,
              holder == state_.memory.fresh_object ? barriers.initialize : barriers.store);
  std::vector<KnownField>& known = state_.memory.fields;
  if (field.is_volatile()) {
    add(Opcode::kFence, kVoid, {});
    known.clear();
    return;
  }
  std::erase_if(known, [&](const KnownField& each) { return each.field == &field; });
  if (!field.is_referent && known.size() < kMostKnownFields)
    known.push_back({holder, &field, convert(field.type, value)});
}

Node* GraphBuilder::array_length(Node* array) {
  if (array->opcode == Opcode::kObject) return int_constant(array->object->length());
  if (array->opcode == Opcode::kNewArray) return array->inputs[0];
  Node* length = load_immutable(kInt, {array, kArrayLengthOffset});
  length->is_array_length = true;
  return length;
}

bool GraphBuilder::check_index(Node* array, Node* index) {
  if (!require_not_null(array)) return false;
  Node* length = array_length(array);
  const Test test = simplify({Condition::kBelow, index, length});
  if (decide(test).has_value()) return require(test);
  guard(test, frame_state(FrameState::kFail))->only_checks_sign =
      test.left == index && decide(simplify({Condition::kLess, index, length})).value_or(false);
  return true;
}

void GraphBuilder::translate_array_load(const Instruction* pc) {
  Node* array = reg(pc->b);
  Node* index = reg(pc->c);
  if (!check_index(array, index)) return;
  const Address address = element_address(array, index, pc->type);
  Node* value = nullptr;
  if (array->stable_dimensions > 0 && index->is_constant()) {
    value = read_constant(array, pc->type, address.offset + (index->value << address.scale), true,
                          array->stable_dimensions - 1);
  }
  reg(pc->a) = value != nullptr ? value : load_value(pc->type, address, gc::recorded_barriers().load);
}

void GraphBuilder::translate_array_store(const Instruction* pc) {
  Node* array = reg(pc->b);
  Node* value = reg(pc->a);
  if (!check_index(array, reg(pc->c))) return;
  const Class* array_class = exact_class(array);
  if (pc->type == kReference && array_class != nullptr) {
    check_cast(value, *array_class->component);
    if (current() == nullptr) return;
  } else if (pc->type == kReference && !value->is_constant()) {
    add(Opcode::kCheckStore, kVoid, {array, value}, 0, frame_state(FrameState::kFail))->input_is_not_null =
        is_not_null(value);
  } else if (pc->type == kByte && (array_class == nullptr || array_class->component->primitive_type == kBoolean)) {
    // One instruction stores into arrays of bytes and of booleans.
    const Test holds_bytes{Condition::kNotEqual, load_class(array), metadata(&primitive_array_class(kBoolean))};
    Node* as_boolean = convert(kBoolean, value);
    if (as_boolean != value && is_marked(frame_->form, pc)) {
      value = select(holds_bytes, value, as_boolean);
    } else if (as_boolean != value && !require(holds_bytes, FrameState::kResume)) {
      return;
    }
  }
  store_value(pc->type, element_address(array, reg(pc->c), pc->type), value, gc::recorded_barriers().store);
}

// Allocation.

void GraphBuilder::ensure_initialized(Class& type) {
  if (type.is_initialized()) return;
  Join done;
  Node* state = load(kBoolean, {metadata(&type), offsetof(Class, state)});
  arrive_if({Condition::kEqual, state, int_constant(static_cast<int32_t>(ClassState::kInitialized))}, done);
  Node* initializer = load(kLong, {metadata(&type), offsetof(Class, initializing_thread)});
  arrive_if({Condition::kEqual, initializer, thread()}, done, nullptr, Rarely::kFalse);
  call_runtime(operations::initialize, kVoid, {metadata(&type)});
  finish(done);
  state_.memory = {};
}

Node* GraphBuilder::new_instance(Class& type) {
  Node* object = may_throw(Opcode::kNew, kReference, {}, &type);
  object->is_never_null = true;
  learn_type(object, type, true);
  return state_.memory.fresh_object = object;
}

Node* GraphBuilder::new_array(Class& type, Node* length) {
  Node* array = may_throw(Opcode::kNewArray, kReference, {length}, &type);
  array->is_never_null = true;
  learn_type(array, type, true);
  return array;
}

void GraphBuilder::register_finalizer(Node* object) {
  const Class* type = exact_class(object);
  if (type != nullptr && !type->has_finalizer) return;
  Join done;
  arrive_if(!is_not_zero(load_immutable(kBoolean, {load_class(object), offsetof(Class, has_finalizer)})), done, nullptr,
            Rarely::kFalse);
  call_runtime(operations::register_finalizer, kVoid, {object});
  finish(done);
}

// Types.

void GraphBuilder::learn_type(Node* object, Class& type, bool is_exact) {
  object->facts = graph_.create(TypeFact{current(), &type, is_exact, object->facts});
}

// If it is not null.
Class* GraphBuilder::exact_class(const Node* object) const {
  for (const TypeFact* fact = object->facts; fact != nullptr; fact = fact->next) {
    if ((fact->is_exact || has_no_subtypes(*fact->type)) && (fact->where == nullptr || dominates(fact->where)))
      return fact->type;
  }
  return nullptr;
}

std::optional<bool> GraphBuilder::is_known_subtype(const Node* object, const Class& target) const {
  if (target.super == nullptr) return !target.is_primitive();
  if (const Class* exact = exact_class(object)) return is_subtype(*exact, target);
  for (const TypeFact* fact = object->facts; fact != nullptr; fact = fact->next) {
    if (dominates(fact->where) && is_subtype(*fact->type, target)) return true;
  }
  return std::nullopt;
}

Node* GraphBuilder::instance_of(Node* object, Class& type) {
  if (object->is_constant()) return int_constant(0);
  if (const std::optional<bool> known = is_known_subtype(object, type))
    return *known ? materialize(!is_null(object)) : int_constant(0);
  Node* node = pure(Opcode::kInstanceOf, kInt, {object}, reinterpret_cast<int64_t>(&type));
  if (!current()->nodes.empty() && node == current()->nodes.back()) node->input_is_not_null = is_not_null(object);
  return node;
}

void GraphBuilder::check_cast(Node* object, Class& type) {
  const std::optional<bool> known = object->is_constant() ? true : is_known_subtype(object, type);
  if (known.has_value()) {
    if (!*known) require(is_null(object));
    return;
  }
  add(Opcode::kCheckCast, kVoid, {object}, reinterpret_cast<int64_t>(&type), frame_state(FrameState::kFail))
      ->input_is_not_null = is_not_null(object);
  learn_type(object, type, false);
}

}  // namespace winnow::vm::jit
