// Parsing a class file, with the format checks of JVMS 4.8. It needs no running VM, and copies nothing: the result
// is a set of views of the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/classfile/constant_pool.h"

namespace winnow::vm {

using Bytes = std::span<const uint8_t>;

// The major versions at which the rules change, by Java release.
enum ClassFileVersion : uint16_t {
  kJava1 = 45,
  kJava4 = 48,
  kJava5 = 49,
  kJava6 = 50,
  kJava7 = 51,
  kJava8 = 52,
  kJava9 = 53,
  kJava11 = 55,
  kJava12 = 56,
  kJava16 = 60,
  kJava17 = 61,
};

struct ParsedMember {
  std::string_view name;
  std::string_view descriptor;
  uint16_t access_flags = 0;
  const uint8_t* attributes = nullptr;  // its attributes_count
  Bytes annotations;                    // RuntimeVisibleAnnotations, whose content no check has seen
};

struct ParsedMethod : ParsedMember {
  static constexpr size_t kHandlerSize = 8;

  Bytes code;
  Bytes exception_table;
  Bytes stack_map;  // StackMapTable; found only when the checks are on
  const uint8_t* code_attributes = nullptr;
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
};

struct ClassFile {
  ConstantPool constants() const { return {bytes.data(), constant_offsets}; }

  Bytes bytes;
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  std::vector<uint32_t> constant_offsets;
  uint16_t access_flags = 0;
  uint16_t this_index = 0;
  std::string_view name;
  std::string_view super_name;  // empty for Object
  std::vector<std::string_view> interface_names;
  std::vector<ParsedMember> fields;
  std::vector<ParsedMethod> methods;
  const uint8_t* attributes = nullptr;
  Bytes annotations;
  bool has_record_attribute = false;
};

// A LinkageError, for the caller to raise.
struct ClassFileError {
  std::string_view error_class;  // "java/lang/ClassFormatError"
  std::string message;
};

struct ParseSettings {
  std::string_view name;    // for messages, until the file has given its own
  bool is_trusted = false;  // checks only that nothing is read past the end
  bool allow_preview = false;
};

std::optional<ClassFileError> parse_class_file(Bytes bytes, const ParseSettings& settings, ClassFile& result);

}  // namespace winnow::vm
