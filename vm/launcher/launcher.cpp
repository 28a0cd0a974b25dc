// `winnow`, `java` and the JDK's tools. The JDK's libjli reads the command line, loads the libjvm.so beside this
// program and calls the main method.

#include <dlfcn.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "vm/runtime/java_thread.h"

// libjli ships no header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct JliList {
  char** elements;
  size_t size;
  size_t capacity;
};
JliList* JLI_List_new(size_t capacity);
void JLI_List_add(JliList* list, char* element);
void JLI_InitArgProcessing(bool is_tool, bool disable_argument_files);
bool JLI_AddArgsFromEnvVar(JliList* list, const char* variable);
JliList* JLI_PreprocessArg(const char* argument, bool expand_source_option);
int JLI_GetAppArgIndex();
int JLI_Launch(int argc, char** argv, int tool_argc, const char** tool_argv, int class_path_count,
               const char** class_path, const char* full_version, const char* dot_version, const char* program,
               const char* launcher, bool is_tool, bool expand_wildcards, bool is_windowed, int unused);
}
// NOLINTEND(readability-identifier-naming)

namespace {

struct Tool {
  const char* name;
  const char* main_class;
  bool needs_default_modules = false;
};

constexpr Tool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main", true},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", true},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main"},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main"},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main"},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main"},
    {"jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", true},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main"},
    {"jrunscript", "java.scripting/com.sun.tools.script.shell.Main", true},
    {"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer"},
};

std::string own_path() {
  std::array<char, PATH_MAX> path{};
  return {path.data(), static_cast<size_t>(std::max<ssize_t>(0, readlink("/proc/self/exe", path.data(), PATH_MAX)))};
}

const Tool* find_tool(std::string_view name) {
  for (const Tool& tool : kTools) {
    if (name == tool.name) return &tool;
  }
  return nullptr;
}

// libjli looks for another JDK, and so for HotSpot, unless the program is in the bin folder of a whole one.
bool is_in_java_home(const std::string& folder) {
  return folder.ends_with("/bin") && access((folder + "/../lib/libjava.so").c_str(), F_OK) == 0 &&
         access((folder + "/../lib/server/libjvm.so").c_str(), F_OK) == 0;
}

// Adds JDK_JAVA_OPTIONS and the contents of @argument files.
JliList& expand_arguments(int argc, char** argv, bool is_tool) {
  JLI_InitArgProcessing(is_tool, false);
  JliList* arguments = JLI_List_new(argc + 1);
  JLI_List_add(arguments, argv[0]);
  JLI_AddArgsFromEnvVar(arguments, "JDK_JAVA_OPTIONS");
  for (int i = 1; i < argc; ++i) {
    const JliList* expansion = JLI_PreprocessArg(argv[i], true);
    if (expansion == nullptr) {
      JLI_List_add(arguments, argv[i]);
      continue;
    }
    for (size_t j = 0; j < expansion->size; ++j) JLI_List_add(arguments, expansion->elements[j]);
  }
  JLI_List_add(arguments, nullptr);
  return *arguments;
}

// libjli would load another VM for this option.
bool asks_for_another_vm(const JliList& arguments, bool is_tool) {
  const int first_of_program = JLI_GetAppArgIndex();
  const size_t count = !is_tool && first_of_program > 0 ? first_of_program : arguments.size - 1;
  return std::any_of(arguments.elements, arguments.elements + count, [](std::string_view argument) {
    return argument.starts_with("-XXaltjvm=") || argument.starts_with("-J-XXaltjvm=");
  });
}

bool is_launcher_thread() { return gettid() == getpid(); }

}  // namespace

// libjli gives Java's main thread exactly -Xss, and no guard page. These two give it what other threads have.
#pragma GCC visibility push(default)
extern "C" int pthread_attr_setstacksize(pthread_attr_t* attributes, size_t size) noexcept {
  static const auto real = reinterpret_cast<decltype(&pthread_attr_setstacksize)>(dlsym(RTLD_NEXT, __func__));
  return real(attributes, size + (is_launcher_thread() ? winnow::vm::JavaThread::kStackReserve : 0));
}

extern "C" int pthread_attr_setguardsize(pthread_attr_t* attributes, size_t size) noexcept {
  static const auto real = reinterpret_cast<decltype(&pthread_attr_setguardsize)>(dlsym(RTLD_NEXT, __func__));
  return is_launcher_thread() ? 0 : real(attributes, size);
}
#pragma GCC visibility pop

int main(int argc, char** argv) {
  const std::string path = own_path();
  const size_t slash = path.rfind('/');
  if (slash == std::string::npos || !is_in_java_home(path.substr(0, slash))) {
    std::fprintf(stderr, "Error: %s is not in the bin folder of a built Winnow JDK. Link to it; do not copy it.\n",
                 path.c_str());
    return 1;
  }
  // Registering takes microseconds now, and milliseconds once there is a second thread.
  syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);

  const Tool* tool = find_tool(std::string_view(path).substr(slash + 1));
  std::vector<const char*> tool_arguments;
  if (tool != nullptr) {
    if (tool->needs_default_modules) tool_arguments = {"-J--add-modules", "-JALL-DEFAULT"};
    tool_arguments.insert(tool_arguments.end(), {"-m", tool->main_class});
  }
  const JliList& arguments = expand_arguments(argc, argv, tool != nullptr);
  if (asks_for_another_vm(arguments, tool != nullptr)) {
    std::fputs("Error: Winnow's launcher runs no other VM: -XXaltjvm\n", stderr);
    return 1;
  }
  unsetenv("JDK_ALTERNATE_VM");
  return JLI_Launch(static_cast<int>(arguments.size) - 1, arguments.elements, static_cast<int>(tool_arguments.size()),
                    tool_arguments.data(), 0, nullptr, WINNOW_JDK_VERSION, "0.0", tool != nullptr ? tool->name : "java",
                    "openjdk", tool != nullptr, true, false, 0);
}
