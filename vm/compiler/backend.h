// What a CPU's code generator provides.
//
// Compiled code passes its first arguments in registers and the rest in JavaThread::outgoing, each as the bits of
// a Value, so one pair of adapters serves every signature. No register survives a call.
#pragma once

#include <cstdint>

#include "vm/runtime/activation.h"

namespace winnow::vm::jit {

class Graph;
struct CompiledCode;

constexpr unsigned kRegisterArguments = 6;
// The kParameter through which code that is entered at a loop finds the interpreter's frame.
constexpr unsigned kInterpreterFrameParameter = kRegisterArguments;

struct Stubs {
  // Calls compiled code from C++.
  Value (*enter)(JavaThread*, Method*, const void* code, const Value* registers);
  // The compiled_entry of a method that has no compiled code.
  const void* to_interpreter;
  const void* to_native;
};

// False if this processor lacks instructions that the generated code uses.
bool processor_is_supported();
inline Stubs stubs{};
void generate_stubs();
// Installs a SIGSEGV handler, which passes other faults on to the one before it.
void catch_implicit_null_checks();

// False if the code cache is full.
bool generate_code(Graph& graph, CompiledCode& code);

// Where a stub that preserves the registers has put one, given the return address into compiled code.
Value* saved_register(ReturnSlot slot, unsigned index);

}  // namespace winnow::vm::jit
