#include "vm/runtime/class_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/names.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/library_classes.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/field_layout.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

BootClass object_class{"java/lang/Object"};
BootClass cloneable_class{"java/lang/Cloneable"};
BootClass serializable_class{"java/io/Serializable"};

Class& allocate_class(Loader& loader, uint32_t vtable_length) {
  Class& type = *new (loader.allocate(sizeof(Class) + vtable_length * sizeof(Low<Method>), kLowAlignment)) Class();
  type.loader = &loader;
  type.vtable_length = vtable_length;
  if (!loader.is_permanent()) type.owner = &loader.roots();
  return type;
}

template <class T, class Range>
std::span<T> copy_to(Loader& loader, const Range& items) {
  T* copy = static_cast<T*>(loader.allocate(items.size() * sizeof(T), alignof(T)));
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return {copy, items.size()};
}

std::string_view keep_name(Loader& loader, const std::string& name) {
  return {copy_to<char>(loader, name).data(), name.size()};
}

void fill_member(Member& member, Class& holder, const ParsedMember& parsed) {
  member.name = parsed.name;
  member.descriptor = parsed.descriptor;
  member.holder = &holder;
  member.access_flags = parsed.access_flags;
  member.attributes = parsed.attributes;
}

void build_fields(Class& type, const ClassParts& parts) {
  const std::vector<ParsedMember>& declared = parts.file.fields;
  const std::span<const ParsedMember> injected = injected_fields(type);
  type.fields = type.loader->allocate_array<Field>(declared.size() + injected.size());
  for (size_t i = 0; i < type.fields.size(); ++i) {
    Field& field = type.fields[i];
    field.is_injected = i >= declared.size();
    const ParsedMember& parsed = field.is_injected ? injected[i - declared.size()] : declared[i];
    fill_member(field, type, parsed);
    field.type = basic_type(field.descriptor);
    if (parts.has_vm_annotations && !parsed.annotations.empty()) apply_annotations(field, parsed.annotations);
  }
}

std::vector<Field*> contended_fields(const Class& type, const ClassParts& parts) {
  std::vector<Field*> contended;
  if (!parts.has_vm_annotations) return contended;
  const bool is_whole_class = is_contended(type.constants, parts.file.annotations);
  for (size_t i = 0; i < parts.file.fields.size(); ++i) {
    if (!type.fields[i].is_static() &&
        (is_whole_class || is_contended(type.constants, parts.file.fields[i].annotations))) {
      contended.push_back(&type.fields[i]);
    }
  }
  return contended;
}

std::span<const ExceptionHandler> read_handlers(Loader& loader, Bytes table) {
  if (table.empty()) return {};
  const auto handlers = loader.allocate_array<ExceptionHandler>(table.size() / ParsedMethod::kHandlerSize);
  const uint8_t* at = table.data();
  for (ExceptionHandler& handler : handlers) {
    handler = {read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
    at += ParsedMethod::kHandlerSize;
  }
  return handlers;
}

void build_methods(Class& type, const ClassParts& parts) {
  type.methods = type.loader->allocate_array<Method>(parts.file.methods.size());
  for (size_t i = 0; i < type.methods.size(); ++i) {
    Method& method = type.methods[i];
    const ParsedMethod& parsed = parts.file.methods[i];
    fill_member(method, type, parsed);
    method.code = parsed.code;
    method.handlers = read_handlers(*type.loader, parsed.exception_table);
    method.code_attributes = parsed.code_attributes;
    method.max_stack = parsed.max_stack;
    method.max_locals = parsed.max_locals;
    method.argument_count = method.is_static() ? 0 : 1;
    method.result_type =
        basic_type(for_each_parameter(method.descriptor, [&](std::string_view) { ++method.argument_count; }));
    method.is_hidden = type.is_hidden;
    if (parts.has_vm_annotations && !parsed.annotations.empty()) apply_annotations(method, parsed.annotations);

    if (method.is_static()) continue;
    if (type.is_interface()) {
      type.has_default_methods |= !method.is_abstract();
    } else if (method.name == "finalize" && method.descriptor == "()V") {
      type.has_finalizer = method.code.size() != 1 || method.code[0] != JVM_OPC_return;
    }
  }
}

void inherit(Class& type) {
  if (const Class* super = type.super) {
    type.kind = super->kind;
    type.strength = super->strength;
    type.owned_set_offset = super->owned_set_offset;
    type.has_finalizer = super->has_finalizer;
    type.is_cloneable = super->is_cloneable;
    type.is_magic_accessor = super->is_magic_accessor;
    type.has_default_methods = super->has_default_methods;
  }
  for (const Class* interface : type.interfaces) {
    type.is_cloneable |= interface->is_cloneable;
    type.has_default_methods |= interface->has_default_methods;
  }
}

void copy_constants(Class& type, const ClassFile& file) {
  Loader& loader = *type.loader;
  type.constants = {file.bytes.data(), copy_to<uint32_t>(loader, file.constant_offsets)};
  Atomic<uint32_t>* resolved = loader.allocate_array<Atomic<uint32_t>>(type.constants.size()).data();
  type.resolved = resolved;
  // This is the only way to name a hidden class.
  resolved[file.this_index].store(low_address(&type), kRelaxed);
}

}  // namespace

Class& build_class(Loader& loader, const ClassParts& parts) {
  const ClassFile& file = parts.file;
  Class& type = allocate_class(loader, parts.vtable.length);
  type.name =
      parts.is_hidden ? keep_name(loader, fmt::format("{}+{:#018x}", parts.name, low_address(&type))) : file.name;
  type.access_flags = file.access_flags;
  type.is_hidden = parts.is_hidden;
  type.is_trusted = parts.is_trusted;
  type.package = parts.package;
  type.super = parts.super;
  type.interfaces = copy_to<Low<Class>>(loader, parts.interfaces);
  type.class_file = file.bytes;
  type.attributes = file.attributes;
  type.major_version = file.major_version;
  type.minor_version = file.minor_version;
  type.this_index = file.this_index;
  type.is_record = file.has_record_attribute && type.is_final() && file.super_name == "java/lang/Record";

  inherit(type);
  copy_constants(type, file);
  build_fields(type, parts);
  build_methods(type, parts);
  fill_vtable(type, parts.vtable);
  mark_library_members(type);
  lay_out_instance_fields(type, contended_fields(type, parts));
  mark_library_shape(type);
  set_supertypes(type);
  for (Method& method : type.methods) prepare_for_calls(method);
  return type;
}

Class& build_array_class(Class& component) {
  Loader& loader = *component.loader;
  Class& object = *object_class.peek();
  Class& type = allocate_class(loader, object.vtable_length);
  std::copy_n(object.vtable(), object.vtable_length, type.vtable());

  const BasicType element = component.primitive_type;
  type.kind = component.is_primitive() ? ShapeKind::kPrimitiveArray : ShapeKind::kReferenceArray;
  type.base_size = array_base_offset(element);
  type.element_shift = size_shift(element);
  type.name = keep_name(loader, component.is_primitive() ? fmt::format("[{}", static_cast<char>(element))
                                : component.is_array()   ? fmt::format("[{}", component.name)
                                                         : fmt::format("[L{};", component.name));
  type.access_flags = (component.access_flags & JVM_ACC_PUBLIC) | JVM_ACC_FINAL | JVM_ACC_ABSTRACT;
  type.is_cloneable = true;
  type.package = component.package;
  type.super = &object;
  type.component = &component;
  type.interfaces = copy_to<Low<Class>>(loader, std::array{cloneable_class.peek(), serializable_class.peek()});
  type.state.store(ClassState::kInitialized, kRelaxed);
  set_supertypes(type);
  return type;
}

Class& build_primitive_class(BasicType type) {
  Class& primitive = allocate_class(Loader::boot(), 0);
  const char descriptor = static_cast<char>(type);
  primitive.name = keep_name(Loader::boot(), source_type({&descriptor, 1}));
  primitive.primitive_type = type;
  primitive.access_flags = JVM_ACC_PUBLIC | JVM_ACC_FINAL | JVM_ACC_ABSTRACT;
  primitive.package = object_class.peek()->package;
  primitive.state.store(ClassState::kInitialized, kRelaxed);
  set_supertypes(primitive);
  return primitive;
}

}  // namespace winnow::vm
