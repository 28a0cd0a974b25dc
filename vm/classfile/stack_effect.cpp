#include "vm/classfile/stack_effect.h"

#include <classfile_constants.h>

#include <array>
#include <initializer_list>

namespace winnow::vm {
namespace {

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

}  // namespace winnow::vm
