// Which registers are live at each instruction, and with what type.
//
// Types flow backwards from uses. In verified code, a register that some path reads as a reference holds one on
// every path that leads here, so this is a precise stack map and no forward analysis is needed.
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

  // `words` is zeroed, and has `words_needed` elements.
  Liveness(const RegisterForm& form, std::span<uint64_t> words);
  static size_t words_needed(const RegisterForm& form) { return row_size(form) * form.instructions.size(); }

  void for_each_live(const Instruction* pc, When when, FunctionRef<void(Register, BasicType)> visit) const;

 private:
  static constexpr unsigned kBitsPerRegister = 4;
  static constexpr unsigned kRegistersPerWord = 64 / kBitsPerRegister;

  static size_t row_size(const RegisterForm& form) { return form.register_count / kRegistersPerWord + 1; }
  uint64_t* row(const Instruction* pc) const { return &words_[form_.index_of(pc) * row_size_]; }
  uint64_t live_word(const Instruction* pc, When when, size_t word) const;

  const RegisterForm& form_;
  size_t row_size_;
  std::span<uint64_t> words_;  // a row for each instruction; a register's bits are zero or its type's code
};

}  // namespace winnow::vm
