// The register form's instructions: typed three-address code over a frame of Values.
//
// A method's arguments arrive in its first registers. `op`, `type` and the registers never change. The interpreter
// owns `handler`, and the operands marked "cache", which it fills in when it links the instruction.
#pragma once

#include <cstdint>

#include "memory/low_space.h"
#include "support/atomic.h"
#include "vm/classfile/descriptor.h"

namespace winnow::vm {

using Register = uint16_t;
constexpr Register kImmediate = 0xffff;

// clang-format off
enum class Op : uint8_t {
  kMove,          // a = b
  kConstant,      // a = wide
  kOwnMirror,     // a = the method's class

  // a = b op c, or b op x if c is kImmediate. A shift count is an int.
  kAdd, kSub, kMul, kAnd, kOr, kXor, kShl, kShr, kUshr, kDiv, kRem,
  kCompare,       // a = -1, 0 or 1 as b is to c; x if they are unordered
  kNegate,        // a = -b
  kConvert,       // a = b, from the BasicType c

  // Jump by x instructions if a is so related to b, or to the 16-bit c if b is kImmediate.
  kIfEq, kIfNe, kIfLt, kIfGe, kIfGt, kIfLe,
  kGoto,
  kSwitch,        // on a, by the SwitchTable at x
  kReturn,        // a, narrowed to `type`
  kEnter,         // starts the method; x counts down its calls
  kLoop,          // starts a loop: polls, and x counts down its iterations
  kCatch,         // starts a handler: a = the pending exception

  // From here on, an instruction may throw.
  kThrow,         // a
  kArrayLength,   // a = b.length
  kArrayLoad,     // a = b[c]
  kArrayStore,    // b[c] = a
  kLock,          // a
  kUnlock,        // a
  // Only in a method whose locking is not known to balance (lock_balance.h).
  kCountLocks,    // a = how many locks the thread holds
  kRequireLock,   // throws unless a is among the locks after the first b
  kDropLocks,     // if there are locks after the first a, releases them and throws
  kConstructed,   // Object.<init> on a: registers its finalizer

  // From here on, it refers to the constant pool and is linked when it first runs.
  kLoadConstant,  // a = the constant; cache x
  kGetField,      // a = b.field; cache x
  kPutField,      // b.field = a; cache x
  kGetStatic,     // a = field; cache wide
  kPutStatic,     // field = a; cache wide
  kNew,           // a = new; cache x
  kNewArray,      // a = new [b]; cache x
  kCheckCast,     // a; cache x
  kInstanceOf,    // a = b instanceof; cache x

  // From here on, a kArguments follows. a = the result; cache wide.
  kNewMultiArray, kInvokeStatic, kInvokeSpecial, kInvokeVirtual, kInvokeInterface, kInvokeDynamic,
  kArguments,
};
// clang-format on

constexpr bool is_binary(Op op) { return op >= Op::kAdd && op <= Op::kRem; }
constexpr bool is_conditional(Op op) { return op >= Op::kIfEq && op <= Op::kIfLe; }
constexpr bool needs_linking(Op op) { return op >= Op::kLoadConstant && op != Op::kArguments; }
// These stay unlinked for as long as they see only null, which must not load their class (JVMS 6.5).
constexpr bool is_type_test(Op op) { return op == Op::kCheckCast || op == Op::kInstanceOf; }
constexpr bool has_arguments(Op op) { return op >= Op::kNewMultiArray && op != Op::kArguments; }
constexpr bool has_receiver(Op op) { return op >= Op::kInvokeSpecial && op <= Op::kInvokeInterface; }
constexpr bool falls_through(Op op) {
  return op != Op::kGoto && op != Op::kSwitch && op != Op::kReturn && op != Op::kThrow;
}

// The type that a register holds for a value of this type.
constexpr BasicType register_type(BasicType type) {
  return type != BasicType::kVoid && size_shift(type) < 2 ? BasicType::kInt : type;
}

// The second half of a call.
struct Arguments {
  static constexpr unsigned kInline = 4;

  uint32_t selector;  // cache: the resolved method
  Op op;
  uint8_t count;
  uint16_t callee_offset;  // from the caller's registers to the callee's
  union {
    Register inline_registers[kInline];
    struct {
      Register first_registers[2];
      uint32_t all_registers;  // a low address, when there are more than kInline
    };
  };

  const Register* registers() const {
    return count <= kInline ? inline_registers : from_low_address<const Register>(all_registers);
  }
};

struct Instruction {
  int32_t handler;
  Op op;
  BasicType type;  // of the result, the value stored or the values compared
  Register a;
  union {
    struct {
      Register b, c;
      int32_t x;
    };
    struct {
      uint32_t low, high;
    };
    uint64_t wide;
  };

  Arguments& arguments() const { return *reinterpret_cast<Arguments*>(const_cast<Instruction*>(this) + 1); }
  const Instruction* next() const { return this + (has_arguments(op) ? 2 : 1); }
  const Instruction* target() const { return this + x; }

  bool can_throw() const {
    if (op == Op::kDiv || op == Op::kRem)
      return (type == BasicType::kInt || type == BasicType::kLong) && c != kImmediate;
    return op >= Op::kThrow;
  }
};

static_assert(sizeof(Instruction) == 16 && sizeof(Arguments) == 16);

struct SwitchTable {
  struct Case {
    int32_t key;
    int32_t jump;  // in instructions
  };

  int32_t default_jump;
  uint32_t count;
  bool is_dense;  // the keys are consecutive

  // Sorted by key.
  Case* cases() const { return reinterpret_cast<Case*>(const_cast<SwitchTable*>(this) + 1); }
  int32_t jump_for(int32_t key) const;
};

}  // namespace winnow::vm
