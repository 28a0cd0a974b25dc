#include "vm/jdk/intrinsics.h"

#include <algorithm>
#include <string_view>

#include "vm/jdk/boot_names.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

using enum Intrinsic;

struct Entry {
  std::string_view holder;  // after "java/lang/"
  std::string_view name;
  Intrinsic intrinsic;
  std::string_view results = {};  // the result types for which it applies; empty for all
};

constexpr Entry kEntries[] = {
    {"Object", "getClass", kGetClass},
    {"Object", "hashCode", kHashCode},
    {"Object", "clone", kClone},
    {"System", "identityHashCode", kHashCode},
    {"System", "arraycopy", kArrayCopy},
    {"Thread", "currentThread", kCurrentThread},
    {"Thread", "onSpinWait", kSpinWait},
    {"Class", "isInstance", kIsInstance},
    {"Class", "isAssignableFrom", kIsAssignableFrom},
    {"Class", "isArray", kIsArray},
    {"Class", "isPrimitive", kIsPrimitive},
    {"Class", "isInterface", kIsInterface},
    {"reflect/Array", "newArray", kNewArray},
    {"StringUTF16", "getChar", kGetUtf16Char},
    {"StringUTF16", "putChar", kPutUtf16Char},
    {"Math", "min", kMinimum, "IJ"},
    {"Math", "max", kMaximum, "IJ"},
    {"Math", "abs", kAbsolute},
    {"Math", "sqrt", kSquareRoot},
    {"StrictMath", "sqrt", kSquareRoot},
    {"Math", "floor", kFloor},
    {"Math", "ceil", kCeiling},
    {"Math", "rint", kRoundToEven},
    {"Math", "fma", kFusedMultiplyAdd},
    {"Math", "multiplyHigh", kMultiplyHigh},
    {"Float", "floatToRawIntBits", kBitcast},
    {"Float", "intBitsToFloat", kBitcast},
    {"Double", "doubleToRawLongBits", kBitcast},
    {"Double", "longBitsToDouble", kBitcast},
    {"Integer", "bitCount", kBitCount},
    {"Integer", "numberOfLeadingZeros", kLeadingZeros},
    {"Integer", "numberOfTrailingZeros", kTrailingZeros},
    {"Integer", "reverseBytes", kReverseBytes},
    {"Long", "bitCount", kBitCount},
    {"Long", "numberOfLeadingZeros", kLeadingZeros},
    {"Long", "numberOfTrailingZeros", kTrailingZeros},
    {"Long", "reverseBytes", kReverseBytes},
    {"ref/Reference", "reachabilityFence", kKeepAlive},
    {"invoke/MethodHandleImpl", "isCompileConstant", kIsCompileConstant},
    {"invoke/MethodHandleImpl", "profileBoolean", kFirstArgument},
};

Intrinsic unsafe_intrinsic(const Method& method) {
  const std::string_view name = method.name;
  if (name == "allocateInstance") return kAllocateInstance;
  if (name == "fullFence") return kFullFence;
  if (name == "loadFence" || name == "storeFence") return kOrderingFence;

  // Only the accesses that HotSpot too may replace. The one with an order of bytes is not among them.
  if (!method.is_intrinsic_candidate || !method.descriptor.starts_with("(Ljava/lang/Object;J")) return kNone;
  const std::string_view operands = method.descriptor.substr(std::string_view("(Ljava/lang/Object;J").size());
  const bool is_word = operands[0] == 'I' || operands[0] == 'J' || operands[0] == 'L';
  if (name.starts_with("getAndAdd")) return is_word ? kUnsafeGetAndAdd : kNone;
  if (name.starts_with("getAndSet")) return is_word ? kUnsafeGetAndSet : kNone;
  if (name.starts_with("compareAndExchange")) return is_word ? kUnsafeCompareAndExchange : kNone;
  if (name.starts_with("compareAndSet") || name.starts_with("weakCompareAndSet"))
    return is_word ? kUnsafeCompareAndSet : kNone;
  if (name.starts_with("get")) return kUnsafeGet;
  if (name.starts_with("put")) return name.ends_with("Volatile") ? kUnsafePutVolatile : kUnsafePut;
  return kNone;
}

// No program changes their final fields: reflection refuses, or the JDK relies on it.
bool has_trusted_finals(const Class& type) {
  if (type.is_hidden || type.is_record) return true;
  if (!type.loader->is_boot()) return false;
  constexpr std::string_view kClasses[] = {"java/lang/String",    "java/lang/Boolean", "java/lang/Byte",
                                           "java/lang/Character", "java/lang/Short",   "java/lang/Integer",
                                           "java/lang/Long",      "java/lang/Float",   "java/lang/Double"};
  const bool is_field_updater =
      type.package_name() == "java/util/concurrent/atomic" && type.name.ends_with("UpdaterImpl");
  return type.package_name() == "java/lang/invoke" || is_field_updater || std::ranges::contains(kClasses, type.name);
}

}  // namespace

Intrinsic intrinsic_of(const Method& method) {
  if (!method.holder->loader->is_boot()) return kNone;
  std::string_view holder = method.holder->name;
  if (holder == "jdk/internal/misc/Unsafe") return unsafe_intrinsic(method);
  if (holder == "jdk/internal/reflect/Reflection" && method.name == "getCallerClass") return kCallerClass;
  constexpr std::string_view kPrefix = "java/lang/";
  if (!holder.starts_with(kPrefix)) return kNone;
  holder.remove_prefix(kPrefix.size());
  for (const Entry& entry : kEntries) {
    if (entry.name == method.name && entry.holder == holder &&
        (entry.results.empty() || entry.results.contains(static_cast<char>(method.result_type)))) {
      return entry.intrinsic;
    }
  }
  return kNone;
}

Constancy constancy_of(const Field& field) {
  // A lambda form may get a faster entry, but the old one stays right.
  if (field.is_stable || (field.name == "vmentry" && field.holder->name == "java/lang/invoke/LambdaForm"))
    return Constancy::kStable;
  if (!field.is_final()) return Constancy::kVariable;
  // System.setOut and CallSite.setTarget write final fields.
  const bool is_rewritten =
      field.holder->name == "java/lang/System" || field.holder->name == "java/lang/invoke/CallSite";
  return !is_rewritten && (field.is_static() || has_trusted_finals(*field.holder)) ? Constancy::kFinal
                                                                                   : Constancy::kVariable;
}

bool is_reflection_frame(const Method& method) {
  return method.is_lambda_form || method.is_hidden || method.holder->is_magic_accessor ||
         method.holder->name == "java/lang/reflect/Method" || method.holder->package_name() == "jdk/internal/reflect";
}

const Field* referent_field() {
  static BootClass reference{"java/lang/ref/Reference"};
  static BootField referent{"java/lang/ref/Reference", "referent"};
  return reference.peek() != nullptr ? &referent.field() : nullptr;
}

}  // namespace winnow::vm
