#pragma once

#include <string>
#include <string_view>

namespace winnow::vm {

// Loads lib`name`.so from the JDK, and finds a function in it. A JDK that lacks either ends the run.
void* find_jdk_function(std::string_view name, const char* function);

template <class Signature>
Signature* jdk_function(std::string_view library, const char* function) {
  return reinterpret_cast<Signature*>(find_jdk_function(library, function));
}

// Where the JDK's boot image and native libraries are. Set it before a second thread exists.
inline std::string jdk_library_folder;

}  // namespace winnow::vm
