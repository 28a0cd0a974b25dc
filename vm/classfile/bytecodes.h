// Reading bytecode (JVMS 6). The opcodes are the JVM_OPC_ constants of <classfile_constants.h>.
#pragma once

#include <classfile_constants.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "support/bits.h"

namespace winnow::vm {

inline uint16_t read_u16(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t read_u32(const uint8_t* at) { return uint32_t{read_u16(at)} << 16 | read_u16(at + 2); }
inline int16_t read_i16(const uint8_t* at) { return static_cast<int16_t>(read_u16(at)); }
inline int32_t read_i32(const uint8_t* at) { return static_cast<int32_t>(read_u32(at)); }

// The operands of a tableswitch or lookupswitch.
class SwitchOperands {
 public:
  SwitchOperands(std::span<const uint8_t> code, uint32_t bci)
      : words_(code.data() + align_up(bci + 1, 4)), is_table_(code[bci] == JVM_OPC_tableswitch) {}

  int32_t default_offset() const { return word(0); }
  int64_t case_count() const { return is_table_ ? int64_t{word(2)} - word(1) + 1 : word(1); }
  int32_t key(int32_t index) const { return is_table_ ? word(1) + index : word(2 + 2 * index); }
  int32_t offset(int32_t index) const { return is_table_ ? word(3 + index) : word(3 + 2 * index); }

 private:
  int32_t word(int32_t index) const { return read_i32(words_ + ptrdiff_t{4} * index); }

  const uint8_t* words_;
  bool is_table_;
};

// The length of the instruction at `bci`; zero if it is no instruction, or runs past the end of the code.
inline uint32_t bytecode_length(std::span<const uint8_t> code, uint32_t bci) {
  static constexpr uint8_t kLengths[JVM_OPC_MAX + 1] = JVM_OPCODE_LENGTH_INITIALIZER;
  const uint8_t opcode = code[bci];
  if (opcode > JVM_OPC_MAX) return 0;
  size_t end = bci + kLengths[opcode];
  if (opcode == JVM_OPC_wide) {
    end = bci + (bci + 1 < code.size() && code[bci + 1] == JVM_OPC_iinc ? 6 : 4);
  } else if (opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch) {
    const bool is_table = opcode == JVM_OPC_tableswitch;
    end = align_up(bci + 1, 4) + (is_table ? 12 : 8);
    if (end > code.size()) return 0;
    const int64_t cases = SwitchOperands(code, bci).case_count();
    if (cases < (is_table ? 1 : 0)) return 0;
    end += cases * (is_table ? 4 : 8);
  }
  return end <= code.size() ? end - bci : 0;
}

}  // namespace winnow::vm
