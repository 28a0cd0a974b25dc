// Calling Java from C++.
#pragma once

#include <array>
#include <span>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Sets a new method's entry points.
void prepare_for_calls(Method& method);

// Runs exactly this method, whose class is linked, and initialised if the method is static. The arguments become
// roots before the first safepoint. No exception may be pending before the call.
Value call_method(JavaThread& thread, Method& method, std::span<const Value> arguments);

// The method that this receiver runs for a resolved one. Null if an exception is pending; only then has a
// safepoint been reached.
Method* dispatch(JavaThread& thread, Class& receiver, Method& resolved);

inline Value to_value(Handle handle) { return Value::of(handle.get()); }
inline Value to_value(Value value) { return value; }
template <class T>
Value to_value(T value) {
  return Value::of(value);
}

template <class... Arguments>
Value call(JavaThread& thread, Method& method, Arguments... arguments) {
  return call_method(thread, method, std::array<Value, sizeof...(Arguments)>{to_value(arguments)...});
}

// Makes the interpreter and the compiler ready. Call it on the main thread, before any class is loaded.
void initialize_execution(JavaThread& thread);
// Starts compiling. Call it once java.lang.Thread is initialised.
void start_compiler();
// Drops the profiles, dispatch entries and compiled code that name a class of a dead loader. The world is stopped.
void forget_dead_classes();

}  // namespace winnow::vm
