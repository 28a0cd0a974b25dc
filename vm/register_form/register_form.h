// A method, understood once. The interpreter runs this form, the compiler compiles it, and both take their stack
// maps from its liveness.
//
// Subroutines are inlined, and a synchronized method's locking is spelt out, so neither tier knows of either.
#pragma once

#include <cstdint>
#include <span>

#include "support/function_ref.h"
#include "vm/register_form/instruction.h"
#include "vm/runtime/member.h"

namespace winnow::vm {

class Liveness;
struct CompilationState;

struct CatchClause {
  uint16_t class_index;  // in the constant pool; zero catches everything
  uint32_t handler;      // the index of a kCatch
};

// What is known of an instruction beyond what running it needs.
struct Site {
  uint16_t bci = 0;
  uint16_t catch_list = 0;  // zero if no handler covers it
  Atomic<uint32_t> link;    // the low address of what it has resolved to (linking.h), or zero
};

struct RegisterForm {
  Method* method = nullptr;
  std::span<Instruction> instructions;
  std::span<Site> sites;  // one for each instruction
  std::span<std::span<CatchClause>> catch_lists;
  uint32_t register_count = 0;

  Atomic<const Liveness*> cached_liveness;
  Atomic<CompilationState*> compilation;

  bool contains(const Instruction* pc) const { return pc >= instructions.data() && pc <= &instructions.back(); }
  uint32_t index_of(const Instruction* pc) const { return pc - instructions.data(); }
  Site& site(const Instruction* pc) const { return sites[index_of(pc)]; }
  std::span<const CatchClause> catch_clauses(const Instruction* pc) const { return catch_lists[site(pc).catch_list]; }
  uint16_t pool_index(const Instruction* pc) const;

  // Worked out when first needed, by any thread.
  const Liveness& liveness();

  // The registers that an instruction reads, with their register types.
  void for_each_use(const Instruction* pc, FunctionRef<void(Register, BasicType)> visit) const;
};

// Whether it writes register `a`.
bool defines_register(const Instruction& instruction);
// Normal successors; one may come more than once.
void for_each_successor(const Instruction* pc, FunctionRef<void(const Instruction*)> visit);
// The register type of each of a method's arguments.
void for_each_argument(const Method& method, FunctionRef<void(Register, BasicType)> visit);

// Null if the method's subroutines are too many to inline. The method has been verified.
RegisterForm* translate(Method& method);

}  // namespace winnow::vm
