#include "vm/register_form/linking.h"

#include "vm/jdk/method_handles.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

const void* link_constant(JavaThread& thread, Class& holder, uint16_t index, BasicType type) {
  gc::RootCell* cell = resolve_constant(thread, holder, index);
  if (cell == nullptr || type == BasicType::kReference) return cell;
  const Object* box = gc::load_root(thread, cell);
  const char descriptor = static_cast<char>(type);
  const uint32_t offset = class_of(box).find_field("value", {&descriptor, 1})->offset;
  Value* value = holder.loader->create<Value>();
  switch (size_shift(type)) {
    case 0: *value = Value::of(box->field<int8_t>(offset)); break;
    case 1:
      *value =
          type == BasicType::kChar ? Value::of(box->field<uint16_t>(offset)) : Value::of(box->field<int16_t>(offset));
      break;
    case 2: *value = Value::of(box->field<int32_t>(offset)); break;
    default: *value = Value::of(box->field<int64_t>(offset));
  }
  return value;
}

const Class* link_new(JavaThread& thread, Class& holder, uint16_t index) {
  const Class* type = resolve_class(thread, holder, index);
  if (type == nullptr || !(type->is_abstract() || type->is_interface() || type->kind == ShapeKind::kExtended))
    return type;
  raise_with_message(thread, type->is_final() ? "java/lang/IllegalAccessError" : "java/lang/InstantiationError",
                     type->external_name());
  return nullptr;
}

const Class* link_new_array(JavaThread& thread, const RegisterForm& form, const Instruction* pc) {
  const uint8_t* bytecode = &form.method->code[form.site(pc).bci];
  if (*bytecode == JVM_OPC_newarray) {
    constexpr std::string_view kElementTypes = "ZCFDBSIJ";
    return &primitive_array_class(static_cast<BasicType>(kElementTypes[bytecode[1] - JVM_T_BOOLEAN]));
  }
  Class* component = resolve_class(thread, *form.method->holder, form.pool_index(pc));
  return component != nullptr ? array_class_of(thread, *component) : nullptr;
}

const CallLink* store(Class& holder, CallLink link) { return &(*holder.loader->create<CallLink>() = link); }

const CallLink* link_call(JavaThread& thread, Class& holder, uint16_t index, InvokeKind kind) {
  Method* method = resolve_method(thread, holder, index, kind);
  if (method == nullptr) return nullptr;
  if (method->is_signature_polymorphic) {
    const LinkedCall call = link_polymorphic_call(thread, holder, index, *method);
    return call.adapter != nullptr ? store(holder, {call.adapter, call.appendix, CallLink::kDirect}) : nullptr;
  }
  CallLink::Dispatch dispatch = CallLink::kDirect;
  if (kind == InvokeKind::kVirtual || kind == InvokeKind::kInterface) {
    if (method->holder->is_interface()) {
      dispatch = CallLink::kInterface;
    } else if (!method->is_statically_bound()) {
      dispatch = CallLink::kVirtual;
    }
  }
  return store(holder, {method, nullptr, dispatch});
}

// A call site that has failed to link fails the same way ever after (JVMS 5.4.3).
const CallLink* link_call_site(JavaThread& thread, Class& holder, uint16_t index) {
  LinkedCall call = link_invokedynamic(thread, holder, index);
  if (call.adapter == nullptr) {
    if (!pending_exception_is(thread, "java/lang/LinkageError")) return nullptr;
    call.appendix = holder.loader->add_root(thread, thread.take_exception());
  }
  return store(holder, {call.adapter, call.appendix, CallLink::kDirect});
}

const void* resolve(JavaThread& thread, const RegisterForm& form, const Instruction* pc) {
  if (pc->op == Op::kNewArray) return link_new_array(thread, form, pc);
  Class& holder = *form.method->holder;
  const uint16_t index = form.pool_index(pc);
  switch (pc->op) {
    case Op::kLoadConstant: return link_constant(thread, holder, index, pc->type);
    case Op::kGetField: return resolve_field(thread, *form.method, index, false, false);
    case Op::kPutField: return resolve_field(thread, *form.method, index, false, true);
    case Op::kGetStatic: return resolve_field(thread, *form.method, index, true, false);
    case Op::kPutStatic: return resolve_field(thread, *form.method, index, true, true);
    case Op::kNew: return link_new(thread, holder, index);
    case Op::kInvokeStatic: return link_call(thread, holder, index, InvokeKind::kStatic);
    case Op::kInvokeSpecial: return link_call(thread, holder, index, InvokeKind::kSpecial);
    case Op::kInvokeVirtual: return link_call(thread, holder, index, InvokeKind::kVirtual);
    case Op::kInvokeInterface: return link_call(thread, holder, index, InvokeKind::kInterface);
    case Op::kInvokeDynamic: return link_call_site(thread, holder, index);
    default: return resolve_class(thread, holder, index);
  }
}

bool may_declare_polymorphic_methods(const Class& type) { return type.package_name() == "java/lang/invoke"; }

bool links_quietly(const RegisterForm& form, const Instruction* pc) {
  if (form.method->code[form.site(pc).bci] == JVM_OPC_newarray) return true;
  Class& holder = *form.method->holder;
  const uint16_t index = form.pool_index(pc);
  switch (holder.constants.tag(index)) {
    case JVM_CONSTANT_String: return true;
    case JVM_CONSTANT_Class: return peek_class(holder, index) != nullptr;
    case JVM_CONSTANT_Fieldref:
    case JVM_CONSTANT_Methodref:
    case JVM_CONSTANT_InterfaceMethodref: {
      // A class that is not linked would be verified, and a method handle's call runs Java code to link.
      const Class* named = peek_class(holder, holder.constants.member(index).class_index);
      return named != nullptr && named->state.load(kAcquire) != ClassState::kLoaded &&
             (pc->op != Op::kInvokeVirtual || !may_declare_polymorphic_methods(*named));
    }
    default: return false;
  }
}

}  // namespace

bool link_site(JavaThread& thread, RegisterForm& form, const Instruction* pc) {
  if (linked<void>(form, pc) == nullptr) {
    const HandleScope scope(thread);
    const void* resolved = resolve(thread, form, pc);
    if (resolved == nullptr) return false;
    uint32_t unlinked = 0;
    form.site(pc).link.compare_exchange(unlinked, low_address(resolved), kAcqRel);
  }
  if (pc->op == Op::kInvokeDynamic && linked<CallLink>(form, pc)->method == nullptr) {
    thread.exception = gc::load_root(thread, linked<CallLink>(form, pc)->appendix);
  }
  return !thread.has_exception();
}

void link_ahead(JavaThread& thread, RegisterForm& form) {
  for (const Instruction* pc = form.instructions.data(); form.contains(pc); pc = pc->next()) {
    if (needs_linking(pc->op) && linked<void>(form, pc) == nullptr && links_quietly(form, pc)) {
      link_site(thread, form, pc);
      thread.take_exception();
    }
  }
}

Class* class_to_initialize(const RegisterForm& form, const Instruction* pc) {
  switch (pc->op) {
    case Op::kGetStatic:
    case Op::kPutStatic: return linked<Field>(form, pc)->holder;
    case Op::kNew: return linked<Class>(form, pc);
    case Op::kInvokeStatic: return linked<CallLink>(form, pc)->method->holder;
    default: return nullptr;
  }
}

}  // namespace winnow::vm
