#include "vm/classfile/names.h"

#include <algorithm>

#include "vm/classfile/descriptor.h"

namespace winnow::vm {
namespace {

// The length of the field descriptor at the start of `text`; zero if there is none.
size_t field_descriptor_length(std::string_view text) {
  const size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions) return 0;
  switch (text[dimensions]) {
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
    case 'I':
    case 'J':
    case 'F':
    case 'D': return dimensions + 1;
    case 'L': {
      const size_t end = text.find(';');
      if (end == std::string_view::npos) return 0;
      return is_class_name(text.substr(dimensions + 1, end - dimensions - 1)) ? end + 1 : 0;
    }
    default: return 0;
  }
}

std::string_view primitive_name(BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return "boolean";
    case BasicType::kByte: return "byte";
    case BasicType::kChar: return "char";
    case BasicType::kShort: return "short";
    case BasicType::kInt: return "int";
    case BasicType::kLong: return "long";
    case BasicType::kFloat: return "float";
    case BasicType::kDouble: return "double";
    default: return "void";
  }
}

bool is_reserved_in_names(char letter) { return letter == '.' || letter == ';' || letter == '[' || letter == '/'; }

}  // namespace

bool is_modified_utf8(std::string_view text, bool allow_overlong) {
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<uint8_t>(text[at++]);
    if (lead > 0 && lead < 0x80) continue;
    if (lead < 0xc0 || lead >= 0xf0) return false;
    const bool has_three_bytes = lead >= 0xe0;
    unsigned character = lead & (has_three_bytes ? 0x0f : 0x1f);
    for (int rest = has_three_bytes ? 2 : 1; rest > 0; --rest, ++at) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      character = character << 6 | (text[at] & 0x3f);
    }
    const bool is_overlong = has_three_bytes ? character < 0x800 : character > 0 && character < 0x80;
    if (is_overlong && !allow_overlong) return false;
  }
  return true;
}

bool is_field_name(std::string_view name) {
  return !name.empty() && std::none_of(name.begin(), name.end(), is_reserved_in_names);
}

bool is_method_name(std::string_view name) {
  if (name.starts_with('<')) return name == "<init>" || name == "<clinit>";
  return !name.empty() && std::none_of(name.begin(), name.end(), [](char letter) {
    return is_reserved_in_names(letter) || letter == '<' || letter == '>';
  });
}

bool is_class_name(std::string_view name) {
  char previous = '/';
  for (const char letter : name) {
    if (is_reserved_in_names(letter) && (letter != '/' || previous == '/')) return false;
    previous = letter;
  }
  return previous != '/';
}

bool is_field_descriptor(std::string_view descriptor) {
  return !descriptor.empty() && field_descriptor_length(descriptor) == descriptor.size();
}

int parameter_slots(std::string_view method_descriptor) {
  if (!method_descriptor.starts_with('(')) return -1;
  std::string_view rest = method_descriptor.substr(1);
  int slots = 0;
  while (!rest.starts_with(')')) {
    const size_t length = field_descriptor_length(rest);
    if (length == 0) return -1;
    slots += is_wide(basic_type(rest)) ? 2 : 1;
    rest.remove_prefix(length);
  }
  rest.remove_prefix(1);
  return rest == "V" || is_field_descriptor(rest) ? slots : -1;
}

std::string dotted(std::string_view class_name) {
  std::string result(class_name);
  std::replace(result.begin(), result.end(), '/', '.');
  return result;
}

std::string source_type(std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  std::string result = element[0] == 'L' ? dotted(element.substr(1, element.size() - 2))
                                         : std::string(primitive_name(basic_type(element)));
  for (size_t i = 0; i < dimensions; ++i) result += "[]";
  return result;
}

std::string source_parameters(std::string_view method_descriptor) {
  std::string result;
  for_each_parameter(method_descriptor, [&](std::string_view parameter) {
    if (!result.empty()) result += ", ";
    result += source_type(parameter);
  });
  return result;
}

std::string source_method(std::string_view holder, std::string_view name, std::string_view descriptor) {
  // JNI and method handles may ask for a method by any string.
  if (parameter_slots(descriptor) < 0) return std::string(holder).append(".").append(name).append(descriptor);
  std::string result = source_type(for_each_parameter(descriptor, [](std::string_view) {}));
  return result.append(" ").append(holder).append(".").append(name) + "(" + source_parameters(descriptor) + ")";
}

}  // namespace winnow::vm
