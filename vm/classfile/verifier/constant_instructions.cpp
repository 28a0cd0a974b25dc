// The type rules of the instructions that name a constant (JVMS 4.10.1.9).
#include <fmt/core.h>

#include <algorithm>

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/names.h"
#include "vm/classfile/verifier/method_checker.h"

namespace winnow::vm::verifier {

void MethodChecker::require_constant(uint16_t index, bool is_right_kind) const {
  if (is_right_kind) return;
  const bool is_in_pool = index > 0 && index < constants_.size();
  throw Rejection{fmt::format("Illegal {} {} in class {}",
                              is_in_pool ? "type at constant pool entry" : "constant pool index", index,
                              dotted(file_.name))};
}

Type MethodChecker::class_operand() {
  const uint16_t index = read_u16(operands());
  require_constant(index, constants_.tag(index) == JVM_CONSTANT_Class);
  return types_.of_class_constant(index);
}

void MethodChecker::load_constant(uint16_t index, bool is_wide) {
  Type type;
  switch (constants_.tag(index)) {
    case JVM_CONSTANT_Integer: type = Type::kInt; break;
    case JVM_CONSTANT_Float: type = Type::kFloat; break;
    case JVM_CONSTANT_Long: type = Type::kLong; break;
    case JVM_CONSTANT_Double: type = Type::kDouble; break;
    case JVM_CONSTANT_String: type = types_.named("java/lang/String"); break;
    case JVM_CONSTANT_Class: type = types_.named("java/lang/Class"); break;
    case JVM_CONSTANT_MethodHandle: type = types_.named("java/lang/invoke/MethodHandle"); break;
    case JVM_CONSTANT_MethodType: type = types_.named("java/lang/invoke/MethodType"); break;
    case JVM_CONSTANT_Dynamic: type = types_.of_descriptor(constants_.member(index).descriptor); break;
    default: break;
  }
  require_constant(index, type != Type::kTop && type.is_wide() == is_wide);
  frame_.push(type);
}

void MethodChecker::access_field(uint8_t opcode) {
  const uint16_t index = read_u16(operands());
  require_constant(index, constants_.tag(index) == JVM_CONSTANT_Fieldref);
  const MemberReference field = constants_.member(index);
  const Type holder = types_.of_class_constant(field.class_index);
  if (types_.is_array(holder)) {
    throw Rejection{
        fmt::format("Expecting reference to class in class {} at constant pool index {}", dotted(file_.name), index)};
  }
  const Type value = types_.of_descriptor(field.descriptor);
  if (opcode == JVM_OPC_putstatic || opcode == JVM_OPC_putfield) frame_.pop(value);

  // A constructor may set its class's own fields before it calls another constructor.
  const bool sets_own_field_early = opcode == JVM_OPC_putfield && holder == types_.current() && !frame_.stack.empty() &&
                                    frame_.stack.back() == Type::kUninitializedThis &&
                                    std::ranges::any_of(file_.fields, [&](const ParsedMember& own) {
                                      return own.name == field.name && own.descriptor == field.descriptor;
                                    });
  if (sets_own_field_early) {
    frame_.pop_reference();
  } else if (opcode >= JVM_OPC_getfield) {
    check_protected(holder, field, frame_.pop(holder));
  }
  if (opcode == JVM_OPC_getstatic || opcode == JVM_OPC_getfield) frame_.push(value);
}

// JVMS 4.10.1.8: a class may use a protected member from another package only on objects of its own kind.
void MethodChecker::check_protected(Type named, const MemberReference& member, Type receiver) {
  if (receiver == types_.current() || receiver == Type::kNull || named == types_.current()) return;
  if (!types_.hierarchy().is_protected_elsewhere(types_.name(named), member)) return;
  if (types_.is_array(receiver) && named == types_.object() && member.name == "clone") return;
  const bool is_interface = (file_.access_flags & JVM_ACC_INTERFACE) != 0;
  if (!(is_interface && receiver == types_.object()) && types_.is_assignable(receiver, types_.current())) return;
  const uint8_t opcode = method_->code[bci_];
  const char* use = opcode == JVM_OPC_getfield ? "getfield" : opcode == JVM_OPC_putfield ? "putfield" : "invokevirtual";
  throw Rejection{
      fmt::format("Bad access to protected data in {}", use),
      fmt::format("Type {} is not assignable to {}", types_.describe(receiver), types_.describe(types_.current()))};
}

void MethodChecker::invoke(uint8_t opcode) {
  const uint16_t index = read_u16(operands());
  const uint8_t tag = constants_.tag(index);
  const bool is_interface_method = tag == JVM_CONSTANT_InterfaceMethodref;
  if (opcode == JVM_OPC_invokedynamic) {
    require_constant(index, tag == JVM_CONSTANT_InvokeDynamic);
  } else if (opcode == JVM_OPC_invokeinterface) {
    require_constant(index, is_interface_method);
  } else {
    require_constant(index, tag == JVM_CONSTANT_Methodref || (is_interface_method && opcode != JVM_OPC_invokevirtual &&
                                                              file_.major_version >= kJava8));
  }
  const MemberReference method = constants_.member(index);
  const Type target = opcode == JVM_OPC_invokedynamic ? Type() : types_.of_class_constant(method.class_index);
  parameters_.clear();
  const std::string_view result = for_each_parameter(
      method.descriptor, [&](std::string_view parameter) { parameters_.push_back(types_.of_descriptor(parameter)); });
  check_invoke_operands(opcode, method);
  const bool is_constructor = method.name == "<init>";
  if (opcode == JVM_OPC_invokespecial && !is_constructor) check_special_target(target, is_interface_method);

  for (size_t i = parameters_.size(); i-- > 0;) frame_.pop(parameters_[i]);
  if (is_constructor) {
    invoke_constructor(target, method);
  } else if (opcode == JVM_OPC_invokespecial) {
    frame_.pop(types_.current());
  } else if (opcode == JVM_OPC_invokevirtual) {
    check_protected(target, method, frame_.pop(target));
  } else if (opcode == JVM_OPC_invokeinterface) {
    frame_.pop(target);
  }
  if (result != "V") frame_.push(types_.of_descriptor(result));
}

void MethodChecker::check_invoke_operands(uint8_t opcode, const MemberReference& method) const {
  const uint8_t* extra = operands() + 2;
  if (opcode == JVM_OPC_invokeinterface) {
    const size_t slots = 1 + parameters_.size() + std::ranges::count_if(parameters_, &Type::is_wide);
    if (extra[0] != slots) throw Rejection{"Inconsistent args count operand in invokeinterface"};
    if (extra[1] != 0) throw Rejection{"Fourth operand byte of invokeinterface must be zero"};
  }
  if (opcode == JVM_OPC_invokedynamic && read_u16(extra) != 0) {
    throw Rejection{"Third and fourth operand bytes of invokedynamic must be zero"};
  }
  if (method.name.starts_with('<') && (opcode != JVM_OPC_invokespecial || method.name != "<init>")) {
    throw Rejection{"Illegal call to internal method"};
  }
}

void MethodChecker::check_special_target(Type target, bool is_interface_method) {
  const std::string_view name = types_.name(target);
  if (target == types_.current() || name == file_.super_name || std::ranges::contains(file_.interface_names, name)) {
    return;
  }
  if (!types_.is_assignable(types_.current(), target)) {
    throw Rejection{"Bad invokespecial instruction: current class isn't assignable to reference class."};
  }
  if (is_interface_method) {
    throw Rejection{"Bad invokespecial instruction: interface method reference is in an indirect superinterface."};
  }
}

void MethodChecker::invoke_constructor(Type target, const MemberReference& constructor) {
  const Type receiver = frame_.pop_reference();
  if (receiver == Type::kUninitializedThis) {
    if (target != types_.current() && types_.name(target) != file_.super_name)
      throw Rejection{"Bad <init> method call"};
    frame_.replace(receiver, types_.current());
  } else if (receiver.kind == Type::kUninitialized) {
    // A stack map may name a `new` that comes later, and has not been checked yet.
    const uint16_t created = read_u16(&method_->code[receiver.detail + 1]);
    require_constant(created, constants_.tag(created) == JVM_CONSTANT_Class);
    if (target != types_.of_class_constant(created)) throw Rejection{"Call to wrong <init> method"};
    if (types_.hierarchy().is_protected_elsewhere(types_.name(target), constructor)) {
      throw Rejection{"Bad access to protected <init> method"};
    }
    frame_.replace(receiver, target);
  } else {
    throw Rejection{"Bad operand type when invoking <init>"};
  }
  // The constructor may throw after it has initialised the object, so a handler must suit both states.
  check_handlers();
}

void MethodChecker::create(uint8_t opcode) {
  if (opcode == JVM_OPC_newarray) {
    constexpr std::string_view kArrays = "[Z[C[F[D[B[S[I[J";
    if (*operands() < JVM_T_BOOLEAN || *operands() > JVM_T_LONG) throw Rejection{"Illegal newarray instruction"};
    frame_.pop(Type::kInt);
    return frame_.push(types_.named(kArrays.substr(2 * (*operands() - JVM_T_BOOLEAN), 2)));
  }
  const Type type = class_operand();
  const size_t dimensions = types_.name(type).find_first_not_of('[');
  if (opcode == JVM_OPC_new) {
    if (dimensions != 0) throw Rejection{"Illegal new instruction"};
    return frame_.push({Type::kUninitialized, bci_});
  }
  if (opcode == JVM_OPC_anewarray) {
    if (dimensions >= kMaxArrayDimensions) {
      throw Rejection{"Illegal anewarray instruction, array has more than 255 dimensions"};
    }
    frame_.pop(Type::kInt);
    return frame_.push(types_.array_of(type));
  }
  const unsigned lengths = operands()[2];
  if (dimensions == 0) throw Rejection{"Illegal constant pool type in multianewarray instruction"};
  if (lengths == 0 || lengths > dimensions) {
    throw Rejection{fmt::format("Illegal dimension in multianewarray instruction: {}", lengths)};
  }
  for (unsigned i = 0; i < lengths; ++i) frame_.pop(Type::kInt);
  frame_.push(type);
}

}  // namespace winnow::vm::verifier
