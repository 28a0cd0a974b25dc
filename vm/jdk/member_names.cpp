// The natives of java.lang.invoke.MethodHandleNatives.
#include "vm/jdk/member_names.h"

#include <algorithm>
#include <map>

#include "threads/mutex.h"
#include "vm/jdk/boxing.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/reflection.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/access_control.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kMemberName = "java/lang/invoke/MemberName";
constexpr std::string_view kMethodHandle = "java/lang/invoke/MethodHandle";

BootField member_class{kMemberName, "clazz"};
BootField member_simple_name{kMemberName, "name"};
BootField member_type{kMemberName, "type"};
BootField member_flags{kMemberName, "flags"};
BootField type_result{"java/lang/invoke/MethodType", "rtype"};
BootField type_parameters{"java/lang/invoke/MethodType", "ptypes"};
BootField call_site_target{"java/lang/invoke/CallSite", "target"};
BootClass reflected_field_class{"java/lang/reflect/Field"};

// MemberName.flags holds these above the member's access flags.
constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kCallerSensitive = 0x100000;
constexpr int32_t kTrustedFinal = 0x200000;
constexpr int kKindShift = 24;

constexpr int32_t kPublicLookup = 0x20;  // Lookup.UNCONDITIONAL

int32_t reference_kind(const Object* member) { return member_flags.in<int32_t>(member) >> kKindShift & 0xF; }
bool is_field(const Object* member) { return (member_flags.in<int32_t>(member) & kIsField) != 0; }

void bind(JavaThread& thread, Object* member, const Member& target, const Class& holder, int32_t kind, int32_t flags) {
  member_flags.in<int32_t>(member) = target.access_flags | flags | kind << kKindShift;
  member_name_target.in<uint32_t>(member) = low_address(&target);
  member_class.store(thread, member, mirror_of(thread, holder));
}

// `named` is the class in which the method was looked up.
void bind_method(JavaThread& thread, Object* member, const Method& method, const Class& named, bool is_special) {
  const Class* holder = method.holder;
  int32_t kind = JVM_REF_invokeVirtual;
  if (method.is_static()) {
    kind = JVM_REF_invokeStatic;
  } else if (is_special || method.is_statically_bound()) {
    kind = JVM_REF_invokeSpecial;
  } else if (named.is_interface() && holder->is_interface()) {
    kind = JVM_REF_invokeInterface;
  } else if (holder->is_interface()) {
    holder = &named;  // the class library expects a class wherever the call is virtual
  }
  const int32_t flags = method.is_constructor() ? kIsConstructor : kIsMethod;
  bind(thread, member, method, *holder, kind, flags | (method.is_caller_sensitive ? kCallerSensitive : 0));
}

void bind_field(JavaThread& thread, Object* member, const Field& field, bool is_setter) {
  const int32_t getter = field.is_static() ? JVM_REF_getStatic : JVM_REF_getField;
  const int32_t setter = field.is_static() ? JVM_REF_putStatic : JVM_REF_putField;
  bind(thread, member, field, *field.holder, is_setter ? setter : getter,
       kIsField | (is_trusted_final(field) ? kTrustedFinal : 0));
}

// Of a String, a Class or a MethodType.
std::string descriptor_of(JavaThread& thread, Object* type) {
  if (string_class.has_instance(type)) return string_text(thread, type);
  if (class_class.has_instance(type)) {
    const Class& named = class_of_mirror(type);
    if (named.is_primitive()) return {static_cast<char>(named.primitive_type)};
    return named.is_array() ? std::string(named.name) : fmt::format("L{};", named.name);
  }
  std::string descriptor = "(";
  Object* parameters = type_parameters.load(thread, type);
  for (int32_t index = 0; index < parameters->length(); ++index) {
    descriptor += descriptor_of(thread, load_element(thread, parameters, index));
  }
  return descriptor + ')' + descriptor_of(thread, type_result.load(thread, type));
}

void resolve_method_name(JavaThread& thread, Handle member, Class* caller, bool is_public_lookup, Class& named,
                         std::string_view name, std::string_view descriptor) {
  const InvokeKind kind = invoke_kind(reference_kind(member.get()));
  const Method* method = find_linker(named, name, descriptor);
  // A public lookup has only a nominal caller, whose loader must not be constrained.
  if (method == nullptr)
    method = resolve_method_in(thread, is_public_lookup ? nullptr : caller, named, name, descriptor, kind);
  if (method == nullptr || (is_public_lookup && !check_method_access(thread, *caller, named, *method))) return;
  // The class library spins the other polymorphic methods itself.
  if (method->is_signature_polymorphic) return raise_with_message(thread, "java/lang/NoSuchMethodError", name);
  bind_method(thread, member.get(), *method, named, kind == InvokeKind::kSpecial);
}

Object* resolve(JavaThread& thread, Handle member, Handle caller_mirror, int32_t lookup_mode, bool is_speculative) {
  if (member_name_target.in<uint32_t>(member.get()) != 0) return member.get();
  const Handle mirror = thread.handle(member_class.load(thread, member.get()));
  Object* name_string = member_simple_name.load(thread, member.get());
  Object* type = member_type.load(thread, member.get());
  if (!mirror || name_string == nullptr || type == nullptr) {
    raise(thread, "java/lang/IllegalArgumentException", "nothing to resolve");
    return nullptr;
  }
  const std::string name = string_text(thread, name_string);
  const std::string descriptor = descriptor_of(thread, type);
  Class& named = class_of_mirror(mirror.get());
  Class* caller = caller_mirror ? &class_of_mirror(caller_mirror.get()) : nullptr;

  if (named.is_primitive() || name == "<clinit>") {
    is_field(member.get()) ? raise(thread, "java/lang/NoSuchFieldError", "field resolution failed")
                           : raise(thread, "java/lang/NoSuchMethodError", "method resolution failed");
  } else if (!named.is_array() && !link_class(thread, named)) {
    return nullptr;
  } else if (!is_field(member.get())) {
    resolve_method_name(thread, member, caller, caller != nullptr && (lookup_mode & kPublicLookup) != 0, named, name,
                        descriptor);
  } else if (const Field* field = resolve_field_in(thread, nullptr, named, name, descriptor)) {
    // The class library checks access to fields.
    bind_field(thread, member.get(), *field, reference_kind(member.get()) >= JVM_REF_putField);
  }
  if (!thread.has_exception()) return member.get();
  if (is_speculative && pending_exception_is(thread, "java/lang/LinkageError")) thread.take_exception();
  return nullptr;
}

void bind_to_reflected(JavaThread& thread, Object* member, Object* reflected) {
  if (reflected_field_class.has_instance(reflected))
    return bind_field(thread, member, reflected_field(thread, reflected), false);
  const Method& method = reflected_method(thread, reflected);
  if (!method.is_signature_polymorphic) bind_member_name(thread, member, method);
}

void expand(JavaThread& thread, Handle member) {
  if (member_name_target.in<uint32_t>(member.get()) == 0)
    return raise(thread, "java/lang/InternalError", "nothing to expand");
  const auto& target = target_of<Member>(member.get());
  const auto is_missing = [&](BootField& field) { return field.load(thread, member.get()) == nullptr; };
  ObjectBuilder builder(thread, member);
  if (is_missing(member_class)) builder.set_mirror(member_class, *target.holder);
  if (is_missing(member_simple_name)) builder.set_interned(member_simple_name, target.name);
  if (is_missing(member_type)) builder.set_interned(member_type, target.descriptor);
}

int64_t field_offset(JavaThread& /*thread*/, Object* member) { return target_of<Field>(member).offset; }
Object* field_base(JavaThread& thread, Object* member) { return mirror_of(thread, *target_of<Field>(member).holder); }

// For the class library's assertions: an index, which is negative for a direct call, and an owner.
Object* describe(JavaThread& thread, Handle member) {
  const int32_t kind = reference_kind(member.get());
  const bool is_dispatched = kind == JVM_REF_invokeVirtual || kind == JVM_REF_invokeInterface;
  const int64_t index = is_field(member.get()) ? field_offset(thread, member.get()) : is_dispatched ? 0 : -1;
  return new_array_of(thread, object_class, 2, [&](size_t position) {
    if (position == 0) return Primitive{BasicType::kLong, Value::of(index)}.box(thread);
    return is_field(member.get()) ? field_base(thread, member.get()) : member.get();
  });
}

// Compiled code reads a call site's target afresh, so nothing depends on the old one.
void set_target(JavaThread& thread, Object* site, Object* target) {
  call_site_target.store(thread, site, target);
  fence(kSeqCst);
}
void forget_dependents(JavaThread& /*thread*/) {}

// The VM offers no constants for the class library to compare with its own.
int32_t named_constant(JavaThread& /*thread*/) { return 0; }

template <bool kExact>
void refuse_reflective_call(JavaThread& thread) {
  raise(thread, "java/lang/UnsupportedOperationException", "MethodHandle.{} cannot be invoked reflectively",
        kExact ? "invokeExact" : "invoke");
}

// Linkers tell apart only references, ints, longs, floats and doubles.
std::string_view erased(std::string_view type) {
  if (basic_type(type) == BasicType::kReference) return "Ljava/lang/Object;";
  return type.find_first_of("ZBCS") == 0 ? "I" : type;
}

#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"
const BuiltinTable natives_table{
    "java/lang/invoke/MethodHandleNatives",
    {{"init", "(" MEMBER_NAME "Ljava/lang/Object;)V", builtin<bind_to_reflected>},
     {"expand", "(" MEMBER_NAME ")V", builtin<expand>},
     {"resolve", "(" MEMBER_NAME "Ljava/lang/Class;IZ)" MEMBER_NAME, builtin<resolve>},
     {"objectFieldOffset", "(" MEMBER_NAME ")J", builtin<field_offset>},
     {"staticFieldOffset", "(" MEMBER_NAME ")J", builtin<field_offset>},
     {"staticFieldBase", "(" MEMBER_NAME ")Ljava/lang/Object;", builtin<field_base>},
     {"getMemberVMInfo", "(" MEMBER_NAME ")Ljava/lang/Object;", builtin<describe>},
     {"setCallSiteTargetNormal", "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V", builtin<set_target>},
     {"setCallSiteTargetVolatile", "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V",
      builtin<set_target>},
     {"clearCallSiteContext", "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V", builtin<forget_dependents>},
     {"getNamedCon", "(I[Ljava/lang/Object;)I", builtin<named_constant>}}};
const BuiltinTable handle_table{
    kMethodHandle,
    {{"invoke", "([Ljava/lang/Object;)Ljava/lang/Object;", builtin<refuse_reflective_call<false>>},
     {"invokeExact", "([Ljava/lang/Object;)Ljava/lang/Object;", builtin<refuse_reflective_call<true>>}}};

}  // namespace

InvokeKind invoke_kind(int32_t reference_kind) {
  switch (reference_kind) {
    case JVM_REF_invokeStatic: return InvokeKind::kStatic;
    case JVM_REF_invokeVirtual: return InvokeKind::kVirtual;
    case JVM_REF_invokeInterface: return InvokeKind::kInterface;
    default: return InvokeKind::kSpecial;
  }
}

void bind_member_name(JavaThread& thread, Object* member_name, const Method& method) {
  bind_method(thread, member_name, method, *method.holder, false);
}

Method* find_linker(Class& holder, std::string_view name, std::string_view descriptor) {
  // In the order of Linker, after kNone.
  static constexpr std::string_view kNames[] = {"invokeBasic", "linkToStatic", "linkToSpecial", "linkToVirtual",
                                                "linkToInterface"};
  const auto* known_name = std::ranges::find(kNames, name);
  if (known_name == std::end(kNames) || holder.name != kMethodHandle) return nullptr;
  const auto kind = static_cast<Linker>(known_name - kNames + 1);
  const bool is_static = kind != Linker::kInvokeBasic;

  std::string basic = "(";
  uint16_t argument_count = is_static ? 0 : 1;
  const std::string_view result = erased(for_each_parameter(descriptor, [&](std::string_view type) {
    basic += erased(type);
    ++argument_count;
  }));
  (basic += ')') += result;

  static Mutex mutex;
  static auto& linkers = *new std::map<std::pair<Linker, std::string>, Method*>();
  const Locked locked(mutex);
  auto& [key, linker] = *linkers.try_emplace({kind, std::move(basic)}).first;
  if (linker == nullptr) {
    linker = Loader::boot().create<Method>();
    linker->name = *known_name;
    linker->descriptor = key.second;
    linker->holder = &holder;
    linker->access_flags = JVM_ACC_NATIVE | JVM_ACC_SYNTHETIC | JVM_ACC_FINAL | (is_static ? JVM_ACC_STATIC : 0);
    linker->argument_count = argument_count;
    linker->result_type = basic_type(result);
    linker->is_hidden = true;
    linker->linker = kind;
    prepare_for_calls(*linker);
  }
  return linker;
}

}  // namespace winnow::vm
