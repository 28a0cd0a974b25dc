#include "vm/classfile/instruction_facts.h"

#include <array>
#include <initializer_list>

namespace winnow::vm {
namespace {

// The order of types within each family of loads and stores.
BasicType family_type(unsigned position) { return static_cast<BasicType>("IJFDLBCS"[position]); }

constexpr auto kEffects = [] {
  std::array<std::string_view, 256> effects;
  // The instruction set repeats its pattern of types through each run of opcodes.
  const auto set = [&](unsigned first, unsigned last, std::initializer_list<std::string_view> pattern) {
    for (unsigned opcode = first; opcode <= last; ++opcode) {
      effects[opcode] = pattern.begin()[(opcode - first) % pattern.size()];
    }
  };
  effects.fill("");
  set(JVM_OPC_nop, JVM_OPC_nop, {":"});
  set(JVM_OPC_iconst_m1, JVM_OPC_iconst_5, {":I"});
  set(JVM_OPC_lconst_0, JVM_OPC_sipush, {":J", ":J", ":F", ":F", ":F", ":D", ":D", ":I", ":I"});
  set(JVM_OPC_iadd, JVM_OPC_drem, {"II:I", "JJ:J", "FF:F", "DD:D"});
  set(JVM_OPC_ineg, JVM_OPC_dneg, {"I:I", "J:J", "F:F", "D:D"});
  set(JVM_OPC_ishl, JVM_OPC_lushr, {"II:I", "JI:J"});
  set(JVM_OPC_iand, JVM_OPC_lxor, {"II:I", "JJ:J"});
  set(JVM_OPC_i2l, JVM_OPC_d2f, {"I:J", "I:F", "I:D", "J:I", "J:F", "J:D", "F:I", "F:J", "F:D", "D:I", "D:J", "D:F"});
  set(JVM_OPC_i2b, JVM_OPC_i2s, {"I:I"});
  set(JVM_OPC_lcmp, JVM_OPC_dcmpg, {"JJ:I", "FF:I", "FF:I", "DD:I", "DD:I"});
  set(JVM_OPC_ifeq, JVM_OPC_ifle, {"I:"});
  set(JVM_OPC_if_icmpeq, JVM_OPC_if_icmple, {"II:"});
  set(JVM_OPC_tableswitch, JVM_OPC_lookupswitch, {"I:"});
  return effects;
}();

}  // namespace

std::string_view primitive_stack_effect(uint8_t opcode) { return kEffects[opcode]; }

std::optional<LocalAccess> local_access(const uint8_t* instruction) {
  const bool is_widened = *instruction == JVM_OPC_wide;
  const uint8_t opcode = instruction[is_widened ? 1 : 0];
  const auto operand = [&]() -> unsigned { return is_widened ? read_u16(instruction + 2) : instruction[1]; };
  if (opcode == JVM_OPC_iinc) return LocalAccess{operand(), BasicType::kInt, false, true};

  // The stores repeat the loads' pattern.
  const bool is_store = opcode >= JVM_OPC_istore;
  const uint8_t load = opcode - (is_store ? JVM_OPC_istore - JVM_OPC_iload : 0);
  if (is_between(load, JVM_OPC_iload, JVM_OPC_aload)) {
    return LocalAccess{operand(), family_type(load - JVM_OPC_iload), is_store};
  }
  if (is_widened || !is_between(load, JVM_OPC_iload_0, JVM_OPC_aload_3)) return std::nullopt;
  const unsigned position = load - JVM_OPC_iload_0;
  return LocalAccess{position % 4, family_type(position / 4), is_store};
}

std::optional<ElementAccess> element_access(uint8_t opcode) {
  if (is_between(opcode, JVM_OPC_iaload, JVM_OPC_saload))
    return ElementAccess{family_type(opcode - JVM_OPC_iaload), false};
  if (is_between(opcode, JVM_OPC_iastore, JVM_OPC_sastore))
    return ElementAccess{family_type(opcode - JVM_OPC_iastore), true};
  return std::nullopt;
}

}  // namespace winnow::vm
