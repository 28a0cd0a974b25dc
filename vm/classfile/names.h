// The grammar of names and descriptors (JVMS 4.2, 4.3), and their forms in Java source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace winnow::vm {

constexpr unsigned kMaxArrayDimensions = 255;
constexpr size_t kMaxNameLength = 65535;

// Class files up to version 47 may use more bytes for a character than it needs.
bool is_modified_utf8(std::string_view text, bool allow_overlong);

bool is_field_name(std::string_view name);
bool is_method_name(std::string_view name);
bool is_class_name(std::string_view name);  // not an array's
bool is_field_descriptor(std::string_view descriptor);
// The local variable slots that its parameters take, or -1 if it is malformed.
int parameter_slots(std::string_view method_descriptor);

// "java/lang" for "java/lang/String"; empty for a class in no package.
inline std::string_view package_of(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string dotted(std::string_view class_name);                    // java.lang.String, [Ljava.lang.String;
std::string source_type(std::string_view descriptor);               // java.lang.String[], int, void
std::string source_parameters(std::string_view method_descriptor);  // int, java.lang.String
// void p.C.run(int), where `holder` is already dotted.
std::string source_method(std::string_view holder, std::string_view name, std::string_view descriptor);

}  // namespace winnow::vm
