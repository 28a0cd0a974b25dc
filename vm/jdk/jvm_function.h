// Lets a function that is written like a builtin (builtins.h) serve as a JVM_ function too:
//
//   JVM_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) { return enter<hash_code>(env, object); }
#pragma once

#include <type_traits>

#include "vm/jni/jni_entry.h"

namespace winnow::vm {

template <class Result, class... Parameters, class... Arguments>
auto enter_function(Result (*function)(JavaThread&, Parameters...), JNIEnv* env, Arguments... arguments) {
  JniEntry entry(env);
  [[maybe_unused]] const auto convert = [&]<class T>(auto argument) -> T {
    if constexpr (std::is_same_v<T, Handle>)
      return entry.handle(argument);
    else if constexpr (std::is_same_v<T, Object*>)
      return entry.object(argument);
    else if constexpr (std::is_reference_v<T>)
      return class_of_mirror(entry.object(argument));
    else
      return argument;
  };
  if constexpr (std::is_same_v<Result, Object*>)
    return entry.local(function(entry.thread, convert.template operator()<Parameters>(arguments)...));
  else
    return function(entry.thread, convert.template operator()<Parameters>(arguments)...);
}

template <auto kFunction, class... Arguments>
auto enter(JNIEnv* env, Arguments... arguments) {
  return enter_function(kFunction, env, arguments...);
}

}  // namespace winnow::vm
