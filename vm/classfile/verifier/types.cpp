#include "vm/classfile/verifier/types.h"

#include <fmt/core.h>

namespace winnow::vm::verifier {
namespace {

bool answer(std::optional<bool> reply) {
  if (!reply) throw Rejection{{}, {}, {}};
  return *reply;
}

std::string_view class_name_in(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

}  // namespace

TypeSystem::TypeSystem(const ClassFile& file, std::string_view own_name, ClassHierarchy& hierarchy)
    : constants_(file.constants()),
      hierarchy_(hierarchy),
      class_constants_(constants_.size()),
      current_(named(own_name)),
      object_(named("java/lang/Object")) {
  class_constants_[file.this_index] = current_;
}

Type TypeSystem::named(std::string_view name) {
  const auto [entry, is_new] = numbers_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  return {Type::kNamed, entry->second};
}

Type TypeSystem::of_descriptor(std::string_view field_descriptor) {
  const BasicType type = basic_type(field_descriptor);
  return type == BasicType::kReference ? named(class_name_in(field_descriptor)) : of_basic_type(type);
}

Type TypeSystem::of_basic_type(BasicType type) const {
  switch (type) {
    case BasicType::kReference: return object_;
    case BasicType::kLong: return Type::kLong;
    case BasicType::kDouble: return Type::kDouble;
    case BasicType::kFloat: return Type::kFloat;
    default: return Type::kInt;
  }
}

Type TypeSystem::of_class_constant(uint16_t index) {
  Type& type = class_constants_[index];
  if (type == Type::kTop) type = named(constants_.text(index));
  return type;
}

Type TypeSystem::array_of(Type component) {
  std::string text = is_array(component) ? fmt::format("[{}", name(component)) : fmt::format("[L{};", name(component));
  return numbers_.contains(text) ? named(text) : named(made_names_.emplace_back(std::move(text)));
}

std::string TypeSystem::describe(Type type) const {
  switch (type.kind) {
    case Type::kTop: return "top";
    case Type::kInt: return "integer";
    case Type::kFloat: return "float";
    case Type::kDouble: return "double";
    case Type::kLong: return "long";
    case Type::kNull: return "null";
    case Type::kUninitializedThis: return "uninitializedThis";
    case Type::kNamed: return fmt::format("'{}'", name(type));
    case Type::kUninitialized: return fmt::format("uninitialized {}", uint32_t{type.detail});
    default: return "second half of a long or double";
  }
}

bool TypeSystem::is_wider(Type from, Type to) {
  if (to.kind != Type::kNamed) return false;
  return from == Type::kNull || (from.kind == Type::kNamed && is_name_assignable(name(from), name(to)));
}

bool TypeSystem::is_name_assignable(std::string_view from, std::string_view to) {
  if (from == to || to == "java/lang/Object") return true;
  if (!from.starts_with('[')) {
    return !to.starts_with('[') && (answer(hierarchy_.is_interface(to)) || answer(hierarchy_.is_subclass(from, to)));
  }
  if (!to.starts_with('[')) return to == "java/lang/Cloneable" || to == "java/io/Serializable";
  from.remove_prefix(1);
  to.remove_prefix(1);
  return basic_type(from) == BasicType::kReference && basic_type(to) == BasicType::kReference &&
         is_name_assignable(class_name_in(from), class_name_in(to));
}

}  // namespace winnow::vm::verifier
