// The parser's state, shared by parser.cpp, parser_constants.cpp and parser_attributes.cpp. A failed check throws a
// ClassFileError, which parse_class_file catches.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/class_file.h"

namespace winnow::vm {

class Parser {
 public:
  Parser(Bytes bytes, const ParseSettings& settings, ClassFile& file)
      : rest_(bytes), settings_(settings), checking_(!settings.is_trusted), name_(settings.name), file_(file) {
    file.bytes = bytes;
  }

  void parse();

 private:
  struct Attribute {
    std::string_view name;
    Bytes body;
  };

  // parser.cpp
  void parse_version();
  void parse_class_header();
  void parse_field(ParsedMember& field);
  void parse_method(ParsedMethod& method);
  void check_not_module(uint16_t flags) const;
  void check_class_flags(uint16_t flags) const;
  void check_field_flags(uint16_t flags) const;
  void check_method_flags(const ParsedMethod& method) const;
  void check_duplicates() const;

  // parser_constants.cpp
  void parse_constants();
  void check_constant_operands(uint16_t index) const;
  void check_constant_text(uint16_t index) const;
  void check_method_handle(uint16_t index) const;
  void check_field_signature(std::string_view name, std::string_view descriptor) const;
  int check_method_signature(std::string_view name, std::string_view descriptor) const;

  // parser_attributes.cpp
  Attribute read_attribute();
  void parse_field_attributes(ParsedMember& field);
  void parse_method_attributes(ParsedMethod& method, int argument_slots);
  void parse_class_attributes();
  void parse_code(ParsedMethod& method, Bytes body, int argument_slots);
  void check_code_attributes(ParsedMethod& method);
  void check_handlers(const ParsedMethod& method) const;
  void check_line_numbers(const ParsedMethod& method, Bytes body) const;
  void check_local_variables(const ParsedMethod& method, const Attribute& table, std::vector<uint64_t>& keys) const;
  void check_constant_value(const ParsedMember& field, Bytes body) const;
  void check_common_attribute(const Attribute& attribute, std::vector<std::string_view>& seen) const;
  void check_class_attribute(const Attribute& attribute, std::vector<std::string_view>& seen);
  void check_class_list(const Attribute& attribute) const;
  void check_inner_classes(Bytes body) const;
  void check_bootstrap_methods(Bytes body);
  void check_record(Bytes body);
  void check_once(std::string_view name, std::vector<std::string_view>& seen) const;
  void check_length(const Attribute& attribute, size_t expected) const;

  Bytes take(size_t count) {
    if (count > rest_.size()) reject(kFormatError, "Truncated class file");
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint8_t u8() { return take(1)[0]; }
  uint16_t u16() { return read_u16(take(2).data()); }
  uint32_t u32() { return read_u32(take(4).data()); }

  bool is_since(ClassFileVersion version) const { return file_.major_version >= version; }
  bool is_interface() const { return (file_.access_flags & JVM_ACC_INTERFACE) != 0; }
  bool is_utf8(uint16_t index) const { return constants_.tag(index) == JVM_CONSTANT_Utf8; }
  bool is_class(uint16_t index) const {
    return constants_.tag(index) == JVM_CONSTANT_Class && is_utf8(constants_.first_operand(index));
  }

  static constexpr std::string_view kFormatError = "java/lang/ClassFormatError";

  template <class... Arguments>
  [[noreturn, gnu::cold]] static void reject(std::string_view error_class, fmt::format_string<Arguments...> format,
                                             Arguments... arguments) {
    throw ClassFileError{error_class, fmt::vformat(format, fmt::make_format_args(arguments...))};
  }
  // The message goes on to name the class file.
  template <class... Arguments>
  void require(bool condition, fmt::format_string<Arguments...> format, Arguments... arguments) const {
    if (!condition) [[unlikely]] {
      reject(kFormatError, "{} in class file {}", fmt::vformat(format, fmt::make_format_args(arguments...)), name_);
    }
  }

  Bytes rest_;
  const ParseSettings& settings_;
  bool checking_;
  std::string_view name_;
  ClassFile& file_;
  ConstantPool constants_;
  uint8_t module_only_tag_ = 0;
  int bootstrap_methods_needed_ = 0;
};

// Sorts the items, and gives one that occurs twice, or null.
template <class T>
const T* find_duplicate(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  const auto found = std::adjacent_find(items.begin(), items.end());
  return found != items.end() ? &*found : nullptr;
}

}  // namespace winnow::vm
