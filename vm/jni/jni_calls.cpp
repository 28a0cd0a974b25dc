// Call<Type>Method and NewObject, in their three spellings each.

#include <cstdarg>

#include "vm/jdk/reflection.h"
#include "vm/jni/function_table.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

enum class CallKind : uint8_t { kVirtual, kNonvirtual, kStatic, kNew };

// Where the arguments come from: an array of jvalues, or a va_list in which C has promoted the narrow types.
class ArgumentReader {
 public:
  explicit ArgumentReader(const jvalue* array) : array_(array) {}
  explicit ArgumentReader(va_list* list) : list_(list) {}

  Value next(JniEntry& entry, BasicType type) {
    switch (type) {
      case BasicType::kBoolean: return Value::of(read<jboolean, int>() != 0);
      case BasicType::kByte: return Value::of(read<jbyte, int>());
      case BasicType::kChar: return Value::of(read<jchar, int>());
      case BasicType::kShort: return Value::of(read<jshort, int>());
      case BasicType::kInt: return Value::of(read<jint>());
      case BasicType::kLong: return Value::of(read<jlong>());
      case BasicType::kFloat: return Value::of(read<jfloat, double>());
      case BasicType::kDouble: return Value::of(read<jdouble>());
      default: return Value::of(entry.object(read<jobject>()));
    }
  }

 private:
  template <class T, class Promoted = T>
  T read() {
    if (list_ != nullptr) return static_cast<T>(va_arg(*list_, Promoted));
    return *reinterpret_cast<const T*>(array_++);
  }

  const jvalue* array_ = nullptr;
  va_list* list_ = nullptr;
};

Value invoke(JniEntry& entry, CallKind kind, Handle receiver, Method& named, ArgumentReader& reader) {
  JavaThread& thread = entry.thread;
  Method* method = &named;
  if (kind == CallKind::kStatic) {
    initialize(thread, *named.holder);
  } else if (!receiver) {
    raise_null_pointer(thread);
  } else if (kind == CallKind::kVirtual) {
    method = dispatch(thread, class_of(receiver.get()), named);
  }
  RETURN_IF_EXCEPTION(thread, {});

  auto* arguments = static_cast<Value*>(alloca((method->argument_count + 1) * sizeof(Value)));
  size_t count = 0;
  if (kind != CallKind::kStatic) arguments[count++] = Value::of(receiver.get());
  for_each_parameter(method->descriptor,
                     [&](std::string_view type) { arguments[count++] = reader.next(entry, basic_type(type)); });
  const Value result = call_method(thread, *method, {arguments, count});
  return thread.has_exception() ? Value{} : result;
}

// `target` is the receiver, or the class.
template <class Result, CallKind kKind>
Result call_with(JNIEnv* env, jobject target, jmethodID id, ArgumentReader reader) {
  JniEntry entry(env);
  Handle receiver = entry.handle(target);
  if constexpr (kKind == CallKind::kNew) {
    receiver = entry.thread.handle(instantiate(entry.thread, class_of_mirror(receiver.get())));
    RETURN_IF_EXCEPTION(entry.thread, nullptr);
  }
  [[maybe_unused]] const Value result = invoke(entry, kKind, receiver, method_of(id), reader);
  if constexpr (kKind == CallKind::kNew) {
    return entry.thread.has_exception() ? nullptr : entry.local(receiver.get());
  } else if constexpr (std::is_same_v<Result, jobject>) {
    return method_of(id).result_type == BasicType::kReference ? entry.local(result.object()) : nullptr;
  } else if constexpr (!std::is_void_v<Result>) {
    return result.as<Result>();
  }
}

// Ends a va_list however the function returns.
struct VariableArguments {
  VariableArguments() = default;
  VariableArguments(const VariableArguments&) = delete;
  VariableArguments& operator=(const VariableArguments&) = delete;
  ~VariableArguments() { va_end(list); }

  va_list list;
};

// A nonvirtual call has one more parameter, a class, which the method already knows.
template <class Result, CallKind kKind, class Target, class... Unused>
struct Calls {
  static Result with_array(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, const jvalue* array) {
    return call_with<Result, kKind>(env, target, id, ArgumentReader(array));
  }
  static Result with_list(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, va_list list) {
    VariableArguments arguments;
    va_copy(arguments.list, list);
    return call_with<Result, kKind>(env, target, id, ArgumentReader(&arguments.list));
  }
  static Result variadic(JNIEnv* env, Target target, Unused... /*type*/, jmethodID id, ...) {
    VariableArguments arguments;
    va_start(arguments.list, id);
    return call_with<Result, kKind>(env, target, id, ArgumentReader(&arguments.list));
  }
};

jobject allocate_object_only(JNIEnv* env, jclass type) {
  JniEntry entry(env);
  return entry.local(instantiate(entry.thread, entry.type(type)));
}

}  // namespace

void add_call_functions(JNINativeInterface_& table) {
#define ADD_SPELLINGS(Name, ...)                 \
  table.Name = Calls<__VA_ARGS__>::variadic;     \
  table.Name##V = Calls<__VA_ARGS__>::with_list; \
  table.Name##A = Calls<__VA_ARGS__>::with_array;
#define ADD_CALLS(Word, Type, basic)                                                        \
  ADD_SPELLINGS(Call##Word##Method, Type, CallKind::kVirtual, jobject)                      \
  ADD_SPELLINGS(CallNonvirtual##Word##Method, Type, CallKind::kNonvirtual, jobject, jclass) \
  ADD_SPELLINGS(CallStatic##Word##Method, Type, CallKind::kStatic, jclass)
  JNI_PRIMITIVE_TYPES(ADD_CALLS)
  ADD_CALLS(Object, jobject, kReference)
  ADD_CALLS(Void, void, kVoid)
  ADD_SPELLINGS(NewObject, jobject, CallKind::kNew, jclass)
#undef ADD_CALLS
#undef ADD_SPELLINGS
  table.AllocObject = allocate_object_only;
}

}  // namespace winnow::vm
