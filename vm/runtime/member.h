// Fields and methods. They live in their loader's metadata, in the low space.
#pragma once

#include <classfile_constants.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "memory/low_space.h"
#include "support/atomic.h"
#include "vm/classfile/descriptor.h"
#include "vm/runtime/value.h"

namespace winnow::vm {

struct Class;
struct Instruction;
struct NativeBinding;
struct RegisterForm;
class JavaThread;

using Bytes = std::span<const uint8_t>;

struct Member {
  std::string_view name;
  std::string_view descriptor;
  Low<Class> holder;
  uint16_t access_flags = 0;
  const uint8_t* attributes = nullptr;  // its attributes_count, in the class file; null if the VM made it

  bool is_public() const { return (access_flags & JVM_ACC_PUBLIC) != 0; }
  bool is_private() const { return (access_flags & JVM_ACC_PRIVATE) != 0; }
  bool is_protected() const { return (access_flags & JVM_ACC_PROTECTED) != 0; }
  bool is_static() const { return (access_flags & JVM_ACC_STATIC) != 0; }
  bool is_final() const { return (access_flags & JVM_ACC_FINAL) != 0; }
};

struct Field : Member {
  BasicType type = BasicType::kInt;
  bool is_stable = false;    // @Stable, in a privileged class
  bool is_injected = false;  // the VM's own, unseen by Java
  bool is_referent = false;  // Reference.referent, which is read through the weak barrier
  uint32_t offset = 0;       // in an instance; for a static, in the holder's mirror

  bool is_volatile() const { return (access_flags & JVM_ACC_VOLATILE) != 0; }
};

struct ExceptionHandler {
  uint16_t start_bci, end_bci, handler_bci;
  uint16_t catch_index;  // in the constant pool; zero catches everything
};

// The methods that method handles are built on. Each is made on demand for one descriptor, and has no body.
enum class Linker : uint8_t { kNone, kInvokeBasic, kLinkToStatic, kLinkToSpecial, kLinkToVirtual, kLinkToInterface };

// A method that the VM implements in C++. It runs without leaving the running state. `arguments` are roots.
using Builtin = Value (*)(JavaThread& thread, Value* arguments);

struct Method : Member {
  static constexpr int32_t kNoVtableIndex = -1;

  // How to run it. prepare_for_calls (calls.h) sets these up; the interpreter and the compiler own them.
  Atomic<const Instruction*> interpreter_entry;
  Atomic<const void*> compiled_entry;
  Atomic<int32_t> hotness;
  Atomic<RegisterForm*> form;
  Atomic<Builtin> builtin;
  Atomic<NativeBinding*> native;  // owned by vm/jni

  Bytes code;  // empty if abstract or native
  std::span<const ExceptionHandler> handlers;
  const uint8_t* code_attributes = nullptr;  // the Code attribute's attributes_count
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
  uint16_t argument_count = 0;  // in Values, the receiver included
  BasicType result_type = BasicType::kVoid;
  Linker linker = Linker::kNone;
  // A method of a class that can be overridden, or that overrides, has one. An interface's method has none.
  int32_t vtable_index = kNoVtableIndex;

  // From annotations, in privileged classes.
  bool is_hidden : 1 = false;  // left out of stack traces; also set for each method of a hidden class
  bool is_caller_sensitive : 1 = false;
  bool is_lambda_form : 1 = false;
  bool is_intrinsic_candidate : 1 = false;
  bool force_inline : 1 = false;
  bool dont_inline : 1 = false;
  bool is_scoped : 1 = false;
  bool is_signature_polymorphic : 1 = false;

  bool is_synchronized() const { return (access_flags & JVM_ACC_SYNCHRONIZED) != 0; }
  bool is_native() const { return (access_flags & JVM_ACC_NATIVE) != 0; }
  bool is_abstract() const { return (access_flags & JVM_ACC_ABSTRACT) != 0; }
  bool is_constructor() const { return name == "<init>"; }
  // Whether every receiver runs this very method: it is static, private, final, a constructor or in a final class.
  bool is_statically_bound() const;

  int line_number(uint32_t bci) const;  // -1 if unknown, -2 if native
  std::string qualified_name() const;   // java.lang.String.indexOf(II)I
  std::string external_name() const;    // int java.lang.String.indexOf(int, int)
};

}  // namespace winnow::vm
