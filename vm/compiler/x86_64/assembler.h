// asmjit's assembler, with Winnow's use of the registers and a way into the code cache.
#pragma once

#include <asmjit/x86.h>

#include <cstdint>
#include <span>
#include <vector>

#include "vm/compiler/backend.h"
#include "vm/compiler/code/compiled_code.h"

namespace winnow::vm::jit {

namespace x86 = asmjit::x86;
using asmjit::Label;

// 0 to 15 are the general registers by their encoding, and 16 to 31 the XMM registers.
using Reg = uint8_t;
using RegSet = uint32_t;
enum : Reg {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
  kXmm0,
  kXmm15 = 31,
  kRegCount
};
constexpr RegSet bit(Reg reg) { return RegSet{1} << reg; }

constexpr Reg kThreadReg = kR15;
// Any instruction's code may overwrite these two.
constexpr Reg kScratch = kR11;
constexpr Reg kFloatScratch = kXmm15;
constexpr RegSet kGeneralRegs = 0xffff & ~(bit(kRsp) | bit(kThreadReg) | bit(kScratch));
constexpr RegSet kFloatRegs = 0xffff0000 & ~bit(kFloatScratch);

// A Java call's Method and its arguments, and then kInterpreterFrameParameter. Its result is in rax.
constexpr Reg kCallInputs[] = {kRax, kRsi, kRdx, kRcx, kR8, kR9, kRdi, kRbx};
constexpr const Reg* kJavaArguments = kCallInputs + 1;
constexpr Reg kCArguments[] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9};
constexpr RegSet kCalleeSavedInC = bit(kRbx) | bit(kRbp) | bit(kR12) | bit(kR13) | bit(kR14);

// Stubs that keep every register. They call the function in kScratch on JavaThread::runtime_arguments, and leave
// its result there. Each comes without and with the XMM registers.
struct PreservingStubs {
  const void* runtime[2];  // passes the thread first, may reach a safepoint, and unwinds if there is an exception
  const void* leaf[2];
  const void* side_exit;
};
inline PreservingStubs preserving_stubs{};

class Assembler : public x86::Assembler, private asmjit::ErrorHandler {
 public:
  struct Move {
    Location from, to;
  };

  Assembler();
  ~Assembler() override { holder_.detach(this); }

  static x86::Gp gp(Reg reg, bool is_wide = true) { return is_wide ? x86::Gp(x86::gpq(reg)) : x86::Gp(x86::gpd(reg)); }
  static x86::Xmm xmm(Reg reg) { return x86::xmm(reg - kXmm0); }
  static x86::Mem slot(uint64_t index) { return x86::qword_ptr(x86::rsp, static_cast<int32_t>(index * 8)); }
  static x86::Mem in_thread(size_t offset) { return x86::qword_ptr(x86::r15, static_cast<int32_t>(offset)); }
  static Location in(Reg reg) { return {Location::kRegister, reg}; }

  // These move all 64 bits, between any kinds of register, and leave the flags alone.
  void move(Location from, Location to);
  void store(Location from, const x86::Mem& to);
  // As if all were read before any is written.
  void move_in_parallel(std::vector<Move> moves);

  // To a stub in the code cache.
  void call_stub(const void* stub);
  // The 32 bits just emitted are to be the label's address.
  void refer_to(const Label& label);
  void overwrite_last_word(size_t end_offset, uint32_t word);

  // Copies the code into the code cache. Empty if that is full.
  std::span<uint8_t> install(CompiledCode* owner);

 private:
  struct Fixup {
    size_t end_offset;
    const void* stub;
    Label label;
  };

  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  asmjit::CodeHolder holder_;
  std::vector<Fixup> fixups_;
};

}  // namespace winnow::vm::jit
