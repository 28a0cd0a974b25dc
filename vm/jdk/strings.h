// java.lang.String. Text in C++ is modified UTF-8. Null means that an exception is pending.
#pragma once

#include <string>
#include <string_view>

#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Also accepts standard UTF-8.
Object* new_string(JavaThread& thread, std::string_view text);
Object* new_string(JavaThread& thread, std::u16string_view text);

// No safepoint.
int32_t string_length(JavaThread& thread, Object* string);
void copy_string_chars(JavaThread& thread, Object* string, int32_t start, int32_t count, char16_t* out);
std::string string_text(JavaThread& thread, Object* string);
std::string substring_text(JavaThread& thread, Object* string, int32_t start, int32_t count);

// The intern table holds its strings weakly.
Object* intern(JavaThread& thread, Handle string);
Object* intern(JavaThread& thread, std::string_view text);

}  // namespace winnow::vm
