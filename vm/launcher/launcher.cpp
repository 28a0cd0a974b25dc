// `winnow`, `java` and the JDK's tools. This program finds the JDK and picks a VM. The JDK's libjli does the rest: it
// loads that libjvm.so and calls the main method.

#include <dlfcn.h>
#include <fmt/core.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/check.h"
#include "vm/launcher/jdk_folder.h"
#include "vm/launcher/libjli.h"
#include "vm/launcher/reference_width.h"
#include "vm/runtime/java_thread.h"

namespace winnow::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHelp = R"(A Java 17 VM for garbage-collection research.

Usage: winnow [OPTION...] CLASS [ARGUMENT...]
       winnow [OPTION...] -jar FILE [ARGUMENT...]
       winnow [OPTION...] -m MODULE[/CLASS] [ARGUMENT...]
       winnow [OPTION...] FILE.java [ARGUMENT...]

  -XX:GC=NAME             The collector, or the path of a plug-in. -XX:GC=help lists them
  -XmxSIZE                The largest heap. From 32g, references take 64 bits
  -XX:-UseCompressedOops  64-bit references in a heap of any size
  -Xlog:gc                Log each collection
  -XX:StatsFile=FILE      Write statistics as JSON at exit
  -XX:+PrintFlagsFinal    List every -XX option, with its value and meaning
  -help                   List the options that it shares with java
  --print-java-home       Print a folder to use as JAVA_HOME, whose java is Winnow
  --version               Print the versions of Winnow and of its JDK

winnow-lab compares collectors and runs studies.
)";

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

const Tool* find_tool(std::string_view name) {
  for (const Tool& tool : kTools) {
    if (name == tool.name) return &tool;
  }
  return nullptr;
}

// libjli looks for another JDK, and so for HotSpot, unless the program is in the bin folder of a whole one. If this
// one's has no JDK, the program starts again in a folder that has.
StockJdk enter_jdk_folder(const fs::path& program, char** argv) {
  const fs::path folder = program.parent_path().parent_path();
  if (program.parent_path().filename() != "bin" || access((folder / "lib/server/libjvm.so").c_str(), F_OK) != 0) {
    exit_with_error(fmt::format("{} is not in the bin folder of a built Winnow JDK. Link to it; do not copy it.",
                                program.native()));
  }
  if (const std::optional<StockJdk> jdk = linked_jdk(folder)) return *jdk;
  const fs::path copy = joined_folder(folder, find_jdk(folder)) / "bin" / program.filename();
  execv(copy.c_str(), argv);
  exit_with_error(fmt::format("Could not run {}: {}\nSet XDG_CACHE_HOME to a folder from which programs may be run.",
                              copy.native(), std::strerror(errno)));
}

// Those that libjli will hand to the VM, or act on itself.
std::vector<std::string_view> vm_options(const CommandLine& line, bool is_tool) {
  std::vector<std::string_view> options;
  for (size_t i = 1; i < line.first_of_program; ++i) {
    const std::string_view word = line.words[i];
    if (!is_tool || word.starts_with("-J")) options.push_back(word.substr(is_tool ? 2 : 0));
  }
  return options;
}

// jvm.cfg makes -wide the name of lib/wide/libjvm.so. libjli obeys the last such name, so no other may follow.
void pick_wide_vm(CommandLine& line, bool is_tool) {
  const std::string prefix = is_tool ? "-J" : "";
  const char* wide = is_tool ? "-J-wide" : "-wide";
  const auto names_a_vm = [&](const char* word) { return word == prefix + "-server" || word == prefix + "-client"; };
  std::replace_if(line.words.begin() + 1, line.words.begin() + line.first_of_program, names_a_vm, wide);
  line.words.insert(line.words.begin() + 1, wide);
}

int launch(int argc, char** argv) {
  const fs::path program = fs::read_symlink("/proc/self/exe");
  const Tool* tool = find_tool(program.filename().native());
  const bool is_tool = tool != nullptr;
  const std::string_view first = argc > 1 && !is_tool ? argv[1] : "";

  // As `java`, it answers these as scripts expect of java.
  const bool asks_for_help = argc == 1 || first == "--help" || first == "-h";
  if (fs::path(argv[0]).filename() == "winnow" && (asks_for_help || first == "--version")) {
    fmt::print("Winnow {}\n{}", WINNOW_VERSION, asks_for_help ? kHelp : "");
    if (asks_for_help) return argc == 1 ? 1 : 0;
    std::fflush(stdout);
    argv[0] = const_cast<char*>(program.c_str());  // or a second start would print it again
  }

  const StockJdk jdk = enter_jdk_folder(program, argv);
  const fs::path home = program.parent_path().parent_path();
  if (first == "--print-java-home") {
    fmt::print("{}\n", home.native());
    return 0;
  }
  // Registering takes microseconds now, and milliseconds once there is a second thread.
  syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);

  const Libjli libjli(jdk);
  CommandLine line = libjli.expand({argv, argv + argc}, is_tool);
  const std::vector<std::string_view> options = vm_options(line, is_tool);
  if (std::ranges::any_of(options, [](std::string_view option) { return option.starts_with("-XXaltjvm="); })) {
    exit_with_error("Winnow's launcher runs no other VM: -XXaltjvm");
  }
  unsetenv("JDK_ALTERNATE_VM");
  // Where there is no wide VM, the other says how to get one.
  if (needs_wide_references(options) && fs::exists(home / "lib/wide/libjvm.so")) pick_wide_vm(line, is_tool);

  std::vector<const char*> tool_arguments;
  if (is_tool) {
    if (tool->needs_default_modules) tool_arguments = {"-J--add-modules", "-JALL-DEFAULT"};
    tool_arguments.insert(tool_arguments.end(), {"-m", tool->main_class});
  }
  return libjli.launch(is_tool ? tool->name : "java", std::move(tool_arguments), std::move(line.words));
}

bool is_launcher_thread() { return gettid() == getpid(); }

}  // namespace
}  // namespace winnow::launcher

using winnow::launcher::is_launcher_thread;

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

int main(int argc, char** argv) try {
  return winnow::launcher::launch(argc, argv);
} catch (const std::filesystem::filesystem_error& error) {
  winnow::exit_with_error(error.what());
}
