// Which registers are live at each instruction, and with what type.
//
// Types flow backwards from uses. In verified code, a register that some path reads as a reference holds one on
// every path that leads here, so this is a precise stack map and no forward analysis is needed.
//
// The table is cut into columns of 16 registers, each of which covers only the instructions where one of them can be
// live. A generated method that uses thousands of locals, one after another, thus costs no more than its length.
#pragma once

#include <cstdint>
#include <span>

#include "support/function_ref.h"
#include "vm/register_form/register_form.h"

namespace winnow::vm {

class Liveness {
 public:
  enum class When : uint8_t {
    kBefore,    // the instruction is about to run
    kDuring,    // a call has handed over its arguments and awaits its result
    kThrowing,  // it has thrown: only its handlers' registers matter
  };

  // The table lies in the memory of the method's loader.
  explicit Liveness(const RegisterForm& form);

  void for_each_live(const Instruction* pc, When when, FunctionRef<void(Register, BasicType)> visit) const;

 private:
  static constexpr unsigned kBitsPerRegister = 4;
  static constexpr unsigned kRegistersPerWord = 64 / kBitsPerRegister;

  // A word for each instruction from `first` up to `end`. A register's bits are zero or its type's code.
  struct Column {
    bool covers(uint32_t index) const { return index >= first && index < end; }
    uint64_t& operator[](uint32_t index) const { return words[index - first]; }

    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    uint64_t* words = nullptr;
  };

  static unsigned shift_of(Register where) { return where % kRegistersPerWord * kBitsPerRegister; }
  // Returns whether any edge leads backwards.
  bool bound_columns(std::span<const Instruction* const> instructions);
  uint64_t live_word(const Instruction* pc, When when, size_t column) const;

  const RegisterForm& form_;
  std::span<Column> columns_;
};

}  // namespace winnow::vm
