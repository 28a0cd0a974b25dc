#include "vm/register_form/register_form.h"

#include <algorithm>

#include "vm/classfile/bytecodes.h"
#include "vm/runtime/class.h"

namespace winnow::vm {

int32_t SwitchTable::jump_for(int32_t key) const {
  const Case* end = cases() + count;
  const Case* found = std::ranges::lower_bound(cases(), end, key, {}, &Case::key);
  return found != end && found->key == key ? found->jump : default_jump;
}

uint16_t RegisterForm::pool_index(const Instruction* pc) const {
  const uint8_t* bytecode = &method->code[site(pc).bci];
  return *bytecode == JVM_OPC_ldc ? bytecode[1] : read_u16(bytecode + 1);
}

void RegisterForm::for_each_use(const Instruction* pc, FunctionRef<void(Register, BasicType)> visit) const {
  using enum BasicType;
  const BasicType type = register_type(pc->type);
  if (is_binary(pc->op) || pc->op == Op::kCompare) {
    visit(pc->b, type);
    if (pc->c != kImmediate) visit(pc->c, pc->op >= Op::kShl && pc->op <= Op::kUshr ? kInt : type);
  } else if (is_conditional(pc->op)) {
    visit(pc->a, type);
    if (pc->b != kImmediate) visit(pc->b, type);
  } else if (has_arguments(pc->op)) {
    const Register* next = pc->arguments().registers();
    if (pc->op == Op::kNewMultiArray) {
      for (const Register length : std::span(next, pc->arguments().count)) visit(length, kInt);
      return;
    }
    if (has_receiver(pc->op)) visit(*next++, kReference);
    for_each_parameter(method->holder->constants.member(pool_index(pc)).descriptor,
                       [&](std::string_view parameter) { visit(*next++, register_type(basic_type(parameter))); });
  }
  switch (pc->op) {
    case Op::kMove:
    case Op::kNegate: return visit(pc->b, type);
    case Op::kConvert: return visit(pc->b, static_cast<BasicType>(pc->c));
    case Op::kEnter: return for_each_argument(*method, visit);  // it may hand them to compiled code
    case Op::kSwitch:
    case Op::kDropLocks: return visit(pc->a, kInt);
    case Op::kRequireLock: visit(pc->b, kInt); return visit(pc->a, kReference);
    case Op::kReturn:
    case Op::kPutStatic:
      if (type != kVoid) visit(pc->a, type);
      return;
    case Op::kThrow:
    case Op::kLock:
    case Op::kUnlock:
    case Op::kConstructed:
    case Op::kCheckCast: return visit(pc->a, kReference);
    case Op::kArrayStore: visit(pc->a, type); [[fallthrough]];
    case Op::kArrayLoad: visit(pc->c, kInt); return visit(pc->b, kReference);
    case Op::kPutField: visit(pc->a, type); [[fallthrough]];
    case Op::kGetField:
    case Op::kArrayLength:
    case Op::kInstanceOf: return visit(pc->b, kReference);
    case Op::kNewArray: return visit(pc->b, kInt);
    default: return;
  }
}

bool defines_register(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::kCatch:
    case Op::kCountLocks:
    case Op::kArrayLength:
    case Op::kArrayLoad:
    case Op::kLoadConstant:
    case Op::kGetField:
    case Op::kGetStatic:
    case Op::kNew:
    case Op::kNewArray:
    case Op::kInstanceOf: return true;
    default:
      return instruction.op <= Op::kConvert || (has_arguments(instruction.op) && instruction.type != BasicType::kVoid);
  }
}

void for_each_successor(const Instruction* pc, FunctionRef<void(const Instruction*)> visit) {
  if (is_conditional(pc->op) || pc->op == Op::kGoto) visit(pc->target());
  if (pc->op == Op::kSwitch) {
    const auto* table = from_low_address<const SwitchTable>(pc->x);
    for (const SwitchTable::Case& each : std::span(table->cases(), table->count)) visit(pc + each.jump);
    visit(pc + table->default_jump);
  }
  if (falls_through(pc->op)) visit(pc->next());
}

void for_each_argument(const Method& method, FunctionRef<void(Register, BasicType)> visit) {
  Register next = 0;
  if (!method.is_static()) visit(next++, BasicType::kReference);
  for_each_parameter(method.descriptor,
                     [&](std::string_view parameter) { visit(next++, register_type(basic_type(parameter))); });
}

}  // namespace winnow::vm
