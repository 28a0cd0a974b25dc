// The JNIEnv function table. Each jni_*.cpp file fills in one part of it.
#pragma once

#include <jni.h>

#include "vm/runtime/member.h"

namespace winnow::vm {

const JNINativeInterface_& jni_function_table();

void add_reference_functions(JNINativeInterface_& table);
void add_class_functions(JNINativeInterface_& table);
void add_object_functions(JNINativeInterface_& table);
void add_call_functions(JNINativeInterface_& table);
void add_field_functions(JNINativeInterface_& table);
void add_array_functions(JNINativeInterface_& table);
void add_string_functions(JNINativeInterface_& table);

JavaVM* java_vm();
bool is_supported_jni_version(jint version);

inline Method& method_of(jmethodID id) { return *reinterpret_cast<Method*>(id); }
inline Field& field_of(jfieldID id) { return *reinterpret_cast<Field*>(id); }

}  // namespace winnow::vm

// X(the type's word in function names, its C type, its BasicType)
#define JNI_PRIMITIVE_TYPES(X)   \
  X(Boolean, jboolean, kBoolean) \
  X(Byte, jbyte, kByte)          \
  X(Char, jchar, kChar)          \
  X(Short, jshort, kShort)       \
  X(Int, jint, kInt)             \
  X(Long, jlong, kLong)          \
  X(Float, jfloat, kFloat)       \
  X(Double, jdouble, kDouble)
