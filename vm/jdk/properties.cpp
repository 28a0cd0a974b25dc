// The system properties that come from the VM, and its command line as Java code sees it.

#include "vm/jdk/properties.h"

#include <fmt/core.h>

#include <cstdlib>

#include "gc/api/heap.h"
#include "support/options.h"
#include "vm/jdk/arguments.h"
#include "vm/jdk/jdk_library.h"
#include "vm/jni/jni_entry.h"
#include "vm/jni/native_lookup.h"

namespace winnow::vm {
namespace {

Option<size_t> max_direct_memory{"MaxDirectMemorySize", 0,
                                 "Most memory for direct buffers; by default as much as the heap"};

constexpr const char* kVmName = "Winnow 64-Bit VM";

std::string vm_info() { return fmt::format("{} mode, {}", find_option("ExecutionMode")->text(), gc::collector_name()); }

// Debian's JNI packages install into the "jni" folders.
std::string default_library_path() {
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  return fmt::format("{0}/usr/java/packages/lib:/usr/lib/{1}/jni:/lib/{1}:/usr/lib/{1}:/usr/lib/jni:/lib:/usr/lib",
                     inherited != nullptr ? std::string(inherited) + ":" : "", WINNOW_LIBRARY_ARCHITECTURE);
}

std::map<std::string, std::string> all_properties() {
  std::map<std::string, std::string> properties = arguments().properties;
  const char* class_path = std::getenv("CLASSPATH");
  properties.insert({{"java.home", java_home()},
                     {"java.class.path", class_path != nullptr ? class_path : ""},
                     {"java.library.path", default_library_path()},
                     {"java.vm.vendor", "Winnow"}});
  // The user cannot change these.
  std::map<std::string, std::string> fixed{{"java.vm.name", kVmName},
                                           {"java.vm.version", WINNOW_VERSION},
                                           {"java.vm.info", vm_info()},
                                           {"java.vm.specification.name", "Java Virtual Machine Specification"},
                                           {"java.vm.specification.vendor", "Oracle Corporation"},
                                           {"java.vm.specification.version", "17"},
                                           {"jdk.debug", "release"},
                                           {"sun.boot.library.path", jdk_library_folder()}};
  if (WINNOW_HAS_COMPILER && find_option("ExecutionMode")->text() != "interpreted") {
    fixed["sun.management.compiler"] = "Winnow baseline compiler";
  }
  if (!arguments().appended_boot_path.empty()) fixed["jdk.boot.class.path.append"] = arguments().appended_boot_path;
  if (max_direct_memory.is_given()) fixed["sun.nio.MaxDirectMemorySize"] = max_direct_memory.text();
  fixed.merge(properties);
  return fixed;
}

// The command line is in the locale's encoding, which libjava knows.
jobjectArray platform_strings(JNIEnv* env, const std::vector<std::string>& texts) {
  const auto decode =
      reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(find_in_java_library("JNU_NewStringPlatform"));
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(texts.size()), env->FindClass("java/lang/String"), nullptr);
  for (size_t i = 0; i < texts.size() && !env->ExceptionCheck(); ++i) {
    env->SetObjectArrayElement(array, static_cast<jsize>(i), decode(env, texts[i].c_str()));
  }
  return array;
}

}  // namespace

std::string vm_description() { return fmt::format("{} ({}, {})", kVmName, WINNOW_VERSION, vm_info()); }

// Keys and values alternate.
JVM_EXPORT jobjectArray JVM_GetProperties(JNIEnv* env) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : all_properties()) texts.insert(texts.end(), {key, value});
  return platform_strings(env, texts);
}

JVM_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv* env) { return platform_strings(env, arguments().given); }

// There are no agents to add any.
JVM_EXPORT jobject JVM_InitAgentProperties(JNIEnv* /*env*/, jobject properties) { return properties; }

JVM_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) { return env->NewStringUTF("/tmp"); }

}  // namespace winnow::vm
