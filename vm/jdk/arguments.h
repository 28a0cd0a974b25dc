// The options that the launcher, or a program that embeds the VM, passes to JNI_CreateJavaVM.
#pragma once

#include <jni.h>

#include <cstdarg>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace winnow::vm {

struct AssertionSetting {
  std::string name;  // dotted; a package's is without its "..."
  bool is_enabled;
};

// What is not an Option.
struct Arguments {
  std::map<std::string, std::string> properties;
  std::vector<std::string> given;  // for RuntimeMXBean.getInputArguments()
  std::string appended_boot_path;
  bool wants_management_agent = false;       // remote JMX
  std::vector<std::string> patched_modules;  // "module=path"

  // Later settings override earlier ones.
  std::vector<AssertionSetting> class_assertions;
  std::vector<AssertionSetting> package_assertions;
  bool user_assertions = false;
  bool system_assertions = false;

  // An embedding program's hooks.
  jint (*print_hook)(FILE*, const char*, va_list) = nullptr;
  void (*exit_hook)(jint) = nullptr;
  void (*abort_hook)() = nullptr;
};

const Arguments& arguments();

// Reads JAVA_TOOL_OPTIONS, then these options, then _JAVA_OPTIONS. Returns an empty string or an error message.
std::string parse_arguments(const JavaVMInitArgs& given);

}  // namespace winnow::vm
