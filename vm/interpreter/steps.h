// What the instructions do that neither jump nor reach a safepoint. The interpreter's handlers, single and fused,
// are made of these.
#pragma once

#include "gc/api/access.h"
#include "vm/interpreter/handler_table.h"
#include "vm/runtime/arithmetic.h"
#include "vm/runtime/java_thread.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm::steps {

using enum BasicType;

inline Class& class_operand(const Instruction* pc) { return *from_low_address<Class>(pc->high); }
inline Object* load_root(JavaThread& thread, uint32_t cell) {
  return gc::load_root(thread, from_low_address<gc::RootCell>(cell));
}

// Every load acquires, which is free on x86-64, so volatile loads need no handlers of their own.
template <BasicType kType, Variant kVariant>
[[gnu::always_inline]] inline Value load(JavaThread& thread, Object* holder, size_t offset) {
  if constexpr (kVariant == Variant::kSpecial) {
    return Value::of(gc::load_weak(thread, holder, offset));
  } else if constexpr (kType == kReference) {
    return Value::of(gc::load(thread, holder, offset));
  } else {
    return Value::of(atomic_at<TypeOf<kType>>(holder->address() + offset).load(kAcquire));
  }
}

template <BasicType kType, Variant kVariant>
[[gnu::always_inline]] inline void store(JavaThread& thread, Object* holder, size_t offset, Value value) {
  constexpr bool kIsVolatile = kVariant == Variant::kSpecial;
  if constexpr (kType == kReference) {
    gc::store(thread, holder, offset, value.object());
    if (kIsVolatile) fence(kSeqCst);
  } else {
    const auto bits = value.as<TypeOf<kType>>();
    atomic_at<TypeOf<kType>>(holder->address() + offset)
        .store(kType == kBoolean ? bits & 1 : bits, kIsVolatile ? kSeqCst : kRelaxed);
  }
}

template <Op kOp, BasicType kType, Variant kVariant>
[[gnu::always_inline]] inline bool calculate(Value* r, const Instruction* pc) {
  using T = TypeOf<kType>;
  if constexpr (kOp == Op::kConvert) {
    constexpr BasicType kFrom = kVariant == Variant::kFromInt     ? kInt
                                : kVariant == Variant::kFromLong  ? kLong
                                : kVariant == Variant::kFromFloat ? kFloat
                                                                  : kDouble;
    r[pc->a] = Value::of(convert<T>(r[pc->b].as<TypeOf<kFrom>>()));
  } else if constexpr (kOp == Op::kNegate) {
    r[pc->a] = Value::of(negate(r[pc->b].as<T>()));
  } else if constexpr (kOp == Op::kCompare) {
    r[pc->a] = Value::of(three_way(r[pc->b].as<T>(), r[pc->c].as<T>(), pc->x));
  } else if constexpr (kVariant == Variant::kImmediate) {
    r[pc->a] = Value::of(compute<T>(kOp, r[pc->b].as<T>(), pc->x));
  } else {
    if (kOp >= Op::kDiv && std::is_integral_v<T> && r[pc->c].as<T>() == 0) return false;
    r[pc->a] = Value::of(compute(kOp, r[pc->b].as<T>(), r[pc->c].as<T>()));
  }
  return true;
}

template <Op kOp, BasicType kType>
[[gnu::always_inline]] inline bool access_array(JavaThread& thread, Value* r, const Instruction* pc) {
  Object* array = r[pc->b].object();
  const auto index = r[pc->c].as<uint32_t>();
  if (array == nullptr || index >= static_cast<uint32_t>(array->length())) return false;
  const size_t offset = array_base_offset(kType) + (size_t{index} << size_shift(kType));
  if constexpr (kOp == Op::kArrayLoad) {
    r[pc->a] = load<kType, Variant::kPlain>(thread, array, offset);
  } else {
    Value value = r[pc->a];
    if (kType == kByte && class_of(array).component->primitive_type == kBoolean) value.bits &= 1;
    if (kType == kReference && value.object() != nullptr &&
        !is_subtype(class_of(value.object()), *class_of(array).component))
      return false;
    store<kType, Variant::kPlain>(thread, array, offset, value);
  }
  return true;
}

template <Op kOp, BasicType kType, Variant kVariant>
[[gnu::always_inline]] inline bool access_field(JavaThread& thread, Value* r, const Instruction* pc) {
  constexpr bool kIsStatic = kOp == Op::kGetStatic || kOp == Op::kPutStatic;
  Object* holder = kIsStatic ? load_root(thread, pc->low) : r[pc->b].object();
  if (!kIsStatic && holder == nullptr) return false;
  if constexpr (kOp == Op::kGetField || kOp == Op::kGetStatic) {
    r[pc->a] = load<kType, kVariant>(thread, holder, pc->high);
  } else {
    store<kType, kVariant>(thread, holder, pc->high, r[pc->a]);
  }
  return true;
}

// Returns false, having done nothing, if one of the instruction's checks fails.
template <Op kOp, BasicType kType, Variant kVariant>
[[gnu::always_inline]] inline bool step(JavaThread& thread, Value* r, const Instruction* pc) {
  if constexpr (kOp == Op::kMove) {
    r[pc->a] = r[pc->b];
  } else if constexpr (kOp == Op::kConstant) {
    r[pc->a].bits = pc->wide;
  } else if constexpr (kOp == Op::kLoadConstant) {
    r[pc->a] = kType == kLong ? *from_low_address<Value>(pc->high) : Value::of(load_root(thread, pc->high));
  } else if constexpr (kOp <= Op::kConvert) {
    return calculate<kOp, kType, kVariant>(r, pc);
  } else if constexpr (kOp == Op::kArrayLength) {
    if (r[pc->b].object() == nullptr) return false;
    r[pc->a] = Value::of(r[pc->b].object()->length());
  } else if constexpr (kOp == Op::kArrayLoad || kOp == Op::kArrayStore) {
    return access_array<kOp, kType>(thread, r, pc);
  } else if constexpr (kOp == Op::kCheckCast) {
    return r[pc->a].object() == nullptr || is_subtype(class_of(r[pc->a].object()), class_operand(pc));
  } else if constexpr (kOp == Op::kInstanceOf) {
    r[pc->a] = Value::of(is_instance(r[pc->b].object(), class_operand(pc)));
  } else {
    return access_field<kOp, kType, kVariant>(thread, r, pc);
  }
  return true;
}

template <Op kOp, BasicType kType, Variant kVariant>
[[gnu::always_inline]] inline bool is_taken(const Value* r, const Instruction* pc) {
  using T = TypeOf<kType>;
  return holds<T>(kOp, r[pc->a].as<T>(),
                  kVariant == Variant::kImmediate ? static_cast<int16_t>(pc->c) : r[pc->b].as<T>());
}

}  // namespace winnow::vm::steps
