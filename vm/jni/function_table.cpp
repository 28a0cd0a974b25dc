#include "vm/jni/function_table.h"

namespace winnow::vm {
namespace {

JNINativeInterface_ make_table() {
  JNINativeInterface_ table{};
  table.GetVersion = [](JNIEnv*) -> jint { return JNI_VERSION_10; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = java_vm();
    return JNI_OK;
  };
  add_reference_functions(table);
  add_class_functions(table);
  add_object_functions(table);
  add_call_functions(table);
  add_field_functions(table);
  add_array_functions(table);
  add_string_functions(table);
  return table;
}

}  // namespace

const JNINativeInterface_& jni_function_table() {
  static const JNINativeInterface_ table = make_table();
  return table;
}

bool is_supported_jni_version(jint version) {
  return version == JNI_VERSION_1_1 || version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4 ||
         version == JNI_VERSION_1_6 || version == JNI_VERSION_1_8 || version == JNI_VERSION_9 ||
         version == JNI_VERSION_10;
}

}  // namespace winnow::vm
