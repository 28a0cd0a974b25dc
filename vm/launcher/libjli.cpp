// libjli ships no header, so its types are spelt out here.
#include "vm/launcher/libjli.h"

#include <dlfcn.h>

#include "support/check.h"

namespace winnow::launcher {
namespace {

struct List {
  char** elements;
  size_t size;
  size_t capacity;
};

using Launch = int(int argc, const char** argv, int tool_argc, const char** tool_argv, int class_path_count,
                   const char** class_path, const char* full_version, const char* dot_version, const char* program,
                   const char* launcher, bool is_tool, bool expand_wildcards, bool is_windowed, int unused);

}  // namespace

Libjli::Libjli(const StockJdk& jdk)
    : jdk_(jdk), library_(dlopen((jdk.home / "lib/libjli.so").c_str(), RTLD_LAZY | RTLD_GLOBAL)) {
  if (library_ == nullptr)
    exit_with_error(fmt::format("Could not use the JDK in {}: {}", jdk.home.native(), dlerror()));
}

template <class Signature>
Signature* Libjli::function(const char* name) const {
  void* address = dlsym(library_, name);
  if (address == nullptr) exit_with_error(fmt::format("Could not use the JDK's libjli.so: {}", dlerror()));
  return reinterpret_cast<Signature*>(address);
}

CommandLine Libjli::expand(std::span<char*> given, bool is_tool) const {
  std::vector<const char*> words{given[0]};
  const auto add = [&](const List& list) { words.insert(words.end(), list.elements, list.elements + list.size); };

  function<void(bool is_tool, bool disable_argument_files)>("JLI_InitArgProcessing")(is_tool, false);
  List* from_variable = function<List*(size_t capacity)>("JLI_List_new")(1);
  function<bool(List*, const char* variable)>("JLI_AddArgsFromEnvVar")(from_variable, "JDK_JAVA_OPTIONS");
  add(*from_variable);
  const auto preprocess = function<List*(const char* word, bool expand_source_option)>("JLI_PreprocessArg");
  for (const char* word : given.subspan(1)) {
    if (const List* expansion = preprocess(word, true)) {
      add(*expansion);
    } else {
      words.push_back(word);
    }
  }
  const int main_class = function<int()>("JLI_GetAppArgIndex")();
  const size_t first_of_program = !is_tool && main_class > 0 ? main_class : words.size();
  return {std::move(words), first_of_program};
}

int Libjli::launch(const char* name, std::vector<const char*> tool_arguments, std::vector<const char*> words) const {
  const auto count = static_cast<int>(words.size());
  words.push_back(nullptr);
  return function<Launch>("JLI_Launch")(count, words.data(), static_cast<int>(tool_arguments.size()),
                                        tool_arguments.data(), 0, nullptr, jdk_.version.c_str(), "0.0", name, "openjdk",
                                        !tool_arguments.empty(), true, false, 0);
}

}  // namespace winnow::launcher
