// Types, and the descriptors that name them (JVMS 4.3). Descriptors here have passed the format checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "memory/slot.h"

namespace winnow::vm {

enum class BasicType : char {
  kBoolean = 'Z',
  kByte = 'B',
  kChar = 'C',
  kShort = 'S',
  kInt = 'I',
  kLong = 'J',
  kFloat = 'F',
  kDouble = 'D',
  kReference = 'L',
  kVoid = 'V',
};

constexpr BasicType basic_type(std::string_view field_descriptor) {
  return field_descriptor[0] == '[' ? BasicType::kReference : static_cast<BasicType>(field_descriptor[0]);
}

// Whether it takes two of a class file's local variable or operand slots.
constexpr bool is_wide(BasicType type) { return type == BasicType::kLong || type == BasicType::kDouble; }

// log2 of its size in a field or an array.
constexpr unsigned size_shift(BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
    case BasicType::kByte: return 0;
    case BasicType::kChar:
    case BasicType::kShort: return 1;
    case BasicType::kLong:
    case BasicType::kDouble: return 3;
    case BasicType::kReference: return kWideReferences ? 3 : 2;
    default: return 2;
  }
}

// Elements follow the length directly where they can. Byte arrays start on 8 bytes, since the class library views
// them as atomic longs.
constexpr uint32_t array_base_offset(BasicType element) {
  return size_shift(element) == 1 || size_shift(element) == 2 ? 12 : 16;
}

// Calls `visit` with each parameter's field descriptor, and returns the result's.
template <class Visit>
constexpr std::string_view for_each_parameter(std::string_view method_descriptor, Visit visit) {
  size_t start = 1;
  while (method_descriptor[start] != ')') {
    size_t last = start;
    while (method_descriptor[last] == '[') ++last;
    if (method_descriptor[last] == 'L') last = method_descriptor.find(';', last);
    visit(method_descriptor.substr(start, last + 1 - start));
    start = last + 1;
  }
  return method_descriptor.substr(start + 1);
}

constexpr std::string_view result_descriptor(std::string_view method_descriptor) {
  return for_each_parameter(method_descriptor, [](std::string_view) {});
}

}  // namespace winnow::vm
