// Java's arithmetic, for the interpreter and for the compiler's constant folding.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "vm/register_form/instruction.h"

namespace winnow::vm {

// Languages on the JVM keep whole numbers in doubles, and fmod finds a bit at a time.
template <class T>
T floating_remainder(T left, T right) {
  constexpr T kLimit = 0x1p62;
  if (std::fabs(left) < kLimit && right >= 1 && right < kLimit) {
    const auto whole_left = static_cast<int64_t>(left);
    const auto whole_right = static_cast<int64_t>(right);
    if (whole_left == left && whole_right == right)
      return std::copysign(static_cast<T>(whole_left % whole_right), left);
  }
  return std::fmod(left, right);
}

// An integer divisor is not zero.
template <class T>
[[gnu::always_inline]] inline T compute(Op op, T left, T right) {
  if constexpr (std::is_floating_point_v<T>) {
    switch (op) {
      case Op::kAdd: return left + right;
      case Op::kSub: return left - right;
      case Op::kMul: return left * right;
      case Op::kDiv: return left / right;
      default: return floating_remainder(left, right);
    }
  } else {
    using Unsigned = std::make_unsigned_t<T>;
    const auto wrapping = static_cast<Unsigned>(left);
    const unsigned count = right & (8 * sizeof(T) - 1);
    switch (op) {
      case Op::kAdd: return wrapping + right;
      case Op::kSub: return wrapping - right;
      case Op::kMul: return wrapping * right;
      case Op::kAnd: return left & right;
      case Op::kOr: return left | right;
      case Op::kXor: return left ^ right;
      case Op::kShl: return wrapping << count;
      case Op::kShr: return left >> count;
      case Op::kUshr: return wrapping >> count;
      case Op::kDiv: return right == -1 ? 0 - wrapping : left / right;
      default: return right == -1 ? 0 : left % right;
    }
  }
}

template <class T>
T negate(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return -value;
  else
    return compute<T>(Op::kSub, 0, value);
}

template <class T>
int32_t three_way(T left, T right, int32_t if_unordered) {
  return left > right ? 1 : left < right ? -1 : left == right ? 0 : if_unordered;
}

// `relation` is one of the conditional branches.
template <class T>
[[gnu::always_inline]] inline bool holds(Op relation, T left, T right) {
  switch (relation) {
    case Op::kIfEq: return left == right;
    case Op::kIfNe: return left != right;
    case Op::kIfLt: return left < right;
    case Op::kIfGe: return left >= right;
    case Op::kIfGt: return left > right;
    default: return left <= right;
  }
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (!(std::fabs(value) < -static_cast<From>(Limits::min()))) [[unlikely]] {
      return std::isnan(value) ? 0 : value < 0 ? Limits::min() : Limits::max();
    }
  }
  return static_cast<To>(value);
}

// The C++ type of a primitive in the heap.
template <BasicType kType>
constexpr auto zero_of() {
  if constexpr (kType == BasicType::kBoolean || kType == BasicType::kByte)
    return int8_t{};
  else if constexpr (kType == BasicType::kChar)
    return uint16_t{};
  else if constexpr (kType == BasicType::kShort)
    return int16_t{};
  else if constexpr (kType == BasicType::kInt)
    return int32_t{};
  else if constexpr (kType == BasicType::kFloat)
    return float{};
  else if constexpr (kType == BasicType::kDouble)
    return double{};
  else
    return int64_t{};
}
template <BasicType kType>
using TypeOf = decltype(zero_of<kType>());

// An int as a field, an element or a result of this type holds it.
constexpr int32_t narrow(BasicType type, int32_t value) {
  switch (type) {
    case BasicType::kBoolean: return value & 1;
    case BasicType::kByte: return static_cast<int8_t>(value);
    case BasicType::kChar: return static_cast<uint16_t>(value);
    case BasicType::kShort: return static_cast<int16_t>(value);
    default: return value;
  }
}

}  // namespace winnow::vm
