// Method.invoke and Constructor.newInstance, until the class library generates an accessor in bytecode.
#include <vector>

#include "vm/jdk/boxing.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/reflection.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";

BootField method_parameter_types{"java/lang/reflect/Method", "parameterTypes"};
BootField constructor_parameter_types{"java/lang/reflect/Constructor", "parameterTypes"};
BootMethod new_target_exception{"java/lang/reflect/InvocationTargetException", "<init>", "(Ljava/lang/Throwable;)V"};

void wrap_pending_exception(JavaThread& thread) {
  const Handle cause = thread.handle(thread.take_exception());
  if (Object* wrapper = new_target_exception.construct(thread, cause)) thread.exception = wrapper;
}

// Reaches a safepoint only if it fails.
bool convert_arguments(JavaThread& thread, Object* types, Object* arguments, std::vector<Value>& values) {
  if (types->length() != (arguments != nullptr ? arguments->length() : 0)) {
    raise(thread, kIllegalArgument, "wrong number of arguments");
    return false;
  }
  for (int32_t index = 0; index < types->length(); ++index) {
    const Class& type = class_of_mirror(load_element(thread, types, index));
    Object* argument = load_element(thread, arguments, index);
    if (!type.is_primitive() && (argument == nullptr || is_instance(argument, type))) {
      values.push_back(Value::of(argument));
      continue;
    }
    std::optional<Primitive> primitive = Primitive::unbox(argument);
    if (primitive) primitive = primitive->widen(type.primitive_type);
    if (!primitive) {
      argument == nullptr ? raise(thread, kIllegalArgument) : raise(thread, kIllegalArgument, "argument type mismatch");
      return false;
    }
    values.push_back(primitive->value);
  }
  return true;
}

// Boxes the result.
Object* call_reflectively(JavaThread& thread, Method& method, Handle receiver, Object* types, Handle arguments) {
  std::vector<Value> values;
  values.reserve(method.argument_count);
  if (!method.is_static()) values.push_back(to_value(receiver));
  if (!convert_arguments(thread, types, arguments.get(), values)) return nullptr;
  const Value result = call_method(thread, method, values);
  if (thread.has_exception()) {
    wrap_pending_exception(thread);
    return nullptr;
  }
  if (method.result_type == BasicType::kVoid) return nullptr;
  return method.result_type == BasicType::kReference ? result.object()
                                                     : Primitive{method.result_type, result}.box(thread);
}

Object* invoke(JavaThread& thread, Handle reflected, Handle receiver, Handle arguments) {
  Method* method = &reflected_method(thread, reflected.get());
  if (!initialize(thread, *method->holder)) return nullptr;
  if (!method->is_static()) {
    if (!is_instance(receiver.get(), *method->holder)) {
      receiver ? raise(thread, kIllegalArgument, "object is not an instance of declaring class")
               : raise_null_pointer(thread);
      return nullptr;
    }
    if (!method->is_private()) method = dispatch(thread, class_of(receiver.get()), *method);
    if (method == nullptr) {
      wrap_pending_exception(thread);
      return nullptr;
    }
  }
  return call_reflectively(thread, *method, receiver, method_parameter_types.load(thread, reflected.get()), arguments);
}

Object* construct(JavaThread& thread, Handle reflected, Handle arguments) {
  Method& constructor = reflected_method(thread, reflected.get());
  const Handle object = thread.handle(instantiate(thread, *constructor.holder));
  if (!object) return nullptr;
  call_reflectively(thread, constructor, object, constructor_parameter_types.load(thread, reflected.get()), arguments);
  return thread.has_exception() ? nullptr : object.get();
}

const BuiltinTable method_table{
    "jdk/internal/reflect/NativeMethodAccessorImpl",
    {{"invoke0", "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
      builtin<invoke>}}};
const BuiltinTable constructor_table{
    "jdk/internal/reflect/NativeConstructorAccessorImpl",
    {{"newInstance0", "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;", builtin<construct>}}};

}  // namespace

Object* instantiate(JavaThread& thread, Class& type) {
  if (type.is_primitive()) {
    raise(thread, "java/lang/InstantiationException");
  } else if (type.is_abstract() || type.is_interface() || type.is_array()) {
    raise_with_message(thread, "java/lang/InstantiationException", type.external_name());
  } else if (type.kind == ShapeKind::kExtended) {
    raise_with_message(thread, "java/lang/IllegalAccessException", type.external_name());
  } else if (initialize(thread, type)) {
    return new_instance(thread, type);
  }
  return nullptr;
}

JVM_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject method, jobject receiver, jobject arguments) {
  return enter<invoke>(env, method, receiver, arguments);
}
JVM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject constructor, jobject arguments) {
  return enter<construct>(env, constructor, arguments);
}

}  // namespace winnow::vm
