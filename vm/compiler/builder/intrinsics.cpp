
#include "gc/api/access.h"
#include "support/bytes.h"
#include "vm/compiler/builder/graph_builder.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;
using enum Intrinsic;

// Longer copies must poll.
constexpr uint32_t kLongestLeafCopy = 4096;

// System.arraycopy where nothing can go wrong. Returns false, having done nothing, for the rest.
uint32_t try_array_copy(Object* source, uint32_t from, Object* target, uint32_t to, uint32_t length) {
  if (source == nullptr || target == nullptr || length > kLongestLeafCopy) return 0;
  const Class& type = class_of(source);
  if (!type.is_array() || !class_of(target).is_array() || !is_subtype(type, class_of(target))) return 0;
  if (uint64_t{from} + length > static_cast<uint32_t>(source->length())) return 0;
  if (uint64_t{to} + length > static_cast<uint32_t>(target->length())) return 0;
  const size_t from_offset = type.base_size + (size_t{from} << type.element_shift);
  const size_t to_offset = type.base_size + (size_t{to} << type.element_shift);
  if (type.kind == ShapeKind::kReferenceArray) {
    if (length != 0) gc::copy(*Thread::current(), source, from_offset, target, to_offset, length);
  } else {
    move_bytes(&target->field<char>(to_offset), &source->field<char>(from_offset),
               size_t{length} << type.element_shift);
  }
  return 1;
}

Object* clone(JavaThread& thread, Object* original) {
  const HandleScope scope(thread);
  return clone_object(thread, thread.handle(original));
}

// The class that a constant java.lang.Class stands for, or null.
Class* constant_class(const Node* mirror) {
  return mirror->opcode == Opcode::kObject ? &class_of_mirror(mirror->object.get()) : nullptr;
}

}  // namespace

bool GraphBuilder::try_intrinsic(Method& method, Nodes arguments, Node*& result) {
  const Intrinsic intrinsic = intrinsic_of(method);
  const auto utf16_char = [&](Alias alias) {
    return Address{arguments[0], array_base_offset(kByte), arguments[1], 1, alias};
  };
  switch (intrinsic) {
    case kNone: return false;
    case kGetClass:
      if (const Class* exact = exact_class(arguments[0])) {
        result = root_constant(exact->mirror_cell);
      } else {
        result = pure(Opcode::kLoadRoot, kReference,
                      {load_immutable(kInt, {load_class(arguments[0]), offsetof(Class, mirror_cell)})});
        result->is_never_null = true;
      }
      return true;
    case kHashCode: result = identity_hash(method, arguments); return true;
    case kClone:
      result = call_runtime(clone, kReference, {arguments[0]});
      result->is_never_null = true;
      return true;
    case kCurrentThread:
      result = access(Opcode::kLoad, kReference, kLong, {thread(), offsetof(JavaThread, java_object)});
      return true;
    case kCallerClass:
    case kIsInstance ... kIsInterface:
    case kNewArray:
    case kAllocateInstance: return try_reflection(intrinsic, arguments, result);
    case kArrayCopy: array_copy(method, arguments); return true;
    // Their callers have checked the index.
    case kGetUtf16Char: result = load(kChar, utf16_char(kUncheckedMemory)); return true;
    case kPutUtf16Char: store(kChar, utf16_char(static_cast<Alias>(kByte)), arguments[2]); return true;
    case kMinimum ... kReverseBytes:
      result = arithmetic_intrinsic(intrinsic, method.result_type, arguments);
      return true;
    case kUnsafeGet ... kUnsafeGetAndSet: return try_unsafe(intrinsic, method, arguments, result);
    case kFullFence:
    case kOrderingFence:
      add(intrinsic == kFullFence ? Opcode::kFence : Opcode::kOrder, kVoid, {});
      state_.memory.fields.clear();
      return true;
    case kSpinWait: add(Opcode::kSpinWait, kVoid, {}); return true;
    case kKeepAlive: add(Opcode::kKeepAlive, kVoid, {arguments[0]}); return true;
    case kIsCompileConstant: result = int_constant(arguments[0]->is_floating() ? 1 : 0); return true;
    case kFirstArgument: result = arguments[0]; return true;
  }
  return false;
}

// These fold when the class is a constant.
bool GraphBuilder::try_reflection(Intrinsic intrinsic, Nodes arguments, Node*& result) {
  if (intrinsic == kCallerClass) {
    const Frame* caller = frame_->caller;
    if (caller == nullptr || !frame_->form.method->is_caller_sensitive || is_reflection_frame(*caller->form.method))
      return false;
    result = root_constant(caller->form.method->holder->mirror_cell);
    return true;
  }
  Class* type = constant_class(arguments[intrinsic == kAllocateInstance ? 1 : 0]);
  if (type == nullptr) return false;
  dependencies_.add(*type);
  switch (intrinsic) {
    case kIsInstance: result = instance_of(arguments[1], *type); return true;
    case kIsArray: result = int_constant(type->is_array()); return true;
    case kIsPrimitive: result = int_constant(type->is_primitive()); return true;
    case kIsInterface: result = int_constant(type->is_interface()); return true;
    case kIsAssignableFrom: {
      const Class* other = constant_class(arguments[1]);
      if (other != nullptr) result = int_constant(is_subtype(*other, *type));
      return other != nullptr;
    }
    case kNewArray: {
      Class* array_class = from_low_address<Class>(type->array_class.load(kAcquire));
      if (array_class != nullptr) result = new_array(*array_class, arguments[1]);
      return array_class != nullptr;
    }
    default:
      if (type->kind != ShapeKind::kInstance || type->is_abstract() || type->is_primitive() || !type->is_initialized())
        return false;
      result = new_instance(*type);
      return true;
  }
}

Node* GraphBuilder::arithmetic_intrinsic(Intrinsic intrinsic, BasicType type, Nodes arguments) {
  Node* first = arguments[0];
  switch (intrinsic) {
    case kMinimum: return select({Condition::kLess, first, arguments[1]}, first, arguments[1]);
    case kMaximum: return select({Condition::kGreater, first, arguments[1]}, first, arguments[1]);
    case kAbsolute:
      if (is_floating_point(type)) return pure(Opcode::kAbsolute, type, {first});
      return select({Condition::kLess, first, constant(type, 0)}, binary(Op::kSub, constant(type, 0), first), first);
    case kSquareRoot: return pure(Opcode::kSquareRoot, type, {first});
    case kFloor: return pure(Opcode::kFloor, type, {first});
    case kCeiling: return pure(Opcode::kCeiling, type, {first});
    case kRoundToEven: return pure(Opcode::kRoundToEven, type, {first});
    case kFusedMultiplyAdd: return pure(Opcode::kFusedMultiplyAdd, type, {first, arguments[1], arguments[2]});
    case kMultiplyHigh: return pure(Opcode::kMultiplyHigh, type, {first, arguments[1]});
    case kBitcast: return bitcast(type, first);
    case kBitCount: return pure(Opcode::kBitCount, type, {first});
    case kLeadingZeros: return pure(Opcode::kLeadingZeros, type, {first});
    case kTrailingZeros: return pure(Opcode::kTrailingZeros, type, {first});
    default: return pure(Opcode::kReverseBytes, type, {first});
  }
}

bool GraphBuilder::try_unsafe(Intrinsic intrinsic, Method& method, Nodes arguments, Node*& result) {
  BasicType type = method.result_type;
  if (intrinsic != kUnsafeGet)
    for_each_parameter(method.descriptor, [&](std::string_view last) { type = basic_type(last); });
  Node* holder = arguments[1];
  Node* offset = arguments[2];
  const Address address{holder, 0, offset};
  const gc::RecordedBarriers& barriers = gc::recorded_barriers();

  // Where the collector tells weak loads from others, one that may be of a referent is left to the runtime.
  Join done;
  const bool may_be_weak = type == kReference && intrinsic == kUnsafeGet && barriers.load != barriers.load_weak;
  if (may_be_weak) {
    const Arms arms = branch({Condition::kEqual, offset, long_constant(referent_field()->offset)}, Rarely::kTrue);
    if (arms.if_true != nullptr) {
      start(arms.if_true);
      arrive(done, emit_call(metadata(&method), arguments));
    }
    if (arms.if_false == nullptr) return resume(done, &result);
    start(arms.if_false);
  }

  const auto atomic = [&](Opcode opcode, std::initializer_list<Node*> operands, const FastPath& barrier) {
    return type == kReference ? write_reference(type, address, operands, barrier)
                              : access(opcode, type, type, address, operands);
  };
  switch (intrinsic) {
    case kUnsafeGet:
      result = load_value(type, address, barriers.load);
      if (type == kBoolean) result = materialize(is_not_zero(result));
      break;
    case kUnsafePut:
    case kUnsafePutVolatile:
      store_value(type, address, arguments[3], barriers.store);
      if (intrinsic == kUnsafePutVolatile) add(Opcode::kFence, kVoid, {});
      break;
    case kUnsafeGetAndAdd: result = access(Opcode::kFetchAdd, type, type, address, {arguments[3]}); break;
    case kUnsafeGetAndSet: result = atomic(Opcode::kExchange, {arguments[3]}, barriers.exchange); break;
    default:
      result = atomic(Opcode::kCompareExchange, {arguments[3], arguments[4]}, barriers.compare_exchange);
      if (intrinsic == kUnsafeCompareAndSet) result = materialize({Condition::kEqual, result, arguments[3]});
  }
  // The access may be to any field, and may order others even if its result is not used.
  add(Opcode::kOrder, kVoid, {});
  state_.memory.fields.clear();
  if (may_be_weak) result = finish(done, result);
  return true;
}

Node* GraphBuilder::identity_hash(Method& method, Nodes arguments) {
  Join done;
  arrive_if(is_null(arguments[0]), done, int_constant(0));
  if (current() == nullptr) return finish(done);
  Node* status = load(kInt, {arguments[0], Header::kStatusOffset});
  arrive_if(is_not_zero(binary(Op::kAnd, status, status::kHashedBit)), done,
            binary(Op::kUshr, status, status::kHashShift), Rarely::kFalse);
  return finish(done, emit_call(metadata(&method), arguments));
}

void GraphBuilder::array_copy(Method& method, Nodes arguments) {
  Join done;
  Node* copied =
      call_leaf(try_array_copy, kLong, {arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]});
  arrive_if(is_not_zero(convert(kInt, copied)), done, nullptr, Rarely::kFalse);
  // It writes no field, and on either path the known ones keep their values.
  const std::vector<KnownField> known = state_.memory.fields;
  emit_call(metadata(&method), arguments);
  state_.memory.fields = known;
  finish(done);
}

}  // namespace winnow::vm::jit
