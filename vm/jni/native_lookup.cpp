#include "vm/jni/native_lookup.h"

#include <dlfcn.h>

#include <array>

#include "support/check.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/jdk_library.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

BootMethod find_native{"java/lang/ClassLoader", "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J"};

void* java_library;

// Takes one UTF-16 unit off the front of modified UTF-8 text.
unsigned take_unit(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : 3;
  unsigned unit = length == 1 ? lead : lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) unit = unit << 6 | (text[i] & 0x3F);
  text.remove_prefix(length);
  return unit;
}

// The escapes are in the JNI specification, under "Resolving Native Method Names".
std::string mangle(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const unsigned unit = take_unit(text);
    switch (unit) {
      case '/': result += '_'; break;
      case '_': result += "_1"; break;
      case ';': result += "_2"; break;
      case '[': result += "_3"; break;
      case '0' ... '9':
      case 'A' ... 'Z':
      case 'a' ... 'z': result += static_cast<char>(unit); break;
      default: result += fmt::format("_0{:04x}", unit);
    }
  }
  return result;
}

int do_nothing() { return 0; }

}  // namespace

void open_java_library() {
  java_library = dlopen((jdk_library_folder() + "/libjava.so").c_str(), RTLD_LAZY);
  if (java_library == nullptr) exit_with_error(fmt::format("Could not load the JDK's libjava: {}", dlerror()));
}

void* find_in_java_library(const char* symbol) { return dlsym(java_library, symbol); }

void* find_native_function(JavaThread& thread, const Method& method) {
  const std::string short_name = "Java_" + mangle(method.holder->name) + "_" + mangle(method.name);
  const std::string_view parameters = method.descriptor.substr(1, method.descriptor.rfind(')') - 1);
  const std::array<std::string, 2> names{short_name, short_name + "__" + mangle(parameters)};

  const Loader& loader = *method.holder->loader;
  if (loader.is_boot()) {
    for (const std::string& name : names) {
      if (void* function = find_in_java_library(name.c_str())) return function;
    }
    // Such a class expects the VM to bind its natives, and builtins need no binding.
    const bool is_internal =
        method.holder->name.starts_with("jdk/internal/") || method.holder->name.starts_with("java/lang/");
    if (is_internal && method.name == "registerNatives") return reinterpret_cast<void*>(&do_nothing);
  }

  for (const std::string& name : names) {
    const HandleScope scope(thread);
    const Handle symbol = thread.handle(new_string(thread, name));
    RETURN_IF_EXCEPTION(thread, nullptr);
    const Value address = find_native.call(thread, thread.handle(loader.java_object(thread)), symbol);
    RETURN_IF_EXCEPTION(thread, nullptr);
    if (address.bits != 0) return address.as<void*>();
  }
  raise(thread, "java/lang/UnsatisfiedLinkError", "'{}'", method.external_name());
  return nullptr;
}

}  // namespace winnow::vm
