// The natives of java.lang.Class that describe the class itself. reflection.cpp has those for its members.
#include <algorithm>
#include <optional>

#include "vm/jdk/builtins.h"
#include "vm/jdk/class_attributes.h"
#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/resolution.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

BootField mirror_name{"java/lang/Class", "name"};
BootField mirror_signers{"java/lang/Class", "signers"};
BootField mirror_protection_domain{"java/lang/Class", "protectionDomain"};

constexpr uint16_t kClassFlags = JVM_ACC_PUBLIC | JVM_ACC_FINAL | JVM_ACC_SUPER | JVM_ACC_INTERFACE | JVM_ACC_ABSTRACT |
                                 JVM_ACC_SYNTHETIC | JVM_ACC_ANNOTATION | JVM_ACC_ENUM;
constexpr uint16_t kVisibility = JVM_ACC_PUBLIC | JVM_ACC_PRIVATE | JVM_ACC_PROTECTED;
constexpr uint16_t kUninstantiable = JVM_ACC_ABSTRACT | JVM_ACC_FINAL;

// An entry of the InnerClasses attribute.
struct InnerClass {
  uint16_t inner_index, outer_index, name_index, flags;
};

std::vector<InnerClass> inner_classes(const Class& type) {
  AttributeReader reader(type, type.attributes, "InnerClasses");
  std::vector<InnerClass> entries(reader.u2());
  for (InnerClass& entry : entries) entry = {reader.u2(), reader.u2(), reader.u2(), reader.u2()};
  return entries;
}

bool names_itself(const Class& type, uint16_t index) {
  return index != 0 && (index == type.this_index || type.constants.text(index) == type.name);
}

std::optional<InnerClass> own_entry(const Class& type) {
  for (const InnerClass& entry : inner_classes(type)) {
    if (names_itself(type, entry.inner_index)) return entry;
  }
  return std::nullopt;
}

// Both classes must tell the same story.
bool check_nesting(JavaThread& thread, const Class& outer, const Class& inner) {
  const auto agrees = [&](const InnerClass& entry) {
    return entry.outer_index != 0 && outer.constants.text(entry.inner_index) == inner.name &&
           names_itself(outer, entry.outer_index);
  };
  if (std::ranges::any_of(inner_classes(outer), agrees)) return true;
  raise(thread, "java/lang/IncompatibleClassChangeError", "{} and {} disagree on InnerClasses attribute",
        outer.external_name(), inner.external_name());
  return false;
}

int32_t compute_modifiers(const Class& type) {
  if (type.is_primitive()) return JVM_ACC_PUBLIC | kUninstantiable;
  if (type.is_array()) return (compute_modifiers(type.element()) & kVisibility) | kUninstantiable;
  const std::optional<InnerClass> entry = own_entry(type);
  const int32_t flags =
      entry ? entry->flags & (kClassFlags | kVisibility | JVM_ACC_STATIC) : type.access_flags & kClassFlags;
  return flags & ~JVM_ACC_SUPER;
}

int32_t modifiers(JavaThread& /*thread*/, const Class& type) {
  if (type.known_modifiers.load(kRelaxed) == 0) type.known_modifiers.store(compute_modifiers(type) + 1, kRelaxed);
  return static_cast<int32_t>(type.known_modifiers.load(kRelaxed) - 1);
}

int32_t access_flags(JavaThread& /*thread*/, const Class& type) {
  return type.is_primitive() ? JVM_ACC_PUBLIC | kUninstantiable : type.access_flags & kClassFlags;
}

bool is_interface(JavaThread& /*thread*/, const Class& type) { return type.is_interface(); }
bool is_array(JavaThread& /*thread*/, const Class& type) { return type.is_array(); }
bool is_primitive(JavaThread& /*thread*/, const Class& type) { return type.is_primitive(); }
bool is_hidden(JavaThread& /*thread*/, const Class& type) { return type.is_hidden; }
bool is_record(JavaThread& /*thread*/, const Class& type) { return type.is_record; }
bool has_instance(JavaThread& /*thread*/, const Class& type, Object* object) { return is_instance(object, type); }

bool is_assignable_from(JavaThread& thread, const Class& type, Object* other) {
  if (other == nullptr) {
    raise_null_pointer(thread);
    return false;
  }
  const Class& source = class_of_mirror(other);
  return source.is_primitive() || type.is_primitive() ? &source == &type : is_subtype(source, type);
}

Object* superclass(JavaThread& thread, const Class& type) {
  return type.is_interface() ? nullptr : mirror_or_null(thread, type.super);
}

Object* interfaces(JavaThread& thread, const Class& type) {
  return new_array_of(thread, class_class, type.interfaces.size(),
                      [&](size_t index) { return mirror_of(thread, *type.interfaces[index]); });
}

Object* signers(JavaThread& thread, Object* mirror) {
  const Handle array = thread.handle(mirror_signers.load(thread, mirror));
  return array ? clone_object(thread, array) : nullptr;
}

void set_signers(JavaThread& thread, Object* mirror, Object* array) {
  const Class& type = class_of_mirror(mirror);
  if (!type.is_primitive() && !type.is_array()) mirror_signers.store(thread, mirror, array);
}

Object* protection_domain(JavaThread& thread, const Class& type) {
  return type.is_array() ? nullptr : mirror_protection_domain.load(thread, mirror_of(thread, type));
}

Object* declared_classes(JavaThread& thread, Class& type) {
  std::vector<Class*> members;
  for (const InnerClass& entry : inner_classes(type)) {
    if (!names_itself(type, entry.outer_index)) continue;
    members.push_back(resolve_class(thread, type, entry.inner_index));
    RETURN_IF_EXCEPTION(thread, nullptr);
  }
  return new_class_array(thread, members);
}

Object* declaring_class(JavaThread& thread, Class& type) {
  const std::optional<InnerClass> entry = own_entry(type);
  if (!entry || entry->outer_index == 0) return nullptr;
  const Class* outer = resolve_class(thread, type, entry->outer_index);
  return outer != nullptr && check_nesting(thread, *outer, type) ? mirror_of(thread, *outer) : nullptr;
}

Object* simple_binary_name(JavaThread& thread, const Class& type) {
  const std::optional<InnerClass> entry = own_entry(type);
  return entry && entry->name_index != 0 ? intern(thread, type.constants.utf8(entry->name_index)) : nullptr;
}

// The enclosing class, and then the method's name and descriptor or two nulls.
Object* enclosing_method(JavaThread& thread, Class& type) {
  AttributeReader reader(type, type.attributes, "EnclosingMethod");
  const uint16_t class_index = reader.u2();
  const uint16_t method_index = reader.u2();
  if (class_index == 0) return nullptr;
  const ConstantPool& pool = type.constants;
  return new_array_of(thread, object_class, 3, [&](size_t index) -> Object* {
    if (index == 0) return mirror_or_null(thread, resolve_class(thread, type, class_index));
    if (method_index == 0) return nullptr;
    return intern(thread, pool.utf8(index == 1 ? pool.first_operand(method_index) : pool.second_operand(method_index)));
  });
}

Object* generic_signature(JavaThread& thread, const Class& type) {
  const std::string_view signature = text_attribute(type, type.attributes, "Signature");
  return signature.data() != nullptr ? new_string(thread, signature) : nullptr;
}

Object* annotations(JavaThread& thread, const Class& type) {
  return new_byte_array(thread, raw_attribute(type, type.attributes, kAnnotations));
}

Object* type_annotations(JavaThread& thread, const Class& type) {
  return new_byte_array(thread, raw_attribute(type, type.attributes, kTypeAnnotations));
}

// Appends the classes in a list attribute. Those that cannot be loaded are left out, unless the VM is at fault.
bool resolve_listed(JavaThread& thread, Class& type, std::string_view attribute, std::vector<Class*>& classes) {
  for (const uint16_t index : AttributeReader(type, type.attributes, attribute).indices()) {
    if (Class* listed = resolve_class(thread, type, index)) classes.push_back(listed);
    if (pending_exception_is(thread, "java/lang/VirtualMachineError")) return false;
    thread.take_exception();
  }
  return true;
}

Object* nest_host_mirror(JavaThread& thread, Class& type) { return mirror_of(thread, nest_host(thread, type)); }

bool are_nestmates(JavaThread& thread, Class& first, Class& second) {
  return &nest_host(thread, first) == &nest_host(thread, second);
}

Object* nest_members(JavaThread& thread, Class& type) {
  Class& host = nest_host(thread, type);
  std::vector<Class*> members{&host};
  if (!resolve_listed(thread, host, "NestMembers", members)) return nullptr;
  std::erase_if(members, [&](Class* member) { return &nest_host(thread, *member) != &host; });
  return new_class_array(thread, members);
}

Object* permitted_subclasses(JavaThread& thread, Class& type) {
  constexpr uint16_t kFirstSealedVersion = 61;
  constexpr std::string_view kAttribute = "PermittedSubclasses";
  if (type.major_version < kFirstSealedVersion || !AttributeReader(type, type.attributes, kAttribute).is_present()) {
    return nullptr;
  }
  std::vector<Class*> permitted;
  return resolve_listed(thread, type, kAttribute, permitted) ? new_class_array(thread, permitted) : nullptr;
}

const BuiltinTable class_table{"java/lang/Class",
                               {{"isInstance", "(Ljava/lang/Object;)Z", builtin<has_instance>, kLeaf},
                                {"isAssignableFrom", "(Ljava/lang/Class;)Z", builtin<is_assignable_from>},
                                {"isInterface", "()Z", builtin<is_interface>, kLeaf},
                                {"isArray", "()Z", builtin<is_array>, kLeaf},
                                {"isPrimitive", "()Z", builtin<is_primitive>, kLeaf},
                                {"isHidden", "()Z", builtin<is_hidden>, kLeaf},
                                {"getModifiers", "()I", builtin<modifiers>, kLeaf},
                                {"getSuperclass", "()Ljava/lang/Class;", builtin<superclass>, kLeaf}}};
const BuiltinTable reflection_table{"jdk/internal/reflect/Reflection",
                                    {{"getClassAccessFlags", "(Ljava/lang/Class;)I", builtin<access_flags>, kLeaf}}};

}  // namespace

Object* class_name_string(JavaThread& thread, const Class& type) {
  if (Object* known = mirror_name.load(thread, mirror_of(thread, type))) return known;
  Object* name = intern(thread, type.external_name());
  if (name != nullptr) mirror_name.store(thread, mirror_of(thread, type), name);
  return name;
}

JVM_EXPORT jobject JVM_InitClassName(JNIEnv* env, jclass type) { return enter<class_name_string>(env, type); }
JVM_EXPORT jint JVM_GetClassModifiers(JNIEnv* env, jclass type) { return enter<modifiers>(env, type); }
JVM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass type) { return enter<access_flags>(env, type); }
JVM_EXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass type) { return enter<is_interface>(env, type); }
JVM_EXPORT jboolean JVM_IsArrayClass(JNIEnv* env, jclass type) { return enter<is_array>(env, type); }
JVM_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv* env, jclass type) { return enter<is_primitive>(env, type); }
JVM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass type) { return enter<is_hidden>(env, type); }
JVM_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass type) { return enter<is_record>(env, type); }
JVM_EXPORT jobject JVM_GetClassInterfaces(JNIEnv* env, jclass type) { return enter<interfaces>(env, type); }
JVM_EXPORT jobject JVM_GetClassSigners(JNIEnv* env, jclass type) { return enter<signers>(env, type); }
JVM_EXPORT void JVM_SetClassSigners(JNIEnv* env, jclass type, jobject array) { enter<set_signers>(env, type, array); }
JVM_EXPORT jobject JVM_GetProtectionDomain(JNIEnv* env, jclass type) { return enter<protection_domain>(env, type); }
JVM_EXPORT jobject JVM_GetDeclaredClasses(JNIEnv* env, jclass type) { return enter<declared_classes>(env, type); }
JVM_EXPORT jobject JVM_GetDeclaringClass(JNIEnv* env, jclass type) { return enter<declaring_class>(env, type); }
JVM_EXPORT jobject JVM_GetSimpleBinaryName(JNIEnv* env, jclass type) { return enter<simple_binary_name>(env, type); }
JVM_EXPORT jobject JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass type) { return enter<enclosing_method>(env, type); }
JVM_EXPORT jobject JVM_GetClassSignature(JNIEnv* env, jclass type) { return enter<generic_signature>(env, type); }
JVM_EXPORT jobject JVM_GetClassAnnotations(JNIEnv* env, jclass type) { return enter<annotations>(env, type); }
JVM_EXPORT jobject JVM_GetClassTypeAnnotations(JNIEnv* env, jclass type) { return enter<type_annotations>(env, type); }
JVM_EXPORT jobject JVM_GetNestHost(JNIEnv* env, jclass type) { return enter<nest_host_mirror>(env, type); }
JVM_EXPORT jobject JVM_GetNestMembers(JNIEnv* env, jclass type) { return enter<nest_members>(env, type); }
JVM_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass first, jclass second) {
  return enter<are_nestmates>(env, first, second);
}
JVM_EXPORT jobject JVM_GetPermittedSubclasses(JNIEnv* env, jclass type) {
  return enter<permitted_subclasses>(env, type);
}

}  // namespace winnow::vm
