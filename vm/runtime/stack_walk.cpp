#include "vm/runtime/stack_walk.h"

#include "vm/compiler/compiler.h"
#include "vm/runtime/activation.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

struct InterpreterFrame {
  Method& method;
  RegisterForm* form;  // null until the method's own code has started
  Value* registers;
  const Instruction* pc;
  Liveness::When when;
};

template <class Visit>
bool for_each_interpreter_frame(const Activation& activation, Visit visit) {
  Value* registers = activation.registers;
  const Instruction* pc = activation.pc;
  Liveness::When when = activation.when;
  while (Method* method = FrameHeader::of(registers).method) {
    RegisterForm* form = method->form.load(kAcquire);
    if (form != nullptr && !form->contains(pc)) form = nullptr;
    if (!visit(InterpreterFrame{*method, form, registers, pc, when})) return false;
    pc = FrameHeader::of(registers).call;
    registers -= FrameHeader::of(registers).caller_distance;
    when = Liveness::When::kDuring;
  }
  return true;
}

}  // namespace

void walk_stack(JavaThread& thread, FunctionRef<bool(const StackFrame&)> visit) {
  const auto visit_interpreted = [&](const InterpreterFrame& frame) {
    return visit({&frame.method, frame.form != nullptr ? frame.form->site(frame.pc).bci : 0U});
  };
  for (const Activation* activation = thread.activation; activation != nullptr; activation = activation->previous) {
    if (activation->compiled_top != nullptr && !walk_compiled_frames(activation->compiled_top, visit)) return;
    if (!for_each_interpreter_frame(*activation, visit_interpreted)) return;
  }
}

void scan_thread_roots(JavaThread& thread, gc::ThreadRootVisitor& visitor) {
  visitor.visit(&thread.exception);
  visitor.visit(&thread.java_object);
  thread.handles.for_each([&](Object** root) { visitor.visit(root); });

  const auto scan = [&](const InterpreterFrame& frame) {
    if (void* owner = frame.method.holder->owner) visitor.reach(*static_cast<gc::RootSet*>(owner));
    const auto scan_register = [&](Register live, BasicType type) {
      if (type == BasicType::kReference) visitor.visit(frame.registers[live].root());
    };
    if (frame.form != nullptr) {
      frame.form->liveness().for_each_live(frame.pc, frame.when, scan_register);
    } else {
      for_each_argument(frame.method, scan_register);
    }
    return true;
  };
  for (const Activation* activation = thread.activation; activation != nullptr; activation = activation->previous) {
    if (activation->compiled_top != nullptr) scan_compiled_frames(activation->compiled_top, visitor);
    for_each_interpreter_frame(*activation, scan);
  }
}

}  // namespace winnow::vm
