#include "vm/jdk/jdk_library.h"

#include <dlfcn.h>

#include <filesystem>

#include "support/check.h"

namespace winnow::vm {

namespace {

// libjvm.so may be a link into an installation, so only its folder is resolved.
std::string find_java_home() {
  Dl_info library{};
  WINNOW_CHECK(dladdr(reinterpret_cast<void*>(&find_java_home), &library) != 0);
  std::error_code error;
  const auto home = std::filesystem::canonical(std::filesystem::path(library.dli_fname).parent_path() / "../..", error);
  if (error || !std::filesystem::exists(home / "lib/modules", error)) {
    exit_with_error(fmt::format("{} is not in a folder that is joined to a JDK. `winnow --print-java-home` names one.",
                                library.dli_fname));
  }
  return home;
}

}  // namespace

const std::string& java_home() {
  static const std::string home = find_java_home();
  return home;
}

const std::string& jdk_library_folder() {
  static const std::string folder = std::filesystem::canonical(java_home() + "/lib/modules").parent_path();
  return folder;
}

void* find_jdk_function(std::string_view name, const char* function) {
  void* library = dlopen(fmt::format("{}/lib{}.so", jdk_library_folder(), name).c_str(), RTLD_LAZY);
  void* address = library != nullptr ? dlsym(library, function) : nullptr;
  if (address == nullptr) exit_with_error(fmt::format("Could not use the JDK's lib{}.so: {}", name, dlerror()));
  return address;
}

}  // namespace winnow::vm
