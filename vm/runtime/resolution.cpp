// Each constant has one word in Class::resolved: zero, or the low address of its Class, Field, Method or root cell,
// or that of a cell with its LinkageError, marked by the lowest bit. Threads may resolve one constant at once, but
// only the first outcome is stored, and all of them report that one. The store releases what the address points to.
#include "vm/runtime/resolution.h"

#include <algorithm>

#include "vm/classfile/class_file.h"
#include "vm/classfile/names.h"
#include "vm/jdk/library_errors.h"
#include "vm/jdk/library_loaders.h"
#include "vm/jdk/method_handles.h"
#include "vm/jdk/mirror.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/access_control.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/member_lookup.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

constexpr uint32_t kFailed = 1;
constexpr std::string_view kIncompatibleChange = "java/lang/IncompatibleClassChangeError";
constexpr std::string_view kIllegalAccess = "java/lang/IllegalAccessError";

Atomic<uint32_t>& outcome_of(const Class& referrer, uint16_t index) { return referrer.resolved[index]; }

template <class T, class Resolve>
T* resolve_once(JavaThread& thread, Class& referrer, uint16_t index, Resolve resolve) {
  Atomic<uint32_t>& outcome = outcome_of(referrer, index);
  uint32_t first = outcome.load(kAcquire);
  if (first == 0) {
    T* resolved = resolve();
    if (resolved == nullptr && !pending_exception_is(thread, "java/lang/LinkageError")) return nullptr;
    const uint32_t ours = resolved != nullptr
                              ? low_address(resolved)
                              : low_address(referrer.loader->add_root(thread, thread.exception)) | kFailed;
    if (outcome.compare_exchange(first, ours, kAcqRel)) return resolved;
    thread.take_exception();
  }
  if ((first & kFailed) == 0) return from_low_address<T>(first);
  raise_again(thread, gc::load_root(thread, from_low_address<gc::RootCell>(first & ~kFailed)));
  return nullptr;
}

// A member that fails to resolve does so again by itself, once its class is settled, so only success is stored.
template <class T, class Resolve>
T* resolve_member_once(Class& referrer, uint16_t index, Resolve resolve) {
  Atomic<uint32_t>& outcome = outcome_of(referrer, index);
  if (const uint32_t known = outcome.load(kAcquire)) return from_low_address<T>(known);
  T* member = resolve();
  if (member != nullptr) outcome.store(low_address(member), kRelease);
  return member;
}

Method* find_accessible_method(JavaThread& thread, Class* referrer, Class& type, std::string_view name,
                               std::string_view descriptor) {
  Method* method = look_up_method(type, name, descriptor);
  if (method == nullptr) {
    raise(thread, "java/lang/NoSuchMethodError", "'{}'", source_method(type.external_name(), name, descriptor));
    return nullptr;
  }
  if (referrer == nullptr) return method;
  if (!check_method_access(thread, *referrer, type, *method)) return nullptr;
  if (method->is_signature_polymorphic || referrer->is_magic_accessor) return method;

  const Class& holder = *method->holder;
  const std::string_view disputed = constrain_descriptor(descriptor, *referrer, holder);
  if (disputed.empty()) return method;
  raise(thread, "java/lang/LinkageError",
        "loader constraint violation: when resolving {}method '{}' the class loader {} of the current class, {}, and "
        "the class loader {} for the method's defining class, {}, have different Class objects for the type {} used in "
        "the signature ({}; {})",
        type.is_interface() ? "interface " : "", source_method(type.external_name(), name, descriptor),
        referrer->loader->description(thread), referrer->name, holder.loader->description(thread), holder.name,
        disputed, describe_delegation(thread, *referrer), describe_delegation(thread, holder));
  return nullptr;
}

bool check_kind_of_class(JavaThread& thread, const Class& type, InvokeKind kind) {
  if (kind == InvokeKind::kVirtual && type.is_interface()) {
    raise(thread, kIncompatibleChange, "Found interface {}, but class was expected", type.external_name());
  } else if (kind == InvokeKind::kInterface && !type.is_interface()) {
    raise(thread, kIncompatibleChange, "Found class {}, but interface was expected", type.external_name());
  }
  return !thread.has_exception();
}

bool is_in_invokevirtual(JavaThread& thread) {
  bool is_found = false;
  walk_stack(thread, [&](const StackFrame& frame) {
    is_found = !frame.method->code.empty() && frame.method->code[frame.bci] == JVM_OPC_invokevirtual;
    return false;
  });
  return is_found;
}

// The one default method that `type` inherits for `resolved`.
Method* select_default_method(JavaThread& thread, const Class& type, const Class* receiver, const Method& resolved) {
  const std::vector<Method*> defaults = find_default_methods(type, resolved.name, resolved.descriptor);
  if (defaults.size() == 1) return defaults.front();
  // HotSpot reports a conflict as a missing method, which is a kind of incompatible change, when it has gone by the
  // receiver's interface table.
  if (defaults.empty() || (receiver != nullptr && !is_in_invokevirtual(thread))) {
    raise_abstract_method(thread, receiver, resolved);
    return nullptr;
  }
  std::string message = "Conflicting default methods:";
  for (const Method* method : defaults) message += fmt::format(" {}.{}", method->holder->name, method->name);
  raise_with_message(thread, kIncompatibleChange, message);
  return nullptr;
}

// The rules of invokespecial (JVMS 6.5).
Method* select_special(JavaThread& thread, Class* referrer, Class& type, Method& resolved) {
  if (resolved.is_constructor()) {
    if (resolved.holder == &type) return &resolved;
    raise(thread, "java/lang/NoSuchMethodError", "{}: method 'void <init>({})' not found", type.external_name(),
          source_parameters(resolved.descriptor));
    return nullptr;
  }
  const bool names_supertype = referrer != nullptr && referrer != &type && !referrer->is_magic_accessor;
  if (names_supertype && type.is_interface() &&
      std::ranges::none_of(referrer->interfaces, [&](const Class* direct) { return direct == &type; })) {
    raise(thread, kIncompatibleChange, "Interface method reference: '{}', is in an indirect superinterface of {}",
          source_method(type.external_name(), resolved.name, resolved.descriptor), referrer->external_name());
    return nullptr;
  }

  const bool is_super_call = names_supertype && !type.is_interface() && is_subtype(*referrer, type);
  const Class& start = is_super_call ? *referrer->super : type;
  Method* selected = &start == &type ? &resolved : look_up_method(start, resolved.name, resolved.descriptor);
  if (selected->holder->is_interface() && selected->holder != &start) {
    return select_default_method(thread, start, nullptr, resolved);
  }
  if (selected->is_static()) {
    raise(thread, kIncompatibleChange, "Expecting non-static method '{}'", selected->external_name());
  } else if (selected->is_abstract()) {
    raise_abstract_method(thread, nullptr, *selected);
  }
  return thread.has_exception() ? nullptr : selected;
}

Method* check_invocation(JavaThread& thread, Class* referrer, Class& type, Method* method, InvokeKind kind) {
  if (method == nullptr) return nullptr;
  if (method->is_static() == (kind == InvokeKind::kStatic)) {
    return kind == InvokeKind::kSpecial ? select_special(thread, referrer, type, *method) : method;
  }
  std::string_view complaint = "Expected instance not static";
  if (kind == InvokeKind::kStatic) complaint = "Expected static";
  if (kind == InvokeKind::kVirtual) complaint = "Expecting non-static";
  raise(thread, kIncompatibleChange, "{} method '{}'", complaint, method->external_name());
  return nullptr;
}

bool check_final_write(JavaThread& thread, const Method& writer, const Field& field) {
  const Class& holder = *field.holder;
  const std::string_view kind = field.is_static() ? "static" : "non-static";
  const std::string_view initializer = field.is_static() ? "<clinit>" : "<init>";
  if (writer.holder != &holder) {
    raise(thread, kIllegalAccess,
          "Update to {} final field {}.{} attempted from a different class ({}) than the field's declaring class", kind,
          holder.external_name(), field.name, writer.holder->external_name());
  } else if (writer.name != initializer && holder.major_version >= kJava9) {
    raise(thread, kIllegalAccess,
          "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ", kind,
          holder.external_name(), field.name, writer.name, initializer);
  }
  return !thread.has_exception();
}

}  // namespace

Class* resolve_class(JavaThread& thread, Class& referrer, uint16_t index) {
  return resolve_once<Class>(thread, referrer, index, [&]() -> Class* {
    Class* type = load_class(thread, *referrer.loader, referrer.constants.text(index));
    if (type == nullptr) return nullptr;
    return check_package_access(thread, *referrer.loader, *type, protection_domain_of(thread, referrer)) &&
                   check_class_access(thread, referrer, *type)
               ? type
               : nullptr;
  });
}

Class* peek_class(Class& referrer, uint16_t index) {
  if (const uint32_t known = outcome_of(referrer, index).load(kAcquire)) {
    return (known & kFailed) == 0 ? from_low_address<Class>(known) : nullptr;
  }
  const std::string_view name = referrer.constants.text(index);
  const size_t dimensions = name.find_first_not_of('[');
  if (dimensions == 0) return referrer.loader->find_loaded(name);
  const std::string_view element = name.substr(dimensions);
  Class* type = element[0] == 'L' ? referrer.loader->find_loaded(element.substr(1, element.size() - 2))
                                  : &primitive_class(basic_type(element));
  for (size_t i = 0; i < dimensions && type != nullptr; ++i) {
    type = from_low_address<Class>(type->array_class.load(kAcquire));
  }
  return type;
}

gc::RootCell* resolve_constant(JavaThread& thread, Class& referrer, uint16_t index) {
  const uint8_t tag = referrer.constants.tag(index);
  if (tag == JVM_CONSTANT_Class) {
    const Class* type = resolve_class(thread, referrer, index);
    return type != nullptr ? type->mirror_cell : Low<gc::RootCell>();
  }
  return resolve_once<gc::RootCell>(thread, referrer, index, [&]() -> gc::RootCell* {
    const HandleScope scope(thread);
    Object* value = tag == JVM_CONSTANT_String ? intern(thread, referrer.constants.text(index))
                                               : link_invoke_constant(thread, referrer, index);
    return thread.has_exception() ? nullptr : referrer.loader->add_root(thread, value);
  });
}

Field* resolve_field_in(JavaThread& thread, Class* referrer, Class& type, std::string_view name,
                        std::string_view descriptor) {
  Field* field = look_up_field(type, name, descriptor);
  if (field == nullptr) raise_with_message(thread, "java/lang/NoSuchFieldError", name);
  if (field == nullptr || referrer == nullptr) return field;
  if (!check_field_access(thread, *referrer, type, *field)) return nullptr;

  const Class& holder = *field->holder;
  const std::string_view disputed = constrain_descriptor(descriptor, *referrer, holder);
  if (disputed.empty()) return field;
  raise(
      thread, "java/lang/LinkageError",
      "loader constraint violation: when resolving field \"{}\" of type {}, the class loader {} of the current class, "
      "{}, and the class loader {} for the field's defining {}, {}, have different Class objects for type {} ({}; {})",
      name, dotted(disputed), referrer->loader->description(thread), referrer->external_name(),
      holder.loader->description(thread), kind_of(holder.access_flags), holder.external_name(), dotted(disputed),
      describe_delegation(thread, *referrer), describe_delegation(thread, holder));
  return nullptr;
}

Field* resolve_field(JavaThread& thread, Method& accessor, uint16_t index, bool is_static, bool is_write) {
  Class& referrer = *accessor.holder;
  const MemberReference reference = referrer.constants.member(index);
  Class* type = resolve_class(thread, referrer, reference.class_index);
  if (type == nullptr) return nullptr;
  Field* field = resolve_member_once<Field>(referrer, index, [&] {
    return resolve_field_in(thread, &referrer, *type, reference.name, reference.descriptor);
  });
  if (field == nullptr) return nullptr;
  if (field->is_static() != is_static) {
    raise(thread, kIncompatibleChange, "Expected {} field {}.{}", is_static ? "static" : "non-static",
          type->external_name(), field->name);
    return nullptr;
  }
  return !is_write || !field->is_final() || check_final_write(thread, accessor, *field) ? field : nullptr;
}

Method* resolve_method_in(JavaThread& thread, Class* referrer, Class& type, std::string_view name,
                          std::string_view descriptor, InvokeKind kind) {
  if (!check_kind_of_class(thread, type, kind)) return nullptr;
  return check_invocation(thread, referrer, type, find_accessible_method(thread, referrer, type, name, descriptor),
                          kind);
}

Method* resolve_method(JavaThread& thread, Class& referrer, uint16_t index, InvokeKind kind) {
  const MemberReference reference = referrer.constants.member(index);
  Class* type = resolve_class(thread, referrer, reference.class_index);
  if (type == nullptr || !check_kind_of_class(thread, *type, kind)) return nullptr;
  if (type->is_interface() != (referrer.constants.tag(index) == JVM_CONSTANT_InterfaceMethodref)) {
    raise(thread, kIncompatibleChange, "Method '{}' must be {}Methodref constant",
          source_method(type->external_name(), reference.name, reference.descriptor),
          type->is_interface() ? "Interface" : "");
    return nullptr;
  }
  Method* method = resolve_member_once<Method>(referrer, index, [&] {
    return find_accessible_method(thread, &referrer, *type, reference.name, reference.descriptor);
  });
  return check_invocation(thread, &referrer, *type, method, kind);
}

Method* select_interface_method(JavaThread& thread, Class& receiver, Method& resolved) {
  if (!is_subtype(receiver, *resolved.holder)) {
    raise(thread, kIncompatibleChange, "Class {} does not implement the requested interface {}",
          receiver.external_name(), resolved.holder->external_name());
    return nullptr;
  }
  if (resolved.is_private()) return &resolved;
  Method* selected = find_overrider(receiver, resolved);
  if (selected == nullptr) return select_default_method(thread, receiver, &receiver, resolved);
  if (!selected->is_public()) {
    raise(thread, kIllegalAccess, "'{}'", source_method(receiver.external_name(), resolved.name, resolved.descriptor));
  } else if (selected->is_abstract()) {
    raise_abstract_method(thread, &receiver, resolved);
  }
  return thread.has_exception() ? nullptr : selected;
}

}  // namespace winnow::vm
