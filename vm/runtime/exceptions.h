// Raising Java exceptions from C++. Each function leaves one pending, and may reach a safepoint.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// `class_name` names a boot class, such as "java/lang/ClassCastException". Messages are modified UTF-8.
[[gnu::cold]] void raise(JavaThread& thread, std::string_view class_name);
[[gnu::cold]] void raise_with_message(JavaThread& thread, std::string_view class_name, std::string_view message,
                                      Handle cause = {});

template <class... Arguments>
[[gnu::cold]] void raise(JavaThread& thread, std::string_view class_name, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) {
  raise_with_message(thread, class_name, fmt::vformat(format, fmt::make_format_args(arguments...)));
}

// These carry HotSpot's messages.
[[gnu::cold]] void raise_null_pointer(JavaThread& thread);
[[gnu::cold]] void raise_array_index(JavaThread& thread, int32_t index, int32_t length);
[[gnu::cold]] void raise_class_cast(JavaThread& thread, const Class& actual, const Class& target);
[[gnu::cold]] void raise_abstract_method(JavaThread& thread, const Class* receiver, const Method& method);

constexpr std::string_view kHeapIsFull = "Java heap space";

// These two run no Java code, and work with a full heap and a full stack.
[[gnu::cold]] void raise_stack_overflow(JavaThread& thread);
[[gnu::cold]] void raise_out_of_memory(JavaThread& thread, std::string_view message);
// Makes the errors that those two fall back on. Call it once Throwable can be initialised.
void preallocate_errors(JavaThread& thread);

// Whether the pending exception is an instance of this boot class. No safepoint.
bool pending_exception_is(JavaThread& thread, std::string_view class_name);

}  // namespace winnow::vm
