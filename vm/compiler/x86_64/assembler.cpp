#include "vm/compiler/x86_64/assembler.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/check.h"
#include "vm/compiler/code/code_cache.h"

namespace winnow::vm::jit {

Assembler::Assembler() {
  holder_.init(asmjit::Environment::host());
  holder_.setErrorHandler(this);
  holder_.attach(this);
  addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
}

void Assembler::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
  WINNOW_FATAL("the assembler refuses an instruction: {}", message);
}

void Assembler::store(Location from, const x86::Mem& to) {
  if (from.kind == Location::kConstant && std::in_range<int32_t>(static_cast<int64_t>(from.value))) {
    mov(to, static_cast<int64_t>(from.value));
    return;
  }
  // A parallel move may be holding a value in kScratch, but only until it comes to the constants.
  const Reg reg = from.kind == Location::kRegister ? from.value
                  : from.kind == Location::kSlot   ? kFloatScratch
                                                   : kScratch;
  move(from, in(reg));
  reg >= kXmm0 ? vmovq(to, xmm(reg)) : mov(to, gp(reg));
}

void Assembler::move(Location from, Location to) {
  if (from == to) return;
  if (to.kind == Location::kSlot) return store(from, slot(to.value));
  const Reg target = to.value;
  const Reg source = from.value;
  if (from.kind == Location::kSlot) {
    target >= kXmm0 ? vmovq(xmm(target), slot(from.value)) : mov(gp(target), slot(from.value));
  } else if (from.kind == Location::kRegister && target >= kXmm0) {
    source >= kXmm0 ? vmovaps(xmm(target), xmm(source)) : vmovq(xmm(target), gp(source));
  } else if (from.kind == Location::kRegister) {
    source >= kXmm0 ? vmovq(gp(target), xmm(source)) : mov(gp(target), gp(source));
  } else if (target < kXmm0) {
    mov(gp(target, from.value > UINT32_MAX), from.value);
  } else if (from.value == 0) {
    vxorps(xmm(target), xmm(target), xmm(target));
  } else {
    move(from, in(kScratch));
    move(in(kScratch), to);
  }
}

void Assembler::move_in_parallel(std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& each) { return each.from == each.to; });
  const auto constants = std::partition(moves.begin(), moves.end(),
                                        [](const Move& each) { return each.from.kind != Location::kConstant; });
  for (std::span<Move> pending(moves.begin(), constants); !pending.empty();) {
    const auto ready = std::ranges::find_if(
        pending, [&](const Move& each) { return !std::ranges::contains(pending, each.to, &Move::from); });
    if (ready != pending.end()) {
      move(ready->from, ready->to);
      *ready = pending.back();
      pending = pending.first(pending.size() - 1);
      continue;
    }
    // Only cycles are left. Opening one lets all of it drain before the next is opened.
    const Location held = pending.front().from;
    move(held, in(kScratch));
    for (Move& each : pending) each.from = each.from == held ? in(kScratch) : each.from;
  }
  for (const Move& each : std::span(constants, moves.end())) move(each.from, each.to);
}

void Assembler::call_stub(const void* stub) {
  constexpr uint8_t kCallRelative[] = {0xe8, 0, 0, 0, 0};
  asmjit::Logger* listing = logger();
  if (listing != nullptr) commentf("call %p", stub);
  if (listing != nullptr) resetLogger();
  embed(kCallRelative, sizeof kCallRelative);
  if (listing != nullptr) setLogger(listing);
  fixups_.push_back({offset(), stub, Label()});
}

void Assembler::refer_to(const Label& label) { fixups_.push_back({offset(), nullptr, label}); }

void Assembler::overwrite_last_word(size_t end_offset, uint32_t word) {
  std::memcpy(bufferData() + end_offset - sizeof word, &word, sizeof word);
}

std::span<uint8_t> Assembler::install(CompiledCode* owner) {
  int3();  // so that the last call's return address lies within the code
  WINNOW_CHECK(!holder_.hasUnresolvedLinks() && !holder_.hasRelocEntries());
  const std::span<uint8_t> code = allocate_code(offset(), owner);
  if (code.empty()) return code;
  const uint32_t base = low_address(code.data());
  for (const Fixup& fixup : fixups_) {
    overwrite_last_word(fixup.end_offset, fixup.stub != nullptr ? low_address(fixup.stub) - (base + fixup.end_offset)
                                                                : base + holder_.labelOffset(fixup.label));
  }
  std::memcpy(code.data(), bufferData(), code.size());
  return code;
}

}  // namespace winnow::vm::jit
