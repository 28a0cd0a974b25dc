// For a CPU that has no code generator: everything is interpreted.
#include "support/check.h"
#include "vm/compiler/backend.h"

#if !WINNOW_HAS_COMPILER
namespace winnow::vm::jit {

bool processor_is_supported() { return false; }
void generate_stubs() { WINNOW_FATAL("this CPU has no code generator"); }
void catch_implicit_null_checks() { WINNOW_FATAL("this CPU has no code generator"); }
bool generate_code(Graph& /*graph*/, CompiledCode& /*code*/) { WINNOW_FATAL("this CPU has no code generator"); }
Value* saved_register(ReturnSlot /*slot*/, unsigned /*index*/) { WINNOW_FATAL("this CPU has no code generator"); }

}  // namespace winnow::vm::jit
#endif
