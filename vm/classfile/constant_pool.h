// A class file's constant pool (JVMS 4.4), read in place. All names in the VM are views of modified UTF-8 in
// class files, which live as long as their loader: there is no symbol table to fill or to clean.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace winnow::vm {

struct MemberReference {
  uint16_t class_index;  // for a dynamic constant or call site, the index of its bootstrap method
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleReference {
  uint8_t kind;
  uint16_t member_index;
};

// The accessors trust their index: the format checks and the verifier have seen it.
class ConstantPool {
 public:
  ConstantPool() = default;
  ConstantPool(const uint8_t* bytes, std::span<const uint32_t> entries) : bytes_(bytes), entries_(entries) {}

  uint16_t size() const { return static_cast<uint16_t>(entries_.size()); }
  // A JVM_CONSTANT_ tag of <classfile_constants.h>; zero for an index that is unusable or out of range.
  uint8_t tag(uint16_t index) const;

  std::string_view utf8(uint16_t index) const;
  std::string_view text(uint16_t index) const;   // of a Class, String or MethodType entry
  uint64_t number_bits(uint16_t index) const;    // of an Integer, Float, Long or Double entry, zero-extended
  MemberReference member(uint16_t index) const;  // of a field, method, Dynamic or InvokeDynamic entry
  MethodHandleReference method_handle(uint16_t index) const;
  // An entry's first and second 16-bit operand.
  uint16_t first_operand(uint16_t index) const;
  uint16_t second_operand(uint16_t index) const;

 private:
  const uint8_t* bytes_ = nullptr;
  std::span<const uint32_t> entries_;  // where each entry's tag lies in `bytes_`
};

}  // namespace winnow::vm
