#include "vm/jni/native_call.h"

#include <ffi.h>

#include <algorithm>

#include "support/check.h"
#include "vm/jni/native_lookup.h"
#include "vm/jni/references.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {

// Lives in the method's loader.
struct NativeBinding {
  ffi_cif interface;  // the JNIEnv, the receiver or the class, and the Java parameters
  bool fits_word_registers;
  Atomic<void*> function;
};

namespace {

// Every 64-bit Linux ABI passes this many integers and pointers in registers, where a callee ignores the spare ones.
constexpr unsigned kWordRegisters = 6;

// A Value holds a narrow type as an int, extended just as C callers extend it.
ffi_type* ffi_type_of(BasicType type) {
  switch (type) {
    case BasicType::kLong: return &ffi_type_sint64;
    case BasicType::kFloat: return &ffi_type_float;
    case BasicType::kDouble: return &ffi_type_double;
    case BasicType::kReference: return &ffi_type_pointer;
    case BasicType::kVoid: return &ffi_type_void;
    default: return &ffi_type_sint32;
  }
}

NativeBinding& binding_of(Method& method) {
  NativeBinding* binding = method.native.load(kAcquire);
  if (binding != nullptr) return *binding;

  Loader& loader = *method.holder->loader;
  const std::span types = loader.allocate_array<ffi_type*>(method.argument_count + (method.is_static() ? 2 : 1));
  types[0] = types[1] = &ffi_type_pointer;
  size_t next = 2;
  for_each_parameter(method.descriptor, [&](std::string_view type) { types[next++] = ffi_type_of(basic_type(type)); });
  auto* made = loader.create<NativeBinding>();
  WINNOW_CHECK(ffi_prep_cif(&made->interface, FFI_DEFAULT_ABI, types.size(), ffi_type_of(method.result_type),
                            types.data()) == FFI_OK);
  const auto is_real = [](const ffi_type* type) { return type == &ffi_type_float || type == &ffi_type_double; };
  made->fits_word_registers =
      types.size() <= kWordRegisters && std::ranges::none_of(types, is_real) && !is_real(made->interface.rtype);
  return method.native.compare_exchange(binding, made, kAcqRel) ? *made : *binding;
}

// libffi costs more than many natives do, so the commonest signatures go without it.
Value invoke(NativeBinding& binding, void* function, Value* values) {
  if (binding.fits_word_registers) {
    using Function = Value(Value, Value, Value, Value, Value, Value);
    return reinterpret_cast<Function*>(function)(values[0], values[1], values[2], values[3], values[4], values[5]);
  }
  auto** addresses = static_cast<void**>(alloca(binding.interface.nargs * sizeof(void*)));
  for (unsigned i = 0; i < binding.interface.nargs; ++i) addresses[i] = &values[i];
  Value result{};
  ffi_call(&binding.interface, FFI_FN(function), &result, addresses);
  return result;
}

Value to_java(JavaThread& thread, BasicType type, Value result) {
  switch (type) {
    case BasicType::kBoolean: return Value::of(result.as<bool>());
    case BasicType::kByte: return Value::of(result.as<jbyte>());
    case BasicType::kChar: return Value::of(result.as<jchar>());
    case BasicType::kShort: return Value::of(result.as<jshort>());
    case BasicType::kReference: return Value::of(object_of(thread, result.as<jobject>()));
    default: return result;
  }
}

}  // namespace

void bind_native(Method& method, void* function) {
  // libjava registers JNI versions of some methods that the VM runs faster as builtins.
  if (method.builtin.load(kRelaxed) != nullptr) return;
  binding_of(method).function.store(function, kRelease);
}

Value call_native(JavaThread& thread, Method& method, Value* arguments) {
  static_assert(std::endian::native == std::endian::little, "libffi reads an int from the start of its Value");
  NativeBinding& binding = binding_of(method);
  void* function = binding.function.load(kAcquire);
  if (function == nullptr) [[unlikely]] {
    function = find_native_function(thread, method);
    RETURN_IF_EXCEPTION(thread, {});
    binding.function.store(function, kRelease);
  }

  // Sized by the method, since recursion through native code spends this stack.
  const unsigned count = binding.interface.nargs;
  auto* values = static_cast<Value*>(alloca(std::max(count, kWordRegisters) * sizeof(Value)));

  ThreadPeer& peer = *thread.peer;
  unsigned next = 0;
  values[next++] = Value::of(static_cast<JNIEnv*>(&peer));
  if (method.is_static()) values[next++] = Value::of(thread.handle(mirror_of(thread, *method.holder)).root());
  for (Value* argument = arguments; next < count; ++next, ++argument) {
    const bool is_reference = binding.interface.arg_types[next] == &ffi_type_pointer;
    values[next] = is_reference ? Value::of(local_reference_to(argument->root())) : *argument;
  }
  for (; next < kWordRegisters; ++next) values[next] = {};

  const NativeFrame frame(peer.locals);
  thread.become_safe();
  const Value result = invoke(binding, function, values);
  if (!peer.unpinned_arrays.empty()) [[unlikely]] {
    WINNOW_FATAL("{} returned inside a JNI critical section", method.qualified_name());
  }
  thread.become_running();
  return thread.has_exception() ? Value{} : to_java(thread, method.result_type, result);
}

}  // namespace winnow::vm
