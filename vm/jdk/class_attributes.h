// What reflection reads from a class file's attributes, which stay where they were loaded.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Reads an attribute's body. Past its end, or if it is absent, every number is zero.
class AttributeReader {
 public:
  AttributeReader(const Class& type, const uint8_t* attribute_list, std::string_view name)
      : rest_(attribute_list != nullptr ? type.find_attribute(attribute_list, name) : Bytes()) {}

  bool is_present() const { return rest_.data() != nullptr; }
  Bytes rest() const { return rest_; }

  uint8_t u1() { return static_cast<uint8_t>(read(1)); }
  uint16_t u2() { return static_cast<uint16_t>(read(2)); }
  uint32_t u4() { return read(4); }
  void skip(size_t size) { rest_ = rest_.subspan(size < rest_.size() ? size : rest_.size()); }

  // A count, and then that many indices.
  std::vector<uint16_t> indices() {
    std::vector<uint16_t> result(u2());
    for (uint16_t& index : result) index = u2();
    return result;
  }

 private:
  uint32_t read(size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size && size <= rest_.size(); ++i) value = value << 8 | rest_[i];
    skip(size);
    return value;
  }

  Bytes rest_;
};

// The body of an attribute; its data() is null if it is absent.
inline Bytes raw_attribute(const Class& type, const uint8_t* attribute_list, std::string_view name) {
  return AttributeReader(type, attribute_list, name).rest();
}

// An attribute that names one Utf8 entry, such as Signature; its data() is null if it is absent.
inline std::string_view text_attribute(const Class& type, const uint8_t* attribute_list, std::string_view name) {
  const uint16_t index = AttributeReader(type, attribute_list, name).u2();
  return type.constants.tag(index) == JVM_CONSTANT_Utf8 ? type.constants.utf8(index) : std::string_view();
}

constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// Class.getName(). Null if an exception is pending.
Object* class_name_string(JavaThread& thread, const Class& type);

}  // namespace winnow::vm
