#include "vm/classfile/constant_pool.h"

#include "vm/classfile/bytecodes.h"

namespace winnow::vm {

uint8_t ConstantPool::tag(uint16_t index) const {
  return index < entries_.size() && entries_[index] != 0 ? bytes_[entries_[index]] : 0;
}

uint16_t ConstantPool::first_operand(uint16_t index) const { return read_u16(bytes_ + entries_[index] + 1); }
uint16_t ConstantPool::second_operand(uint16_t index) const { return read_u16(bytes_ + entries_[index] + 3); }

std::string_view ConstantPool::utf8(uint16_t index) const {
  return {reinterpret_cast<const char*>(bytes_ + entries_[index] + 3), first_operand(index)};
}

std::string_view ConstantPool::text(uint16_t index) const { return utf8(first_operand(index)); }

uint64_t ConstantPool::number_bits(uint16_t index) const {
  const uint8_t* entry = bytes_ + entries_[index];
  const uint64_t first_word = read_u32(entry + 1);
  const bool is_wide = *entry == JVM_CONSTANT_Long || *entry == JVM_CONSTANT_Double;
  return is_wide ? first_word << 32 | read_u32(entry + 5) : first_word;
}

MemberReference ConstantPool::member(uint16_t index) const {
  const uint16_t name_and_type = second_operand(index);
  return {first_operand(index), utf8(first_operand(name_and_type)), utf8(second_operand(name_and_type))};
}

MethodHandleReference ConstantPool::method_handle(uint16_t index) const {
  const uint8_t* entry = bytes_ + entries_[index];
  return {entry[1], read_u16(entry + 2)};
}

}  // namespace winnow::vm
