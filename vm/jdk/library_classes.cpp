#include "vm/jdk/library_classes.h"

#include <algorithm>
#include <array>

#include "vm/classfile/annotations.h"
#include "vm/jdk/builtins.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr ParsedMember injected(std::string_view name, std::string_view descriptor) {
  return {name, descriptor, JVM_ACC_PRIVATE, nullptr, {}};
}

constexpr std::array kClassFields{injected("vmClass", "I"), injected("vmRoots", "I"), injected("vmExtension", "J"),
                                  injected("protectionDomain", "Ljava/lang/Object;"),
                                  injected("signers", "[Ljava/lang/Object;")};
constexpr std::array kClassLoaderFields{injected("vmLoader", "J"), injected("vmRoots", "I")};
constexpr std::array kModuleFields{injected("vmModule", "J")};
constexpr std::array kMemberNameFields{injected("vmTarget", "I")};

constexpr auto kCoreClassNames = std::to_array<std::string_view>({
    "java/lang/Cloneable",
    "java/lang/String",
    "java/lang/ClassLoader",
    "java/lang/Module",
    "java/lang/System",
    "java/lang/Thread",
    "java/lang/ThreadGroup",
    "java/lang/Throwable",
    "java/lang/ref/SoftReference",
    "java/lang/ref/WeakReference",
    "java/lang/ref/FinalReference",
    "java/lang/ref/PhantomReference",
});

// Empty for any class that is not the boot loader's.
std::string_view library_name(const Class& type) { return type.loader->is_boot() ? type.name : std::string_view(); }

Field& field_named(const Class& type, std::string_view name) {
  return *std::ranges::find(type.fields, name, &Field::name);
}

// JVMS 2.9.3.
void mark_signature_polymorphic_methods(Class& type) {
  type.has_polymorphic_methods = true;
  for (Method& method : type.methods) {
    method.is_signature_polymorphic = method.is_native() && (method.access_flags & JVM_ACC_VARARGS) != 0 &&
                                      method.descriptor.starts_with("([Ljava/lang/Object;)");
  }
}

}  // namespace

std::span<const std::string_view> core_class_names() { return kCoreClassNames; }

std::span<const ParsedMember> injected_fields(const Class& type) {
  const std::string_view name = library_name(type);
  if (name == "java/lang/Class") return kClassFields;
  if (name == "java/lang/ClassLoader") return kClassLoaderFields;
  if (name == "java/lang/Module") return kModuleFields;
  if (name == "java/lang/invoke/MemberName") return kMemberNameFields;
  return {};
}

void apply_annotations(Field& field, Bytes annotations) {
  for_each_annotation(field.holder->constants, annotations, [&](std::string_view annotation) {
    if (annotation == "Ljdk/internal/vm/annotation/Stable;") field.is_stable = true;
  });
}

void apply_annotations(Method& method, Bytes annotations) {
  for_each_annotation(method.holder->constants, annotations, [&](std::string_view annotation) {
    if (annotation == "Ljdk/internal/vm/annotation/IntrinsicCandidate;") method.is_intrinsic_candidate = true;
    if (annotation == "Ljdk/internal/vm/annotation/ForceInline;") method.force_inline = true;
    if (annotation == "Ljdk/internal/vm/annotation/DontInline;") method.dont_inline = true;
    if (annotation == "Ljdk/internal/vm/annotation/Hidden;") method.is_hidden = true;
    if (annotation == "Ljdk/internal/reflect/CallerSensitive;") method.is_caller_sensitive = true;
    if (annotation == "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;") method.is_scoped = true;
    if (annotation == "Ljava/lang/invoke/LambdaForm$Compiled;") method.is_lambda_form = method.is_hidden = true;
  });
}

bool is_contended(const ConstantPool& constants, Bytes annotations) {
  bool is_found = false;
  for_each_annotation(constants, annotations, [&](std::string_view annotation) {
    is_found |= annotation == "Ljdk/internal/vm/annotation/Contended;";
  });
  return is_found;
}

void mark_library_members(Class& type) {
  const std::string_view name = library_name(type);
  if (name == "java/lang/Cloneable") type.is_cloneable = true;
  if (name == "jdk/internal/reflect/MagicAccessorImpl") type.is_magic_accessor = true;
  if (name == "java/lang/ref/Reference") field_named(type, "referent").is_referent = true;
  if (name == "java/lang/invoke/MemberName") field_named(type, "vmTarget").is_stable = true;
  if (name == "java/lang/invoke/MethodHandle" || name == "java/lang/invoke/VarHandle") {
    mark_signature_polymorphic_methods(type);
  }
  if (!name.empty() || type.name == kMeasurementClass) install_builtins(type);
}

void mark_library_shape(Class& type) {
  const std::string_view name = library_name(type);
  if (name == "java/lang/ref/Reference") type.kind = ShapeKind::kReference;
  if (name == "java/lang/ref/SoftReference") type.strength = Strength::kSoft;
  if (name == "java/lang/ref/WeakReference") type.strength = Strength::kWeak;
  if (name == "java/lang/ref/FinalReference") type.strength = Strength::kFinal;
  if (name == "java/lang/ref/PhantomReference") type.strength = Strength::kPhantom;
  if (name == "java/lang/Class" || name == "java/lang/ClassLoader") {
    type.owned_set_offset = field_named(type, "vmRoots").offset;
  }
  if (name == "java/lang/Class") {
    type.kind = ShapeKind::kExtended;
    type.extension_offset = field_named(type, "vmExtension").offset;
  }
}

}  // namespace winnow::vm
