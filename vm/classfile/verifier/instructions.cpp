// The type rule of each instruction (JVMS 4.10.1.9), but for those that name a constant.
#include <fmt/core.h>

#include <cctype>

#include "vm/classfile/verifier/method_checker.h"

namespace winnow::vm::verifier {

void MethodChecker::check_instruction() {
  const uint8_t opcode = method_->code[bci_];
  if (const std::string_view effect = primitive_stack_effect(opcode); !effect.empty()) {
    apply(effect);
    if (is_between(opcode, JVM_OPC_ifeq, JVM_OPC_if_icmple)) branch(read_i16(operands()));
    if (opcode >= JVM_OPC_tableswitch) check_switch();
    return;
  }
  if (const auto local = local_access(&method_->code[bci_])) return access_local(*local);
  if (const auto element = element_access(opcode)) return access_array(*element);
  if (is_between(opcode, JVM_OPC_dup, JVM_OPC_dup2_x2)) {
    return frame_.duplicate(duplication(opcode).count, duplication(opcode).skipped);
  }
  if (is_between(opcode, JVM_OPC_ireturn, JVM_OPC_return)) return check_return(opcode);
  if (is_between(opcode, JVM_OPC_getstatic, JVM_OPC_putfield)) return access_field(opcode);
  if (is_between(opcode, JVM_OPC_invokevirtual, JVM_OPC_invokedynamic)) return invoke(opcode);

  switch (opcode) {
    case JVM_OPC_aconst_null: return frame_.push(Type::kNull);
    case JVM_OPC_ldc: return load_constant(*operands(), false);
    case JVM_OPC_ldc_w:
    case JVM_OPC_ldc2_w: return load_constant(read_u16(operands()), opcode == JVM_OPC_ldc2_w);
    case JVM_OPC_pop: return frame_.discard(1);
    case JVM_OPC_pop2: return frame_.discard(2);
    case JVM_OPC_swap: return frame_.swap();
    case JVM_OPC_wide: throw Rejection{"Bad wide instruction"};
    case JVM_OPC_if_acmpeq:
    case JVM_OPC_if_acmpne: frame_.pop_reference(); [[fallthrough]];
    case JVM_OPC_ifnull:
    case JVM_OPC_ifnonnull: frame_.pop_reference(); return branch(read_i16(operands()));
    case JVM_OPC_goto:
    case JVM_OPC_goto_w:
      falls_through_ = false;
      return branch(opcode == JVM_OPC_goto ? read_i16(operands()) : read_i32(operands()));
    case JVM_OPC_athrow:
      falls_through_ = false;
      frame_.pop(types_.named("java/lang/Throwable"));
      return;
    case JVM_OPC_monitorenter:
    case JVM_OPC_monitorexit: frame_.pop_reference(); return;
    case JVM_OPC_arraylength: {
      const Type array = frame_.pop_reference();
      if (array != Type::kNull && !types_.is_array(array)) throw Rejection{"Bad type on operand stack in arraylength"};
      return frame_.push(Type::kInt);
    }
    case JVM_OPC_checkcast:
    case JVM_OPC_instanceof: {
      const Type target = class_operand();
      frame_.pop(types_.object());
      return frame_.push(opcode == JVM_OPC_checkcast ? target : Type::kInt);
    }
    case JVM_OPC_new:
    case JVM_OPC_newarray:
    case JVM_OPC_anewarray:
    case JVM_OPC_multianewarray: return create(opcode);
    // Subroutines have no type rule.
    default: throw Rejection{fmt::format("Bad instruction: {:x}", opcode)};
  }
}

void MethodChecker::apply(std::string_view effect) {
  const size_t colon = effect.find(':');
  for (size_t at = colon; at-- > 0;) frame_.pop(types_.of_descriptor(effect.substr(at)));
  if (colon + 1 < effect.size()) frame_.push(types_.of_descriptor(effect.substr(colon + 1)));
}

void MethodChecker::access_local(LocalAccess local) {
  const bool is_reference = local.type == BasicType::kReference;
  const Type type = types_.of_basic_type(local.type);
  if (local.is_store) return frame_.store(local.index, is_reference ? frame_.pop_reference() : frame_.pop(type));
  const Type loaded = is_reference ? frame_.load_reference(local.index) : frame_.load(local.index, type);
  if (!local.is_increment) frame_.push(loaded);
}

void MethodChecker::access_array(ElementAccess access) {
  const bool is_store = access.is_store;
  const char wanted = static_cast<char>(access.type);
  const Type value = types_.of_basic_type(access.type);
  if (is_store) frame_.pop(value);
  frame_.pop(Type::kInt);
  const Type array = frame_.pop_reference();

  const std::string_view element = types_.is_array(array) ? types_.name(array).substr(1) : "V";
  const bool fits =
      element[0] == wanted || (wanted == 'L' && element[0] == '[') || (wanted == 'B' && element[0] == 'Z');
  if (array != Type::kNull && !fits) {
    const char prefix = wanted == 'L' ? 'a' : wanted == 'J' ? 'l' : static_cast<char>(std::tolower(wanted));
    throw Rejection{fmt::format("Bad type on operand stack in {}a{}", prefix, is_store ? "store" : "load"),
                    fmt::format("Invalid type: {}", types_.describe(array))};
  }
  if (is_store) return;
  if (wanted != 'L') return frame_.push(value);
  frame_.push(array == Type::kNull ? array : types_.of_descriptor(element));
}

void MethodChecker::check_switch() {
  if (file_.major_version < kJava7) {
    for (size_t at = bci_ + 1; at % 4 != 0; ++at) {
      if (method_->code[at] != 0) throw Rejection{"Nonzero padding byte in lookupswitch or tableswitch"};
    }
  }
  const SwitchOperands cases(method_->code, bci_);
  branch(cases.default_offset());
  for (int32_t i = 0; i < cases.case_count(); ++i) {
    if (i > 0 && cases.key(i - 1) >= cases.key(i)) throw Rejection{"Bad lookupswitch instruction"};
    branch(cases.offset(i));
  }
  falls_through_ = false;
}

void MethodChecker::check_return(uint8_t opcode) {
  falls_through_ = false;
  if (opcode == JVM_OPC_return) {
    if (result_) throw Rejection{"Method expects a return value"};
    if (frame_.is_this_uninitialized && method_->name == "<init>") {
      throw Rejection{"Constructor must call super() or this() before return"};
    }
    return;
  }
  const Type expected = types_.of_basic_type(static_cast<BasicType>("IJFDL"[opcode - JVM_OPC_ireturn]));
  const Type value = opcode == JVM_OPC_areturn ? frame_.pop_reference() : frame_.pop(expected);
  if (!result_) throw Rejection{"Method does not expect a return value"};
  if (types_.is_assignable(value, *result_)) return;
  throw Rejection{"Bad return type", fmt::format("Type {} is not assignable to {} (from method signature)",
                                                 types_.describe(value), types_.describe(*result_))};
}

}  // namespace winnow::vm::verifier
