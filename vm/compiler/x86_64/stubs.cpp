// The ways between compiled code and C++.
#include <signal.h>
#include <ucontext.h>

#include <bit>

#include "support/check.h"
#include "vm/compiler/code/compiled_frames.h"
#include "vm/compiler/x86_64/assembler.h"
#include "vm/interpreter/interpreter.h"

namespace winnow::vm::jit {
namespace {

// Below a return address: a word for each register, and one that aligns the stack.
constexpr int32_t kSaveAreaWords = kRegCount + 1;

class StubWriter : private Assembler {
 public:
  template <class Write>
  static void* write(Write body) {
    StubWriter writer;
    body(writer);
    const std::span<uint8_t> code = writer.install(nullptr);
    WINNOW_CHECK(!code.empty());
    return code.data();
  }

  void enter() {
    constexpr Reg kSaved[] = {kRbx, kRbp, kR12, kR13, kR14, kR15, /* to align the stack */ kR15};
    for (const Reg reg : kSaved) push(gp(reg));
    mov(gp(kThreadReg), x86::rdi);
    mov(x86::rax, x86::rsi);
    mov(gp(kScratch), x86::rdx);
    mov(gp(kJavaArguments[kInterpreterFrameParameter]), x86::rcx);
    for (unsigned i = 0; i < kRegisterArguments; ++i) {
      mov(gp(kJavaArguments[i]),
          x86::qword_ptr(gp(kJavaArguments[kInterpreterFrameParameter]), static_cast<int32_t>(i * sizeof(Value))));
    }
    call(gp(kScratch));
    for (size_t i = std::size(kSaved); i-- > 0;) pop(gp(kSaved[i]));
    ret();
  }

  void call_method_in_cpp(Value (*function)(JavaThread&, Method&)) {
    for (unsigned i = 0; i < kRegisterArguments; ++i)
      mov(in_thread(offsetof(JavaThread, outgoing) + i * sizeof(Value)), gp(kJavaArguments[i]));
    publish_frame();
    push(x86::rax);
    mov(x86::rdi, gp(kThreadReg));
    mov(x86::rsi, x86::rax);
    call_function(function);
    const Label thrown = branch_if_exception();
    pop(x86::rcx);
    ret();
    bind(thrown);
    leave_frame(1);
  }

  void call_preserving(bool is_leaf, RegSet preserved) {
    save(preserved);
    const unsigned first = is_leaf ? 0 : 1;
    if (!is_leaf) {
      lea(x86::rax, slot(kSaveAreaWords));
      publish_frame(x86::rax, x86::rcx);
      mov(x86::rdi, gp(kThreadReg));
    }
    for (unsigned i = first; i < std::size(kCArguments); ++i) {
      mov(gp(kCArguments[i]), in_thread(offsetof(JavaThread, runtime_arguments) + (i - first) * sizeof(Value)));
    }
    call(gp(kScratch));
    const Label thrown = is_leaf ? Label() : branch_if_exception();
    mov(gp(kScratch), x86::rax);
    for (RegSet left = preserved; left != 0; left &= left - 1) {
      move({Location::kSlot, static_cast<uint64_t>(std::countr_zero(left))}, in(std::countr_zero(left)));
    }
    add(x86::rsp, kSaveAreaWords * 8);
    ret();
    if (is_leaf) return;
    bind(thrown);
    leave_frame(kSaveAreaWords);
  }

  void side_exit() {
    save(kGeneralRegs | kFloatRegs);
    leave_frame(kSaveAreaWords);
  }

 private:
  template <class Function>
  void call_function(Function* function) {
    mov(gp(kScratch), reinterpret_cast<uint64_t>(function));
    call(gp(kScratch));
  }

  // Tells the stack walker where the return address into compiled code is.
  void publish_frame(const x86::Gp& return_slot = x86::rsp, const x86::Gp& temporary = gp(kScratch)) {
    mov(temporary, in_thread(offsetof(JavaThread, activation)));
    mov(x86::qword_ptr(temporary, offsetof(Activation, compiled_top)), return_slot);
  }

  void save(RegSet regs) {
    sub(x86::rsp, kSaveAreaWords * 8);
    for (; regs != 0; regs &= regs - 1) store(in(std::countr_zero(regs)), slot(std::countr_zero(regs)));
  }

  Label branch_if_exception() {
    const Label thrown = newLabel();
    cmp(in_thread(offsetof(JavaThread, exception)), 0);
    jne(thrown);
    return thrown;
  }

  void leave_frame(int32_t words_below_return_address) {
    mov(x86::rdi, gp(kThreadReg));
    lea(x86::rsi, slot(words_below_return_address));
    call_function(leave_compiled_code);
    mov(x86::rsp, x86::rdx);
    ret();
  }
};

struct sigaction previous_action;

// Makes a faulting null check look like a call to the side exit.
void handle_fault(int signal, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (is_implicit_null_check(registers[REG_RIP])) {
    registers[REG_RSP] -= 8;
    *reinterpret_cast<greg_t*>(registers[REG_RSP]) = registers[REG_RIP] + 1;
    registers[REG_RIP] = reinterpret_cast<greg_t>(preserving_stubs.side_exit);
  } else if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(signal, info, context);
  } else {
    // The instruction faults again, under the old handler.
    sigaction(signal, &previous_action, nullptr);
  }
}

}  // namespace

bool processor_is_supported() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

void generate_stubs() {
  stubs.enter = reinterpret_cast<decltype(stubs.enter)>(StubWriter::write([](StubWriter& writer) { writer.enter(); }));
  stubs.to_interpreter = StubWriter::write([](StubWriter& writer) { writer.call_method_in_cpp(interpret_call); });
  stubs.to_native = StubWriter::write([](StubWriter& writer) { writer.call_method_in_cpp(call_native_method); });
  preserving_stubs.side_exit = StubWriter::write([](StubWriter& writer) { writer.side_exit(); });
  for (const int with_floats : {0, 1}) {
    const RegSet regs = kGeneralRegs | (with_floats != 0 ? kFloatRegs : 0);
    preserving_stubs.runtime[with_floats] =
        StubWriter::write([&](StubWriter& writer) { writer.call_preserving(false, regs); });
    preserving_stubs.leaf[with_floats] =
        StubWriter::write([&](StubWriter& writer) { writer.call_preserving(true, regs & ~kCalleeSavedInC); });
  }
}

void catch_implicit_null_checks() {
  struct sigaction action = {};
  action.sa_sigaction = handle_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous_action);
}

Value* saved_register(ReturnSlot slot, unsigned index) {
  return reinterpret_cast<Value*>(slot - kSaveAreaWords + index);
}

}  // namespace winnow::vm::jit
