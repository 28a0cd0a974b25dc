// How a thread's Java frames are laid out.
//
// Interpreter frames live on the register stack and compiled frames on the native stack. An Activation is one
// entry from C++ or compiled code into the interpreter: a run of interpreter frames, and above them the run of
// compiled frames, if any, that the last of them has called.
#pragma once

#include <cstdint>

#include "vm/register_form/liveness.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// Lies just below an interpreter frame's registers.
struct FrameHeader {
  static constexpr unsigned kValues = 2;
  static FrameHeader& of(Value* registers) { return *reinterpret_cast<FrameHeader*>(registers - kValues); }

  const Instruction* call;   // in the caller
  Low<Method> method;        // null at the base of an activation
  uint32_t caller_distance;  // in Values
};

// The address of a return address into compiled code. The compiled frame's slots lie just above it.
using ReturnSlot = uintptr_t*;

// Each member is up to date whenever the thread may reach a safepoint.
struct Activation {
  // Becomes the thread's innermost activation, with only a base frame. A frame pushed on that returns to `call`.
  Activation(JavaThread& owner, const Instruction* call)
      : thread(owner), previous(owner.activation), registers(first_free(owner)), pc(call) {
    FrameHeader::of(registers) = {nullptr, nullptr, 0};
    thread.activation = this;
  }
  ~Activation() { thread.activation = previous; }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;

  // Pushes a frame that `pc` has called, and leaves its registers to be filled in.
  void push(Method& method, const Instruction* start) {
    const uint32_t distance = frame_size() + FrameHeader::kValues;
    registers += distance;
    FrameHeader::of(registers) = {pc, &method, distance};
    pc = start;
    when = Liveness::When::kBefore;
  }

  JavaThread& thread;
  Activation* const previous;
  // The innermost interpreter frame. Until its method's own code starts, `pc` is an entry stub and the frame holds
  // just the arguments.
  Value* registers;
  const Instruction* pc;
  Liveness::When when = Liveness::When::kBefore;
  // Set by compiled code that returns in order to have the frames that it pushed interpreted.
  bool must_resume = false;
  ReturnSlot compiled_top = nullptr;

 private:
  uint32_t frame_size() const {
    const Method* method = FrameHeader::of(registers).method;
    if (method == nullptr) return 1;
    const RegisterForm* form = method->form.load(kAcquire);
    return form != nullptr ? form->register_count : method->argument_count;
  }
  static Value* first_free(const JavaThread& thread) {
    const Activation* last = thread.activation;
    return (last != nullptr ? last->registers + last->frame_size() : thread.register_stack) + FrameHeader::kValues;
  }
};

}  // namespace winnow::vm
