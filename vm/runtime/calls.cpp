#include "vm/runtime/calls.h"

#include <algorithm>

#include "vm/compiler/compiler.h"
#include "vm/interpreter/interpreter.h"
#include "vm/interpreter/quickening.h"

namespace winnow::vm {

void initialize_execution(JavaThread& /*thread*/) {
  initialize_interpreter();
  initialize_compiler();
}

void prepare_for_calls(Method& method) {
  method.interpreter_entry.store(first_entry(method), kRelaxed);
  method.compiled_entry.store(uncompiled_entry(method), kRelaxed);
}

Value call_method(JavaThread& thread, Method& method, std::span<const Value> arguments) {
  std::ranges::copy(arguments, thread.outgoing);
  return interpret_call(thread, method);
}

void forget_dead_classes() {
  clear_dead_call_caches();
  discard_dead_code();
}

}  // namespace winnow::vm
