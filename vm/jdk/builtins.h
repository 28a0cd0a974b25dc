// Methods of the class library that the VM implements in C++: natives that no library provides, and hot methods
// for which JNI or bytecode is too slow. A static table in each file registers them:
//
//   int32_t hash_code(JavaThread& thread, Handle self) { ... }
//   const BuiltinTable table{"java/lang/Object", {{"hashCode", "()I", builtin<hash_code>}}};
#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

class BuiltinTable {
 public:
  struct Entry {
    std::string_view name;
    std::string_view descriptor;
    Builtin function;
    bool is_leaf = false;       // never throws, makes a handle or reaches a safepoint, so it needs no frame
    Builtin attempt = nullptr;  // a leaf for compiled code to try first (long_loop.h)
  };
  BuiltinTable(std::string_view class_name, std::initializer_list<Entry> entries);
};

// Sets Method::builtin for the methods of a new boot class that have one, whether or not they have bytecode.
void install_builtins(Class& type);
bool is_leaf_builtin(const Method& method);
// Null if it has none.
Builtin attempt_of(const Method& method);
constexpr Value kAttemptGaveUp{~uint64_t{0}};

// The one class outside the class library that has builtins, in whichever loader defines it.
constexpr std::string_view kMeasurementClass = "winnow/Measurement";

constexpr bool kLeaf = true;

template <class Result, class Context, class... Parameters>
[[gnu::always_inline]] inline Value call_with_values(Result (*function)(Context&, Parameters...),
                                                     std::type_identity_t<Context>& context, Value* arguments) {
  const auto read = [arguments]<class T>(size_t index) -> T {
    if constexpr (std::is_same_v<T, Handle>)
      return Handle(arguments[index].root());
    else if constexpr (std::is_reference_v<T>)
      return class_of_mirror(arguments[index].object());
    else
      return arguments[index].template as<T>();
  };
  return [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (std::is_void_v<Result>) {
      function(context, read.template operator()<Parameters>(I)...);
      return Value{};
    } else {
      return Value::of(function(context, read.template operator()<Parameters>(I)...));
    }
  }(std::index_sequence_for<Parameters...>());
}

// Adapts a function whose parameters, after the thread, are the receiver and the Java arguments: primitives,
// Handle or Object* for references, and Class& for a mirror that cannot be null.
template <auto kFunction>
Value builtin(JavaThread& thread, Value* arguments) {
  return call_with_values(kFunction, thread, arguments);
}

}  // namespace winnow::vm
