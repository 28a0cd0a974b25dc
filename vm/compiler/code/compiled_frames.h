// What compiled code calls in order to leave its frame by any way but a return.
#pragma once

#include "vm/runtime/activation.h"

namespace winnow::vm::jit {

// Return `result` through `slot`.
struct Continuation {
  Value result;
  ReturnSlot slot;
};

// Takes the side exit at `slot`, or if an exception is pending, unwinds from there to a frame that may handle it.
Continuation leave_compiled_code(JavaThread& thread, ReturnSlot slot);

// Whether an instruction of compiled code at this address stands in for a null check.
bool is_implicit_null_check(uintptr_t address);

// The slow paths of kStackCheck and kPoll.
void check_stack(JavaThread& thread);
void answer_poll(JavaThread& thread);

}  // namespace winnow::vm::jit
