// What the compiler may assume of the class library.
#pragma once

#include <cstdint>

#include "vm/runtime/member.h"

namespace winnow::vm {

// clang-format off
enum class Intrinsic : uint8_t {
  kNone,
  kGetClass, kHashCode, kCurrentThread, kCallerClass, kClone,
  kIsInstance, kIsAssignableFrom, kIsArray, kIsPrimitive, kIsInterface,
  kArrayCopy, kNewArray, kAllocateInstance,
  kGetUtf16Char, kPutUtf16Char,
  kMinimum, kMaximum, kAbsolute, kSquareRoot, kFloor, kCeiling, kRoundToEven, kFusedMultiplyAdd, kMultiplyHigh,
  kBitcast, kBitCount, kLeadingZeros, kTrailingZeros, kReverseBytes,
  // Unsafe's accesses take (unsafe, object, offset, operands...).
  kUnsafeGet, kUnsafePut, kUnsafePutVolatile, kUnsafeCompareAndSet, kUnsafeCompareAndExchange,
  kUnsafeGetAndAdd, kUnsafeGetAndSet,
  kFullFence, kOrderingFence, kSpinWait, kKeepAlive,
  kIsCompileConstant, kFirstArgument,
};
// clang-format on

Intrinsic intrinsic_of(const Method& method);

// Whether a field of an object that the compiler knows can be read once and for all.
enum class Constancy : uint8_t { kVariable, kFinal, kStable };
Constancy constancy_of(const Field& field);

// Whether reflection's frames stand between a caller-sensitive method and its caller when this method calls it.
bool is_reflection_frame(const Method& method);

// Null until java.lang.ref.Reference is loaded.
const Field* referent_field();

}  // namespace winnow::vm
