#include "vm/compiler/compiler.h"

#include "support/check.h"
#include "support/options.h"
#include "vm/runtime/calls.h"

namespace winnow::vm {
namespace {

Option<std::string> execution_mode{"ExecutionMode", "mixed", "interpreted (-Xint), mixed or compiled (-Xcomp)"};

[[noreturn]] void no_compiler() { WINNOW_FATAL("this build has no compiler"); }

}  // namespace

bool is_compiler_enabled() { return false; }
void initialize_compiler() {}
void start_compiler() {}
int32_t calls_before_compiling() { return 0; }
int32_t iterations_before_compiling() { return 0; }
void note_hot_method(JavaThread&, RegisterForm&) { no_compiler(); }
const void* note_hot_loop(JavaThread&, RegisterForm&, const Instruction*) { no_compiler(); }
const void* uncompiled_entry(const Method&) { return nullptr; }
Value call_compiled(JavaThread&, Method&, const void*, Value*) { no_compiler(); }
bool walk_compiled_frames(ReturnSlot, FunctionRef<bool(const StackFrame&)>) { no_compiler(); }
void scan_compiled_frames(ReturnSlot, gc::ThreadRootVisitor&) { no_compiler(); }
void discard_dead_code() {}

}  // namespace winnow::vm
