// Running the JDK's libverify, and the JVM_ functions through which it reads a class. It checks the tag of a constant
// before it asks about it, and names fields and methods by their positions.
#include "vm/jdk/libverify.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/names.h"
#include "vm/jdk/jdk_library.h"
#include "vm/jni/jni_entry.h"
#include "vm/jni/references.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

enum VerifyResult : uint8_t { kIllTyped = 0, kVerified = 1, kOutOfMemory = 2, kMalformed = 3 };

struct ExceptionTableEntry {
  jint start_pc, end_pc, handler_pc, catch_index;
};

// Metadata does not move, and libverify's reference keeps it alive.
Class& class_in(JNIEnv* env, jclass mirror) { return JniEntry(env).type(mirror); }
const Method& method_in(JNIEnv* env, jclass mirror, jint position) { return class_in(env, mirror).methods[position]; }

// For JVM_ReleaseUTF to free.
const char* c_string(std::string_view text) { return strndup(text.data(), text.size()); }

const char* class_name_at(const Class& type, uint16_t index) {
  return c_string(index == type.this_index ? type.name : type.constants.text(index));
}

const char* holder_name_at(const Class& type, uint16_t index) {
  return class_name_at(type, type.constants.member(index).class_index);
}

Bytes declared_exceptions(const Method& method) {
  return method.holder->find_attribute(method.attributes, "Exceptions");
}

jint modifiers_of(const Member* member) { return member != nullptr ? member->access_flags : -1; }

}  // namespace

bool verify_by_type_inference(JavaThread& thread, Class& type) {
  using Verify = jboolean(JNIEnv*, jclass, char* message, jint message_size, jint major_version);
  static auto* const verify = jdk_function<Verify>("verify", "VerifyClassForMajorVersion");

  const HandleScope scope(thread);
  std::array<char, 1024> message{};
  jboolean result = kIllTyped;
  {
    JNIEnv* env = jni_env(thread);
    const auto mirror = static_cast<jclass>(local_reference_to(thread.handle(mirror_of(thread, type)).root()));
    const NativeFrame frame(thread.peer->locals);
    const SafeScope native(thread);
    result = verify(env, mirror, message.data(), message.size(), type.major_version);
  }
  RETURN_IF_EXCEPTION(thread, false);
  if (result == kOutOfMemory) {
    raise_out_of_memory(thread, message.data());
  } else if (result != kVerified) {
    raise_with_message(thread, result == kMalformed ? "java/lang/ClassFormatError" : "java/lang/VerifyError",
                       message.data());
  }
  return result == kVerified;
}

JVM_EXPORT void JVM_ReleaseUTF(const char* text) { std::free(const_cast<char*>(text)); }

JVM_EXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean should_initialize, jclass from) {
  JniEntry entry(env);
  Class& referrer = entry.type(from);
  Class* type = referrer.name == name ? &referrer : load_class(entry.thread, *referrer.loader, name);
  if (type == nullptr || (should_initialize != 0 && !initialize(entry.thread, *type))) return nullptr;
  return entry.local<jclass>(mirror_of(entry.thread, *type));
}

JVM_EXPORT const char* JVM_GetClassNameUTF(JNIEnv* env, jclass type) { return c_string(class_in(env, type).name); }

JVM_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv* env, jclass first, jclass second) {
  return static_cast<jboolean>(class_in(env, first).package == class_in(env, second).package);
}

JVM_EXPORT jint JVM_GetClassFieldsCount(JNIEnv* env, jclass type) {
  return static_cast<jint>(std::ranges::count(class_in(env, type).fields, false, &Field::is_injected));
}

JVM_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv* env, jclass type, jint position) {
  return class_in(env, type).fields[position].access_flags;
}

// Constants.

JVM_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv* env, jclass type) { return class_in(env, type).constants.size(); }

JVM_EXPORT void JVM_GetClassCPTypes(JNIEnv* env, jclass type, unsigned char* tags) {
  const ConstantPool& constants = class_in(env, type).constants;
  for (unsigned index = 0; index < constants.size(); ++index) tags[index] = constants.tag(index);
}

JVM_EXPORT const char* JVM_GetCPClassNameUTF(JNIEnv* env, jclass type, jint index) {
  return class_name_at(class_in(env, type), index);
}

JVM_EXPORT const char* JVM_GetCPFieldClassNameUTF(JNIEnv* env, jclass type, jint index) {
  return holder_name_at(class_in(env, type), index);
}

JVM_EXPORT const char* JVM_GetCPMethodClassNameUTF(JNIEnv* env, jclass type, jint index) {
  return holder_name_at(class_in(env, type), index);
}

JVM_EXPORT const char* JVM_GetCPMethodNameUTF(JNIEnv* env, jclass type, jint index) {
  return c_string(class_in(env, type).constants.member(index).name);
}

JVM_EXPORT const char* JVM_GetCPFieldSignatureUTF(JNIEnv* env, jclass type, jint index) {
  return c_string(class_in(env, type).constants.member(index).descriptor);
}

JVM_EXPORT const char* JVM_GetCPMethodSignatureUTF(JNIEnv* env, jclass type, jint index) {
  return JVM_GetCPFieldSignatureUTF(env, type, index);
}

// These two give -1 unless `holder` itself declares the member.
JVM_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv* env, jclass type, jint index, jclass holder) {
  const MemberReference field = class_in(env, type).constants.member(index);
  return modifiers_of(class_in(env, holder).find_field(field.name, field.descriptor));
}

JVM_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv* env, jclass type, jint index, jclass holder) {
  const MemberReference method = class_in(env, type).constants.member(index);
  return modifiers_of(class_in(env, holder).find_method(method.name, method.descriptor));
}

// Methods.

JVM_EXPORT jint JVM_GetClassMethodsCount(JNIEnv* env, jclass type) {
  return static_cast<jint>(class_in(env, type).methods.size());
}

JVM_EXPORT const char* JVM_GetMethodIxNameUTF(JNIEnv* env, jclass type, jint position) {
  return c_string(method_in(env, type, position).name);
}

JVM_EXPORT const char* JVM_GetMethodIxSignatureUTF(JNIEnv* env, jclass type, jint position) {
  return c_string(method_in(env, type, position).descriptor);
}

JVM_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv* env, jclass type, jint position) {
  return method_in(env, type, position).access_flags;
}

JVM_EXPORT jboolean JVM_IsConstructorIx(JNIEnv* env, jclass type, jint position) {
  return static_cast<jboolean>(method_in(env, type, position).is_constructor());
}

// Winnow adds no methods to a class.
JVM_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv* /*env*/, jclass /*type*/, jint /*position*/) { return JNI_FALSE; }

JVM_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv* env, jclass type, jint position) {
  const Method& method = method_in(env, type, position);
  return parameter_slots(method.descriptor) + (method.is_static() ? 0 : 1);
}

JVM_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv* env, jclass type, jint position) {
  return method_in(env, type, position).max_locals;
}

JVM_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv* env, jclass type, jint position) {
  return method_in(env, type, position).max_stack;
}

JVM_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv* env, jclass type, jint position) {
  return static_cast<jint>(method_in(env, type, position).code.size());
}

JVM_EXPORT void JVM_GetMethodIxByteCode(JNIEnv* env, jclass type, jint position, unsigned char* code) {
  std::ranges::copy(method_in(env, type, position).code, code);
}

JVM_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv* env, jclass type, jint position) {
  const Bytes list = declared_exceptions(method_in(env, type, position));
  return list.empty() ? 0 : read_u16(list.data());
}

JVM_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* env, jclass type, jint position, uint16_t* indexes) {
  const Bytes list = declared_exceptions(method_in(env, type, position));
  for (size_t at = 2; at < list.size(); at += 2) *indexes++ = read_u16(&list[at]);
}

JVM_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv* env, jclass type, jint position) {
  return static_cast<jint>(method_in(env, type, position).handlers.size());
}

JVM_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* env, jclass type, jint position, jint entry_index,
                                                   ExceptionTableEntry* entry) {
  const ExceptionHandler& handler = method_in(env, type, position).handlers[entry_index];
  *entry = {handler.start_bci, handler.end_bci, handler.handler_bci, handler.catch_index};
}

}  // namespace winnow::vm
