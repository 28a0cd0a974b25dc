// The natives of jdk.internal.reflect.ConstantPool, through which the class library parses annotations. Its
// `constantPoolOop` is the class's mirror.
#include <initializer_list>

#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/reflection.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

BootClass pool_class{"jdk/internal/reflect/ConstantPool"};
BootField pool_mirror{"jdk/internal/reflect/ConstantPool", "constantPoolOop"};

constexpr uint32_t tags(auto... each) { return ((1U << each) | ...); }
constexpr uint32_t kAnyTag = ~0U;
constexpr uint32_t kMethodTags = tags(JVM_CONSTANT_Methodref, JVM_CONSTANT_InterfaceMethodref);
constexpr uint32_t kMemberTags = kMethodTags | tags(JVM_CONSTANT_Fieldref);

// Gives what `read` makes of an entry, if it has one of the tags.
template <class Read>
auto read_entry(JNIEnv* env, jobject mirror, jint index, uint32_t wanted, Read read) {
  JniEntry entry(env);
  Class& type = class_of_mirror(entry.object(mirror));
  decltype(read(entry.thread, type)) result{};
  if (index <= 0 || index >= type.constants.size()) {
    raise(entry.thread, "java/lang/IllegalArgumentException", "Constant pool index out of bounds");
  } else if ((tags(type.constants.tag(index)) & wanted) == 0) {
    raise(entry.thread, "java/lang/IllegalArgumentException", "Wrong type at constant pool index");
  } else {
    result = read(entry.thread, type);
  }
  if constexpr (std::is_pointer_v<decltype(result)>)
    return entry.local(result);
  else
    return result;
}

template <class T>
T number_at(JNIEnv* env, jobject mirror, jint index, uint8_t tag) {
  return read_entry(env, mirror, index, tags(tag),
                    [&](JavaThread&, Class& type) { return Value{type.constants.number_bits(index)}.as<T>(); });
}

Class* class_at(JavaThread& thread, Class& type, uint16_t index, bool may_load) {
  return may_load ? resolve_class(thread, type, index) : peek_class(type, index);
}

jobject mirror_at(JNIEnv* env, jobject mirror, jint index, bool may_load) {
  return read_entry(env, mirror, index, tags(JVM_CONSTANT_Class), [&](JavaThread& thread, Class& type) {
    return mirror_or_null(thread, class_at(thread, type, index, may_load));
  });
}

jobject member_at(JNIEnv* env, jobject mirror, jint index, uint32_t wanted, bool may_load) {
  return read_entry(env, mirror, index, wanted, [&](JavaThread& thread, Class& type) -> Object* {
    const MemberReference member = type.constants.member(index);
    Class* named = class_at(thread, type, member.class_index, may_load);
    if (named == nullptr) return nullptr;
    if (wanted != kMethodTags) {
      Field* field = resolve_field_in(thread, nullptr, *named, member.name, member.descriptor);
      return field != nullptr ? reflect_field(thread, *field) : nullptr;
    }
    if (Method* method = named->find_method(member.name, member.descriptor)) return reflect_method(thread, *method);
    raise(thread, "java/lang/RuntimeException", "Unable to look up method in target class");
    return nullptr;
  });
}

Object* new_string_array(JavaThread& thread, std::initializer_list<std::string_view> texts) {
  return new_array_of(thread, string_class, texts.size(),
                      [&](size_t i) { return new_string(thread, texts.begin()[i]); });
}

Object* new_pool(JavaThread& thread, const Class& type) {
  if (type.is_array() || type.is_primitive()) return nullptr;
  ObjectBuilder builder(thread, pool_class);
  builder.set_mirror(pool_mirror, type);
  return builder.result();
}

int32_t pool_size(JavaThread& /*thread*/, const Class& type) { return type.constants.size(); }

}  // namespace

JVM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass type) { return enter<new_pool>(env, type); }
JVM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject, jobject mirror) { return enter<pool_size>(env, mirror); }

JVM_EXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, kAnyTag,
                    [&](JavaThread&, Class& type) { return static_cast<jbyte>(type.constants.tag(index)); });
}

JVM_EXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return number_at<jint>(env, mirror, index, JVM_CONSTANT_Integer);
}
JVM_EXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return number_at<jlong>(env, mirror, index, JVM_CONSTANT_Long);
}
JVM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return number_at<jfloat>(env, mirror, index, JVM_CONSTANT_Float);
}
JVM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return number_at<jdouble>(env, mirror, index, JVM_CONSTANT_Double);
}

JVM_EXPORT jobject JVM_ConstantPoolGetStringAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, tags(JVM_CONSTANT_String),
                    [&](JavaThread& thread, Class& type) { return intern(thread, type.constants.text(index)); });
}
JVM_EXPORT jobject JVM_ConstantPoolGetUTF8At(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, tags(JVM_CONSTANT_Utf8),
                    [&](JavaThread& thread, Class& type) { return new_string(thread, type.constants.utf8(index)); });
}

JVM_EXPORT jobject JVM_ConstantPoolGetClassAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return mirror_at(env, mirror, index, true);
}
JVM_EXPORT jobject JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv* env, jobject, jobject mirror, jint index) {
  return mirror_at(env, mirror, index, false);
}
JVM_EXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return member_at(env, mirror, index, kMethodTags, true);
}
JVM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv* env, jobject, jobject mirror, jint index) {
  return member_at(env, mirror, index, kMethodTags, false);
}
JVM_EXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return member_at(env, mirror, index, tags(JVM_CONSTANT_Fieldref), true);
}
JVM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv* env, jobject, jobject mirror, jint index) {
  return member_at(env, mirror, index, tags(JVM_CONSTANT_Fieldref), false);
}

JVM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, kMemberTags,
                    [&](JavaThread&, Class& type) -> jint { return type.constants.first_operand(index); });
}
JVM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, kMemberTags | tags(JVM_CONSTANT_InvokeDynamic),
                    [&](JavaThread&, Class& type) -> jint { return type.constants.second_operand(index); });
}
JVM_EXPORT jobject JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, kMemberTags, [&](JavaThread& thread, Class& type) {
    const MemberReference member = type.constants.member(index);
    return new_string_array(thread, {type.constants.text(member.class_index), member.name, member.descriptor});
  });
}
JVM_EXPORT jobject JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_entry(env, mirror, index, tags(JVM_CONSTANT_NameAndType), [&](JavaThread& thread, Class& type) {
    const ConstantPool& pool = type.constants;
    return new_string_array(thread, {pool.utf8(pool.first_operand(index)), pool.utf8(pool.second_operand(index))});
  });
}

}  // namespace winnow::vm
