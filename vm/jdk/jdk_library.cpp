#include "vm/jdk/jdk_library.h"

#include <dlfcn.h>

#include "support/check.h"

namespace winnow::vm {

void* find_jdk_function(std::string_view name, const char* function) {
  void* library = dlopen(fmt::format("{}/lib{}.so", jdk_library_folder, name).c_str(), RTLD_LAZY);
  void* address = library != nullptr ? dlsym(library, function) : nullptr;
  if (address == nullptr) exit_with_error(fmt::format("Could not use the JDK's lib{}.so: {}", name, dlerror()));
  return address;
}

}  // namespace winnow::vm
