#pragma once

#include <string>
#include <string_view>

namespace winnow::vm {

// The JDK-shaped folder that this libjvm.so is in.
const std::string& java_home();

// The stock JDK's own folder of boot image and native libraries. An update may have added some that `java_home` has
// no link to, and they find those of their distribution by where they really are.
const std::string& jdk_library_folder();

// Loads lib`name`.so from the JDK, and finds a function in it. A JDK that lacks either ends the run.
void* find_jdk_function(std::string_view name, const char* function);

template <class Signature>
Signature* jdk_function(std::string_view library, const char* function) {
  return reinterpret_cast<Signature*>(find_jdk_function(library, function));
}

}  // namespace winnow::vm
