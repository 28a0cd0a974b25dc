#include "vm/compiler/code/compiled_frames.h"

#include <algorithm>
#include <vector>

#include "gc/api/access.h"
#include "threads/locking.h"
#include "vm/compiler/backend.h"
#include "vm/compiler/code/code_cache.h"
#include "vm/compiler/code/compiled_code.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/policy.h"
#include "vm/interpreter/interpreter.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace jit {
namespace {

// A compiled frame, named by the return address into it.
class CompiledFrame {
 public:
  explicit CompiledFrame(ReturnSlot slot) : slot_(slot), code_(code_containing(*slot)) {}

  // False for the C++ that called the first compiled frame of an activation.
  explicit operator bool() const { return code_ != nullptr; }
  CompiledFrame caller() const { return CompiledFrame(slot_ + 1 + code_->frame_slots); }
  ReturnSlot slot() const { return slot_; }
  CompiledCode& code() const { return *code_; }
  SiteReader site() const { return {*code_, *slot_}; }

  Value& at(Location location) const {
    return location.kind == Location::kSlot ? reinterpret_cast<Value*>(slot_ + 1)[location.value]
                                            : *saved_register(slot_, location.value);
  }
  Value read(JavaThread& thread, Location location) const {
    if (location.kind == Location::kConstant) return {location.value};
    if (location.kind == Location::kRoot)
      return Value::of(gc::load_root(thread, from_low_address<gc::RootCell>(location.value)));
    return at(location);
  }

 private:
  ReturnSlot slot_;
  CompiledCode* code_;
};

// A site lists its innermost frame first, so callers are pushed on the way back up.
void push_interpreter_frames(Activation& activation, const CompiledFrame& frame, SiteReader site) {
  SiteReader outer = site;
  outer.read_bindings([](Register, Location) {});
  if (outer.go_to_caller()) push_interpreter_frames(activation, frame, outer);
  activation.push(*site.form().method, site.pc());
  std::fill_n(activation.registers, site.form().register_count, Value{});
  site.read_bindings([&](Register where, Location location) {
    activation.registers[where] = frame.read(activation.thread, location);
  });
}

}  // namespace

Continuation leave_compiled_code(JavaThread& thread, ReturnSlot slot) {
  Activation& activation = *thread.activation;
  for (CompiledFrame frame(slot); frame; frame = CompiledFrame(slot)) {
    SiteReader site = frame.site();
    const CompiledFrame caller = frame.caller();
    slot = caller.slot();
    if (site.holds_brief_lock()) push_brief_lock(thread);
    if (thread.has_exception() && !site.has_handler()) continue;

    site.read_roots([](Location) {});
    const auto take_over = [&](Activation& into) {
      activation.compiled_top = slot;
      push_interpreter_frames(into, frame, site);
      if (site.purpose() == FrameState::kResume) note_side_exit(thread, frame.code(), site.form(), site.pc());
    };
    // Where the interpreter is the caller, it takes the frames back. A loop that keeps entering and leaving
    // compiled code thus does not grow the native stack.
    if (!caller) {
      take_over(activation);
      activation.must_resume = true;
      break;
    }
    const Value result = interpret_frames(thread, take_over);
    if (!thread.has_exception()) return {result, slot};
  }
  return {Value{}, slot};
}

bool is_implicit_null_check(uintptr_t address) {
  const CompiledCode* code = code_containing(address);
  return code != nullptr && code->site_at(address + 1) != nullptr;
}

void check_stack(JavaThread& thread) {
  if (reinterpret_cast<uintptr_t>(thread.activation->compiled_top) >= thread.stack_limit()) return thread.poll();
  const HandleScope scope(thread);
  raise_stack_overflow(thread);
}

void answer_poll(JavaThread& thread) { thread.poll(); }

}  // namespace jit

Value call_compiled(JavaThread& thread, Method& method, const void* entry, Value* registers) {
  for (unsigned i = jit::kRegisterArguments; i < method.argument_count; ++i) thread.outgoing[i] = registers[i];
  return jit::stubs.enter(&thread, &method, entry, registers);
}

bool walk_compiled_frames(ReturnSlot top, FunctionRef<bool(const StackFrame&)> visit) {
  for (jit::CompiledFrame frame(top); frame; frame = frame.caller()) {
    jit::SiteReader site = frame.site();
    do {
      if (!visit({site.form().method, site.form().site(site.pc()).bci})) return false;
    } while (site.go_to_caller());
  }
  return true;
}

void scan_compiled_frames(ReturnSlot top, gc::ThreadRootVisitor& visitor) {
  for (jit::CompiledFrame frame(top); frame; frame = frame.caller()) {
    if (!frame.code().owner->is_permanent()) visitor.reach(frame.code().owner->roots());
    frame.site().read_roots([&](jit::Location root) { visitor.visit(frame.at(root).root()); });
  }
}

}  // namespace winnow::vm
