// A loaded class, interface, array class or primitive type. It is the Shape that its instances' headers name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gc/api/roots.h"
#include "memory/object.h"
#include "vm/classfile/constant_pool.h"
#include "vm/runtime/member.h"

namespace winnow::vm {

class Loader;
struct DispatchTable;

enum class ClassState : uint8_t { kLoaded, kLinked, kBeingInitialized, kInitialized, kErroneous };

struct Class : Shape {
  static constexpr unsigned kDisplaySize = 8;

  // Subtype tests, which compiled code repeats; set_supertypes (subtyping.h) fills them in.
  Low<const Class> display[kDisplaySize];  // the superclass at each depth, itself included (Cohen's display)
  Low<const uint32_t> supertypes;          // a hash set of its interfaces and deeper superclasses
  uint32_t supertypes_mask = 0;
  uint32_t depth = 0;
  Atomic<uint32_t> dispatch_table;  // the low address of its interface calls' targets; owned by dispatch.h

  Atomic<ClassState> state;  // arrays and primitives are born initialised
  uint16_t access_flags = 0;
  bool is_hidden = false;
  bool is_record = false;
  bool has_finalizer = false;  // overrides finalize() with a body that is not empty
  bool is_cloneable = false;
  BasicType primitive_type = BasicType::kReference;  // otherwise this is int.class or the like
  Low<Class> super;                                  // null for Object and primitives; Object for interfaces and arrays
  Low<Class> component;                              // arrays only
  Low<gc::RootCell> mirror_cell;
  Atomic<uint32_t> array_class;  // low address, once it has been made
  uint32_t vtable_length = 0;

  // "java/lang/String", "[I" or "int". A hidden class has its suffix: "p/C+0x1234", which Java shows as "p.C/0x1234".
  std::string_view name;
  // Owns its metadata and roots. A hidden class that can be unloaded by itself has a Loader of its own.
  Loader* loader = nullptr;
  std::span<Low<Class>> interfaces;  // direct
  std::span<Field> fields;           // declared, in class-file order, then the injected ones
  std::span<Method> methods;         // declared, in class-file order
  ConstantPool constants;
  const uint8_t* attributes = nullptr;  // the class's attributes_count
  uint16_t major_version = 0;
  uint16_t minor_version = 0;

  // Follows the Class in memory; complete once the class is linked. It holds methods of classes only: a call that
  // resolves to an interface's method goes through the dispatch table.
  Low<Method>* vtable() const { return reinterpret_cast<Low<Method>*>(const_cast<Class*>(this) + 1); }

  bool is_interface() const { return (access_flags & JVM_ACC_INTERFACE) != 0; }
  bool is_abstract() const { return (access_flags & JVM_ACC_ABSTRACT) != 0; }
  bool is_final() const { return (access_flags & JVM_ACC_FINAL) != 0; }  // as are all arrays, by their flags
  bool is_public() const { return (access_flags & JVM_ACC_PUBLIC) != 0; }
  bool is_array() const { return component != nullptr; }
  bool is_primitive() const { return primitive_type != BasicType::kReference; }
  bool is_initialized() const { return state.load(kAcquire) == ClassState::kInitialized; }

  // Declared in this very class.
  Field* find_field(std::string_view field_name, std::string_view descriptor) const;
  Method* find_method(std::string_view method_name, std::string_view descriptor) const;

  // The body of a named attribute in `attribute_list` (this class's, or a member's); its data() is null if absent.
  Bytes find_attribute(const uint8_t* attribute_list, std::string_view attribute_name) const;

  std::string_view package_name() const;  // "java/lang"
  std::string external_name() const;      // as Class.getName() gives it
};

inline Class& class_of(const Object* object) { return const_cast<Class&>(static_cast<const Class&>(object->shape())); }

// Its java.lang.Class, which also holds its static fields. No safepoint.
Object* mirror_of(JavaThread& thread, const Class& type);
Class& class_of_mirror(const Object* mirror);

}  // namespace winnow::vm
