// The verifier's types and their lattice (JVMS 4.10.1.2).
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/verifier/verifier.h"

namespace winnow::vm::verifier {

// Thrown by a failed check. type_check catches it, and adds where it happened.
struct Rejection {
  std::string message;
  std::string reason = {};
  std::string_view error_class = "java/lang/VerifyError";
};

// What one local variable or one word of the operand stack holds.
struct Type {
  enum Kind : uint8_t {
    kTop,
    kInt,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kNamed,          // a class or an array; `detail` is its number in the TypeSystem
    kUninitialized,  // `detail` is the bci of its `new`
    kSecondHalf,     // follows each long and double
  };

  constexpr Type(Kind type_kind = kTop, uint32_t type_detail = 0) : kind(type_kind), detail(type_detail) {}
  bool operator==(const Type&) const = default;

  bool is_wide() const { return kind == kLong || kind == kDouble; }
  bool is_reference() const { return kind >= kNull && kind <= kUninitialized; }

  Kind kind : 8;
  uint32_t detail : 24;
};

class TypeSystem {
 public:
  TypeSystem(const ClassFile& file, std::string_view own_name, ClassHierarchy& hierarchy);

  Type named(std::string_view name);
  Type of_descriptor(std::string_view field_descriptor);
  Type of_basic_type(BasicType type) const;  // a reference is an Object
  Type of_class_constant(uint16_t index);
  Type array_of(Type component);

  std::string_view name(Type type) const { return type.kind == Type::kNamed ? names_[type.detail] : ""; }
  bool is_array(Type type) const { return name(type).starts_with('['); }
  std::string describe(Type type) const;

  // May load classes. As the specification has it, any class is assignable to any interface.
  bool is_assignable(Type from, Type to) { return from == to || to == Type::kTop || is_wider(from, to); }

  Type current() const { return current_; }
  Type object() const { return object_; }
  ClassHierarchy& hierarchy() const { return hierarchy_; }

 private:
  bool is_wider(Type from, Type to);
  bool is_name_assignable(std::string_view from, std::string_view to);

  ConstantPool constants_;
  ClassHierarchy& hierarchy_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, uint32_t> numbers_;
  std::deque<std::string> made_names_;
  std::vector<Type> class_constants_;
  Type current_;
  Type object_;
};

}  // namespace winnow::vm::verifier
