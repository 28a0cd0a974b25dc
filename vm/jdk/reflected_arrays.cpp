// The natives of java.lang.reflect.Array.
#include <vector>

#include "vm/classfile/names.h"
#include "vm/jdk/boxing.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/jvm_function.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";

// These checks reach a safepoint only if they fail.
bool check_array(JavaThread& thread, const Object* array) {
  if (array == nullptr) {
    raise_null_pointer(thread);
  } else if (!class_of(array).is_array()) {
    raise(thread, kIllegalArgument, "Argument is not an array");
  }
  return !thread.has_exception();
}

bool check_element(JavaThread& thread, const Object* array, int32_t index, bool needs_primitive) {
  if (!check_array(thread, array)) return false;
  if (needs_primitive && !class_of(array).component->is_primitive()) {
    raise(thread, kIllegalArgument, "Argument is not an array of primitive type");
  } else if (index < 0 || index >= array->length()) {
    raise(thread, "java/lang/ArrayIndexOutOfBoundsException");
  }
  return !thread.has_exception();
}

BasicType element_type(const Object* array) { return class_of(array).component->primitive_type; }

void* element_address(const Object* array, size_t index) {
  return &array->field<char>(array->shape().base_size + (index << array->shape().element_shift));
}

void write_widened(JavaThread& thread, Primitive primitive, BasicType type, void* address) {
  const std::optional<Primitive> widened = primitive.widen(type);
  widened ? widened->write(address) : raise(thread, kIllegalArgument, "argument type mismatch");
}

BasicType type_of_code(int code) { return static_cast<BasicType>("ZCFDBSIJ"[code - JVM_T_BOOLEAN]); }

int32_t length_of(JavaThread& thread, Object* array) { return check_array(thread, array) ? array->length() : 0; }

Object* get(JavaThread& thread, Object* array, int32_t index) {
  if (!check_element(thread, array, index, false)) return nullptr;
  if (element_type(array) == BasicType::kReference) return load_element(thread, array, index);
  return Primitive::read(element_address(array, index), element_type(array)).box(thread);
}

jvalue get_primitive(JavaThread& thread, Object* array, int32_t index, BasicType type) {
  jvalue result{.j = 0};
  if (check_element(thread, array, index, true)) {
    write_widened(thread, Primitive::read(element_address(array, index), element_type(array)), type, &result);
  }
  return result;
}

void set_primitive(JavaThread& thread, Object* array, int32_t index, Primitive primitive) {
  if (check_element(thread, array, index, true)) {
    write_widened(thread, primitive, element_type(array), element_address(array, index));
  }
}

void set(JavaThread& thread, Object* array, int32_t index, Object* value) {
  if (!check_array(thread, array)) return;
  if (element_type(array) != BasicType::kReference) {
    if (const std::optional<Primitive> primitive = Primitive::unbox(value))
      return set_primitive(thread, array, index, *primitive);
    return value == nullptr ? raise(thread, kIllegalArgument)
                            : raise(thread, kIllegalArgument, "argument type mismatch");
  }
  if (!check_element(thread, array, index, false)) return;
  if (value != nullptr && !is_instance(value, *class_of(array).component)) {
    return raise(thread, kIllegalArgument, "array element type mismatch");
  }
  store_element(thread, array, index, value);
}

Object* new_array_from_mirror(JavaThread& thread, Handle component, std::span<const int32_t> lengths) {
  if (!component) {
    raise_null_pointer(thread);
    return nullptr;
  }
  for (const int32_t length : lengths) {
    if (length >= 0) continue;
    raise(thread, "java/lang/NegativeArraySizeException", "{}", length);
    return nullptr;
  }
  Class* type = &class_of_mirror(component.get());
  const size_t dimensions = type->name.find_first_not_of('[') + lengths.size();
  if (type->primitive_type == BasicType::kVoid || dimensions > kMaxArrayDimensions) {
    raise(thread, kIllegalArgument);
    return nullptr;
  }
  for (size_t count = 0; count < lengths.size() && type != nullptr; ++count) type = array_class_of(thread, *type);
  return type != nullptr ? new_multi_array(thread, *type, lengths) : nullptr;
}

Object* new_flat(JavaThread& thread, Handle component, int32_t length) {
  // Arrays.copyOf comes here for every array that is not an Object[].
  if (const uint32_t known = component ? class_of_mirror(component.get()).array_class.load(kAcquire) : 0) {
    return new_array(thread, *from_low_address<Class>(known), length);
  }
  return new_array_from_mirror(thread, component, {&length, 1});
}

Object* new_nested(JavaThread& thread, Handle component, Object* lengths) {
  if (!check_array(thread, lengths)) return nullptr;
  if (lengths->length() == 0 || lengths->length() > static_cast<int32_t>(kMaxArrayDimensions)) {
    raise(thread, kIllegalArgument);
    return nullptr;
  }
  const int32_t* first = elements_of<int32_t>(lengths);
  return new_array_from_mirror(thread, component, std::vector(first, first + lengths->length()));
}

const BuiltinTable table{"java/lang/reflect/Array",
                         {{"getLength", "(Ljava/lang/Object;)I", builtin<length_of>},
                          {"get", "(Ljava/lang/Object;I)Ljava/lang/Object;", builtin<get>},
                          {"set", "(Ljava/lang/Object;ILjava/lang/Object;)V", builtin<set>},
                          {"newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", builtin<new_flat>}}};

}  // namespace

JVM_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) { return enter<length_of>(env, array); }
JVM_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) { return enter<get>(env, array, index); }
JVM_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject array, jint index, jobject value) {
  enter<set>(env, array, index, value);
}
JVM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jint code) {
  return enter<get_primitive>(env, array, index, type_of_code(code));
}
JVM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jvalue value, unsigned char code) {
  enter<set_primitive>(env, array, index, Primitive::read(&value, type_of_code(code)));
}
JVM_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass component, jint length) {
  return enter<new_flat>(env, component, length);
}
JVM_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass component, jobject lengths) {
  return enter<new_nested>(env, component, lengths);
}

}  // namespace winnow::vm
