// -ea, -da and their kin, as Class and ClassLoader ask for them.

#include <algorithm>

#include "vm/jdk/arguments.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

const AssertionSetting* last_setting(const std::vector<AssertionSetting>& settings, std::string_view name) {
  const auto found = std::ranges::find(settings.rbegin(), settings.rend(), name, &AssertionSetting::name);
  return found != settings.rend() ? &*found : nullptr;
}

std::string_view enclosing_package(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot != std::string_view::npos ? dot : 0);
}

bool fill_in(JNIEnv* env, jobject directives, const char* names_field, const char* flags_field,
             const std::vector<AssertionSetting>& settings) {
  const auto count = static_cast<jsize>(settings.size());
  jobjectArray names = env->NewObjectArray(count, env->FindClass("java/lang/String"), nullptr);
  jbooleanArray flags = env->NewBooleanArray(count);
  if (env->ExceptionCheck()) return false;
  for (jsize i = 0; i < count; ++i) {
    const jboolean flag = settings[i].is_enabled;
    env->SetObjectArrayElement(names, i, env->NewStringUTF(settings[i].name.c_str()));
    env->SetBooleanArrayRegion(flags, i, 1, &flag);
  }
  jclass type = env->GetObjectClass(directives);
  env->SetObjectField(directives, env->GetFieldID(type, names_field, "[Ljava/lang/String;"), names);
  env->SetObjectField(directives, env->GetFieldID(type, flags_field, "[Z"), flags);
  return !env->ExceptionCheck();
}

}  // namespace

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass /*unused*/, jclass mirror) {
  JniEntry entry(env);
  const Class& type = entry.type(mirror);
  if (type.is_array() || type.is_primitive()) return JNI_FALSE;
  const std::string name = type.external_name();
  if (const AssertionSetting* setting = last_setting(arguments().class_assertions, name)) return setting->is_enabled;
  // The unnamed package encloses no other.
  std::string_view package = enclosing_package(name);
  do {
    if (const AssertionSetting* setting = last_setting(arguments().package_assertions, package))
      return setting->is_enabled;
    package = enclosing_package(package);
  } while (!package.empty());
  return type.loader->is_boot() ? arguments().system_assertions : arguments().user_assertions;
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass /*unused*/) {
  jclass type = env->FindClass("java/lang/AssertionStatusDirectives");
  jobject directives = type != nullptr ? env->AllocObject(type) : nullptr;
  if (directives == nullptr || !fill_in(env, directives, "classes", "classEnabled", arguments().class_assertions) ||
      !fill_in(env, directives, "packages", "packageEnabled", arguments().package_assertions)) {
    return nullptr;
  }
  env->SetBooleanField(directives, env->GetFieldID(type, "deflt", "Z"), arguments().user_assertions);
  return directives;
}

}  // namespace winnow::vm
