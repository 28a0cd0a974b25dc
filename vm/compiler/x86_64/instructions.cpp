#include <optional>

#include "support/check.h"
#include "vm/compiler/x86_64/code_generator.h"

namespace winnow::vm::jit {
namespace {

using enum BasicType;
namespace Inst = x86::Inst;

asmjit::InstId by_precision(BasicType type, asmjit::InstId single, asmjit::InstId twice) {
  return type == kFloat ? single : twice;
}

}  // namespace

void CodeGenerator::emit_instruction(Node* node) {
  switch (node->opcode) {
    case Opcode::kBinary: return is_floating_point(node->type) ? emit_float_operation(node) : emit_integer_binary(node);
    case Opcode::kMultiplyHigh: return emit_in_rax_and_rdx(node);
    case Opcode::kCompare: return emit_three_way_compare(node);
    case Opcode::kConvert: return emit_convert(node);
    case Opcode::kNegate:
    case Opcode::kAbsolute... Opcode::kFusedMultiplyAdd: return emit_float_operation(node);
    case Opcode::kBitCount... Opcode::kRotateRight: return emit_bit_operation(node);
    case Opcode::kEncode:
    case Opcode::kDecode: return emit_coding(node);
    case Opcode::kSelect: return emit_select(node);
    case Opcode::kLoad: return emit_load(node);
    case Opcode::kStore: return emit_store(node);
    case Opcode::kExchange... Opcode::kCompareExchange: return emit_atomic(node);
    case Opcode::kBitcast: {
      const Reg source = registers_.use(node->inputs[0]);
      const Reg result = registers_.define(node, source);
      return node->type == kInt ? void(vmovd(gp(result, false), xmm(source))) : move(in(source), in(result));
    }
    case Opcode::kAddress: {
      const x86::Mem where = address(node);
      lea(gp(registers_.define(node)), where);
      return;
    }
    // A locked instruction orders more cheaply than mfence. The word below the stack is in nobody's way.
    case Opcode::kFence: lock().add(x86::dword_ptr(x86::rsp, -64), 0); return;
    case Opcode::kSpinWait: pause(); return;
    case Opcode::kOrder:
    case Opcode::kKeepAlive: return;
    default: WINNOW_FATAL("node {} has not been lowered", static_cast<int>(node->opcode));
  }
}

// Memory.

x86::Mem CodeGenerator::address(const Node* node) {
  const Node* base = node->inputs[0];
  const auto offset = static_cast<int32_t>(node->value);
  x86::Mem where;
  if (base->is_constant() && base->value >= 0 && base->value + offset >= 0 && base->value + offset <= INT32_MAX) {
    where = x86::ptr_abs(base->value + offset);
  } else {
    where = x86::ptr(gp(registers_.use(base)), offset);
  }
  if (node->inputs[1] != nullptr) where.setIndex(gp(registers_.use(node->inputs[1])), node->scale);
  if (node->memory != kVoid) where.setSize(1U << size_shift(node->memory));
  return where;
}

// Call it just before the instruction that makes the access.
void CodeGenerator::mark_null_check(Node* access) {
  if (access->state != nullptr) add_site(describe(access, false), 1);
}

void CodeGenerator::emit_load(Node* node) {
  const x86::Mem from = address(node);
  // The result may take a register that the state names: a load that faults has not written it.
  const std::optional<uint32_t> site = node->state != nullptr ? std::optional(describe(node, false)) : std::nullopt;
  const Reg result = registers_.define(node);
  if (site) add_site(*site, 1);
  switch (node->memory) {
    case kBoolean:
    case kChar: movzx(gp(result, false), from); break;
    case kByte:
    case kShort: movsx(gp(result, false), from); break;
    case kFloat: vmovss(xmm(result), from); break;
    case kDouble: vmovsd(xmm(result), from); break;
    default: mov(gp(result, node->memory == kLong), from);
  }
}

void CodeGenerator::emit_store(Node* node) {
  const x86::Mem to = address(node);
  const Node* value = node->inputs[2];
  if (value->is_constant() && (to.size() < 8 || is_immediate(value))) {
    mark_null_check(node);
    const unsigned unused_bits = 64 - 8 * to.size();
    mov(to, static_cast<int64_t>(static_cast<uint64_t>(value->value) << unused_bits) >> unused_bits);
    return;
  }
  const Reg source = registers_.use(value);
  mark_null_check(node);
  if (source >= kXmm0) {
    to.size() == 4 ? vmovss(to, xmm(source)) : vmovsd(to, xmm(source));
  } else {
    const x86::Gp whole = gp(source, to.size() == 8);
    mov(to, to.size() == 1 ? whole.r8() : to.size() == 2 ? whole.r16() : whole);
  }
}

void CodeGenerator::emit_atomic(const Node* node) {
  const bool wide = node->memory == kLong;
  if (node->opcode == Opcode::kCompareExchange) {
    registers_.claim(kRax);
    const x86::Mem where = address(node);
    const Reg value = registers_.use(node->inputs[3]);
    move(registers_.locate(node->inputs[2]), in(kRax));
    lock().cmpxchg(where, gp(value, wide));
    return registers_.define_in(node, kRax);
  }
  const x86::Mem where = address(node);
  const Reg result = registers_.define_apart(node);
  move(registers_.locate(node->inputs[2]), in(result));
  node->opcode == Opcode::kExchange ? xchg(where, gp(result, wide)) : lock().xadd(where, gp(result, wide));
}

void CodeGenerator::emit_coding(const Node* node) {
  const Reg source = registers_.use(node->inputs[0]);
  const Reg result = registers_.define(node, source);
  const bool encodes = node->opcode == Opcode::kEncode;
  if (heap_base == 0) {
    // An object's low bits are zero, so a rotation is a shift that needs no copy.
    rorx(gp(result), gp(source), encodes ? kObjectAlignmentShift : 64 - kObjectAlignmentShift);
    return;
  }
  mov(gp(kScratch), encodes ? 0 - heap_base : heap_base);
  lea(gp(kScratch), x86::ptr(gp(kScratch), gp(source), encodes ? 0 : kObjectAlignmentShift));
  if (encodes) shr(gp(kScratch), kObjectAlignmentShift);
  if (!node->input_is_not_null) {
    test(gp(source), gp(source));
    cmovz(gp(kScratch), gp(source));
  }
  mov(gp(result), gp(kScratch));
}

// Integers.

void CodeGenerator::emit_integer_binary(const Node* node) {
  const Op op = node->arithmetic;
  if (op >= Op::kDiv) return emit_in_rax_and_rdx(node);
  if (op >= Op::kShl) return emit_shift(node);
  constexpr InstId kInstructions[] = {Inst::kIdAdd, Inst::kIdSub, Inst::kIdImul,
                                      Inst::kIdAnd, Inst::kIdOr,  Inst::kIdXor};
  const InstId instruction = kInstructions[static_cast<int>(op) - static_cast<int>(Op::kAdd)];
  const bool wide = is_wide(node);
  Reg left = registers_.use(node->inputs[0]);

  if (is_immediate(node->inputs[1])) {
    const auto right = static_cast<int32_t>(node->inputs[1]->value);
    const Reg result = registers_.define(node, left);
    if (op == Op::kMul) {
      imul(gp(result, wide), gp(left, wide), right);
    } else if (op == Op::kAdd && result != left) {
      lea(gp(result, wide), x86::ptr(gp(left), right));
    } else {
      move(in(left), in(result));
      emit(instruction, gp(result, wide), right);
    }
    return;
  }

  Reg right = registers_.use(node->inputs[1]);
  const Reg result = registers_.define(node, left);
  if (result == right && result != left) {
    if (op == Op::kSub) {
      neg(gp(result, wide));
      add(gp(result, wide), gp(left, wide));
      return;
    }
    std::swap(left, right);
  }
  if (op == Op::kAdd && result != left) {
    lea(gp(result, wide), x86::ptr(gp(left), gp(right)));
  } else {
    move(in(left), in(result));
    emit(instruction, gp(result, wide), gp(right, wide));
  }
}

// The processor masks a shift count as Java does.
void CodeGenerator::emit_shift(const Node* node) {
  const int kind = static_cast<int>(node->arithmetic) - static_cast<int>(Op::kShl);
  const bool wide = is_wide(node);
  const Reg source = registers_.use(node->inputs[0]);
  if (node->inputs[1]->is_constant()) {
    constexpr InstId kByConstant[] = {Inst::kIdShl, Inst::kIdSar, Inst::kIdShr};
    const Reg result = registers_.define(node, source);
    move(in(source), in(result));
    emit(kByConstant[kind], gp(result, wide), node->inputs[1]->value & (wide ? 63 : 31));
  } else {
    constexpr InstId kByRegister[] = {Inst::kIdShlx, Inst::kIdSarx, Inst::kIdShrx};
    const Reg count = registers_.use(node->inputs[1]);
    emit(kByRegister[kind], gp(registers_.define(node, source), wide), gp(source, wide), gp(count, wide));
  }
}

void CodeGenerator::emit_in_rax_and_rdx(const Node* node) {
  const bool wide = is_wide(node);
  registers_.claim(kRax);
  registers_.claim(kRdx);
  const x86::Gp right = gp(registers_.use(node->inputs[1]), wide);
  const x86::Gp low = gp(kRax, wide);
  const x86::Gp high = gp(kRdx, wide);
  move(registers_.locate(node->inputs[0]), in(kRax));
  if (node->opcode == Opcode::kMultiplyHigh) {
    imul(high, low, right);
    return registers_.define_in(node, kRdx);
  }

  // The least integer divided by -1 would trap.
  const Label by_minus_one = newLabel();
  const Label done = newLabel();
  cmp(right, -1);
  je(by_minus_one);
  wide ? cqo(high, low) : cdq(high, low);
  idiv(high, low, right);
  bind(done);
  out_of_line_.emplace_back([=, this] {
    bind(by_minus_one);
    neg(low);
    xor_(x86::edx, x86::edx);
    jmp(done);
  });
  registers_.define_in(node, node->arithmetic == Op::kDiv ? kRax : kRdx);
}

void CodeGenerator::emit_bit_operation(const Node* node) {
  const bool wide = is_wide(node->inputs[0]);
  const Reg source = registers_.use(node->inputs[0]);
  const Reg result = registers_.define(node, source);
  if (node->opcode == Opcode::kRotateRight) {
    rorx(gp(result, wide), gp(source, wide), node->value & (wide ? 63 : 31));
    return;
  }
  if (node->opcode == Opcode::kReverseBytes) {
    move(in(source), in(result));
    bswap(gp(result, wide));
    return;
  }
  constexpr InstId kCounts[] = {Inst::kIdPopcnt, Inst::kIdLzcnt, Inst::kIdTzcnt};
  emit(kCounts[static_cast<int>(node->opcode) - static_cast<int>(Opcode::kBitCount)], gp(result, wide),
       gp(source, wide));
}

void CodeGenerator::emit_select(const Node* node) {
  const Node* if_true = node->inputs[2];
  const Node* if_false = node->inputs[3];
  if (is_immediate(if_true) && is_immediate(if_false) && if_true->value + if_false->value == 1 &&
      if_true->value * if_false->value == 0) {
    const x86::CondCode condition = compare(node);
    const x86::Gp result = gp(registers_.define(node), false);
    set(if_true->value == 1 ? condition : x86::negateCond(condition), result.r8());
    movzx(result, result.r8());
    return;
  }
  Reg chosen = registers_.use(if_true);
  Reg otherwise = registers_.use(if_false);
  x86::CondCode condition = compare(node);
  const Reg result = registers_.define(node, otherwise);
  if (result == chosen) {
    std::swap(chosen, otherwise);
    condition = x86::negateCond(condition);
  }
  move(in(otherwise), in(result));
  cmov(condition, gp(result), gp(chosen));
}

void CodeGenerator::emit_three_way_compare(const Node* node) {
  const BasicType type = node->inputs[0]->type;
  const Reg left = registers_.use(node->inputs[0]);
  const Reg right = registers_.use(node->inputs[1]);
  const x86::Gp result = gp(registers_.define(node), false);
  if (type == kLong) {
    cmp(gp(left), gp(right));
    setg(result.r8());
    setl(gp(kScratch).r8());
    sub(result.r8(), gp(kScratch).r8());
  } else {
    // Unordered operands set the carry, as "less" does.
    const bool is_reversed = node->value > 0;
    emit(by_precision(type, Inst::kIdVucomiss, Inst::kIdVucomisd), xmm(is_reversed ? right : left),
         xmm(is_reversed ? left : right));
    seta(result.r8());
    sbb(result.r8(), 0);
    if (is_reversed) neg(result.r8());
  }
  movsx(result, result.r8());
}

// Floating point.

asmjit::Operand CodeGenerator::float_operand(const Node* value) {
  if (!value->is_constant()) return xmm(registers_.use(value));
  const Label pooled = newLabel();
  out_of_line_.emplace_back([pooled, bits = value->value, this] {
    align(asmjit::AlignMode::kData, 8);
    bind(pooled);
    embedInt64(bits);
  });
  return x86::ptr(pooled);
}

void CodeGenerator::emit_float_operation(const Node* node) {
  const auto precise = [&](InstId single, InstId twice) { return by_precision(node->type, single, twice); };
  const Reg first = registers_.use(node->inputs[0]);
  if (node->opcode == Opcode::kFusedMultiplyAdd) {
    const Reg second = registers_.use(node->inputs[1]);
    move(in(registers_.use(node->inputs[2])), in(kFloatScratch));
    emit(precise(Inst::kIdVfmadd231ss, Inst::kIdVfmadd231sd), xmm(kFloatScratch), xmm(first), xmm(second));
    return move(in(kFloatScratch), in(registers_.define(node)));
  }
  const asmjit::Operand second = node->opcode == Opcode::kBinary ? float_operand(node->inputs[1]) : xmm(first);
  const x86::Xmm result = xmm(registers_.define(node, first));
  const auto operate = [&](InstId single, InstId twice) { emit(precise(single, twice), result, xmm(first), second); };
  const auto mask = [&](InstId instruction, uint64_t bits) {
    move({Location::kConstant, bits}, in(kFloatScratch));
    emit(instruction, result, xmm(first), xmm(kFloatScratch));
  };
  const uint64_t sign = uint64_t{1} << (node->type == kFloat ? 31 : 63);
  constexpr int kQuietly = 8;
  switch (node->opcode) {
    case Opcode::kNegate: return mask(Inst::kIdVxorps, sign);
    case Opcode::kAbsolute: return mask(Inst::kIdVandps, sign - 1);
    case Opcode::kSquareRoot: return operate(Inst::kIdVsqrtss, Inst::kIdVsqrtsd);
    case Opcode::kRoundToEven: vroundsd(result, xmm(first), xmm(first), kQuietly | 0); return;
    case Opcode::kFloor: vroundsd(result, xmm(first), xmm(first), kQuietly | 1); return;
    case Opcode::kCeiling: vroundsd(result, xmm(first), xmm(first), kQuietly | 2); return;
    default: break;
  }
  switch (node->arithmetic) {
    case Op::kAdd: return operate(Inst::kIdVaddss, Inst::kIdVaddsd);
    case Op::kSub: return operate(Inst::kIdVsubss, Inst::kIdVsubsd);
    case Op::kMul: return operate(Inst::kIdVmulss, Inst::kIdVmulsd);
    default: return operate(Inst::kIdVdivss, Inst::kIdVdivsd);
  }
}

// Conversions.

void CodeGenerator::emit_convert(const Node* node) {
  const BasicType from = node->inputs[0]->type;
  if (is_floating_point(from) && !is_floating_point(node->type)) return emit_float_to_integer(node);
  const Reg source = registers_.use(node->inputs[0]);
  const Reg result = registers_.define(node, source);
  if (is_floating_point(from)) {
    emit(by_precision(from, Inst::kIdVcvtss2sd, Inst::kIdVcvtsd2ss), xmm(result), xmm(source), xmm(source));
    return;
  }
  switch (node->memory) {
    case kByte: movsx(gp(result, false), gp(source).r8()); break;
    case kShort: movsx(gp(result, false), gp(source).r16()); break;
    case kChar: movzx(gp(result, false), gp(source).r16()); break;
    case kInt: mov(gp(result, false), gp(source, false)); break;
    case kLong: movsxd(gp(result), gp(source, false)); break;
    default:
      // Merging with the scratch register spares a wait for the result's old value.
      emit(by_precision(node->type, Inst::kIdVcvtsi2ss, Inst::kIdVcvtsi2sd), xmm(result), xmm(kFloatScratch),
           gp(source, from == kLong));
  }
}

// The processor answers with the least integer for NaN and for anything out of range.
void CodeGenerator::emit_float_to_integer(const Node* node) {
  const BasicType from = node->inputs[0]->type;
  const x86::Xmm source = xmm(registers_.use(node->inputs[0]));
  const x86::Gp result = gp(registers_.define(node), is_wide(node));
  const Label is_least = newLabel();
  const Label done = newLabel();
  emit(by_precision(from, Inst::kIdVcvttss2si, Inst::kIdVcvttsd2si), result, source);
  cmp(result, 1);
  jo(is_least);
  bind(done);
  out_of_line_.emplace_back([=, this] {
    const Label is_number = newLabel();
    bind(is_least);
    move({Location::kConstant, 0}, in(kFloatScratch));
    emit(by_precision(from, Inst::kIdVucomiss, Inst::kIdVucomisd), source, xmm(kFloatScratch));
    jnp(is_number);
    mov(result.r32(), 0);
    bind(is_number);
    jbe(done);
    not_(result);
    jmp(done);
  });
}

}  // namespace winnow::vm::jit
