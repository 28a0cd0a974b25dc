#include "vm/jdk/method_handles.h"

#include "vm/jdk/boxing.h"
#include "vm/jdk/class_attributes.h"
#include "vm/jdk/member_names.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/access_control.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kNatives = "java/lang/invoke/MethodHandleNatives";

BootMethod find_method_type{kNatives, "findMethodHandleType",
                            "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"};
BootMethod link_handle{
    kNatives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;"};
BootMethod link_method{kNatives, "linkMethod",
                       "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
                       "Ljava/lang/invoke/MemberName;"};
BootMethod link_call_site{kNatives, "linkCallSite",
                          "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                          "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};
BootMethod link_dynamic_constant{
    kNatives, "linkDynamicConstant",
    "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"};

// A handle to what `make` gives, unless an earlier step has failed.
template <class Make>
Handle step(JavaThread& thread, Make make) {
  return thread.handle(thread.has_exception() ? nullptr : make());
}

Object* accessible_class(JavaThread& thread, Class& caller, std::string_view descriptor) {
  const Class* type = load_descriptor_class(thread, *caller.loader, descriptor);
  return type != nullptr && check_class_access(thread, caller, *type) ? mirror_of(thread, *type) : nullptr;
}

// A MethodType for a method descriptor, and a Class for a field's.
Object* resolve_type(JavaThread& thread, Class& caller, std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return accessible_class(thread, caller, descriptor);
  std::vector<std::string_view> types;
  const std::string_view result_type =
      for_each_parameter(descriptor, [&](std::string_view type) { types.push_back(type); });
  const Handle parameters = thread.handle(new_array_of(
      thread, class_class, types.size(), [&](size_t index) { return accessible_class(thread, caller, types[index]); }));
  const Handle result = step(thread, [&] { return accessible_class(thread, caller, result_type); });
  RETURN_IF_EXCEPTION(thread, nullptr);
  return find_method_type.call(thread, result, parameters).object();
}

Object* resolve_handle(JavaThread& thread, Class& caller, uint16_t index) {
  const MethodHandleReference reference = caller.constants.method_handle(index);
  const MemberReference member = caller.constants.member(reference.member_index);
  Class* named = resolve_class(thread, caller, member.class_index);
  if (named == nullptr) return nullptr;
  const uint8_t tag = caller.constants.tag(reference.member_index);
  if (tag != JVM_CONSTANT_Fieldref && named->is_interface() != (tag == JVM_CONSTANT_InterfaceMethodref)) {
    raise(thread, "java/lang/IncompatibleClassChangeError",
          "Inconsistent constant pool data in classfile for class {}. Method '{}{}' at index {} should be CONSTANT_{}",
          named->name, member.name, member.descriptor, index,
          named->is_interface() ? "InterfaceMethodRef" : "MethodRef");
    return nullptr;
  }
  // The class library would turn the errors of resolution into others.
  if (tag != JVM_CONSTANT_Fieldref && resolve_method_in(thread, &caller, *named, member.name, member.descriptor,
                                                        invoke_kind(reference.kind)) == nullptr) {
    return nullptr;
  }
  const Handle name = thread.handle(intern(thread, member.name));
  const Handle type = step(thread, [&] { return resolve_type(thread, caller, member.descriptor); });
  RETURN_IF_EXCEPTION(thread, nullptr);
  return link_handle
      .call(thread, thread.handle(mirror_of(thread, caller)), int32_t{reference.kind},
            thread.handle(mirror_of(thread, *named)), name, type)
      .object();
}

// Any loadable constant (JVMS 4.4), as an object.
Object* constant_object(JavaThread& thread, Class& caller, uint16_t index) {
  const auto boxed = [&](BasicType type) { return Primitive{type, {caller.constants.number_bits(index)}}.box(thread); };
  switch (caller.constants.tag(index)) {
    case JVM_CONSTANT_Integer: return boxed(BasicType::kInt);
    case JVM_CONSTANT_Long: return boxed(BasicType::kLong);
    case JVM_CONSTANT_Float: return boxed(BasicType::kFloat);
    case JVM_CONSTANT_Double: return boxed(BasicType::kDouble);
    default: {
      gc::RootCell* cell = resolve_constant(thread, caller, index);
      return cell != nullptr ? gc::load_root(thread, cell) : nullptr;
    }
  }
}

// The class library takes null for no arguments, a lone one bare if that is unambiguous, and else an Object[].
Object* static_arguments(JavaThread& thread, Class& caller, std::span<const uint16_t> indices) {
  if (indices.empty()) return nullptr;
  Object* all = new_array_of(thread, object_class, indices.size(),
                             [&](size_t index) { return constant_object(thread, caller, indices[index]); });
  Object* lone = all != nullptr && indices.size() == 1 ? load_element(thread, all, 0) : nullptr;
  return lone != nullptr && !class_of(lone).is_array() ? lone : all;
}

// Runs the bootstrap method of a Dynamic or InvokeDynamic entry, through `link`.
template <class... More>
Object* bootstrap(JavaThread& thread, Class& caller, uint16_t index, BootMethod& link, More... more) {
  // A constant that needs itself recurses without running any Java code, which would notice.
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < thread.stack_limit()) {
    raise_stack_overflow(thread);
    return nullptr;
  }
  const MemberReference site = caller.constants.member(index);
  AttributeReader reader(caller, caller.attributes, "BootstrapMethods");
  reader.u2();
  for (uint16_t earlier = 0; earlier < site.class_index; ++earlier) {
    reader.u2();
    reader.skip(reader.u2() * sizeof(uint16_t));
  }
  const Handle method = step(thread, [&] { return constant_object(thread, caller, reader.u2()); });
  const Handle name = step(thread, [&] { return intern(thread, site.name); });
  const Handle type = step(thread, [&] { return resolve_type(thread, caller, site.descriptor); });
  const Handle arguments = step(thread, [&] { return static_arguments(thread, caller, reader.indices()); });
  const Handle result = step(thread, [&] {
    const Handle mirror = thread.handle(mirror_of(thread, caller));
    return link.call(thread, mirror, int32_t{index}, method, name, type, arguments, more...).object();
  });
  if (thread.has_exception() && !pending_exception_is(thread, "java/lang/Error")) {
    raise_with_message(thread, "java/lang/BootstrapMethodError", "bootstrap method initialization exception",
                       thread.handle(thread.take_exception()));
  }
  return thread.has_exception() ? nullptr : result.get();
}

LinkedCall finish_linking(JavaThread& thread, Class& caller, Handle member_name, Handle appendix_box) {
  RETURN_IF_EXCEPTION(thread, {});
  auto& adapter = target_of<Method>(member_name.get());
  if (!initialize(thread, *adapter.holder)) return {};
  if (adapter.holder->owner != nullptr) caller.loader->add_root(thread, mirror_of(thread, *adapter.holder));
  Object* appendix = load_element(thread, appendix_box.get(), 0);
  return {&adapter, appendix != nullptr ? caller.loader->add_root(thread, appendix) : nullptr};
}

}  // namespace

LinkedCall link_invokedynamic(JavaThread& thread, Class& caller, uint16_t index) {
  const HandleScope scope(thread);
  const Handle appendix_box = thread.handle(new_array_of(thread, object_class, 1));
  const Handle adapter = step(thread, [&] { return bootstrap(thread, caller, index, link_call_site, appendix_box); });
  return finish_linking(thread, caller, adapter, appendix_box);
}

LinkedCall link_polymorphic_call(JavaThread& thread, Class& caller, uint16_t index, Method& declared) {
  const std::string_view descriptor = caller.constants.member(index).descriptor;
  if (Method* linker = find_linker(*declared.holder, declared.name, descriptor)) return {linker, nullptr};

  const HandleScope scope(thread);
  const Handle appendix_box = thread.handle(new_array_of(thread, object_class, 1));
  const Handle name = step(thread, [&] { return intern(thread, declared.name); });
  const Handle type = step(thread, [&] { return resolve_type(thread, caller, descriptor); });
  const Handle adapter = step(thread, [&] {
    return link_method
        .call(thread, thread.handle(mirror_of(thread, caller)), int32_t{JVM_REF_invokeVirtual},
              thread.handle(mirror_of(thread, *declared.holder)), name, type, appendix_box)
        .object();
  });
  return finish_linking(thread, caller, adapter, appendix_box);
}

Object* link_invoke_constant(JavaThread& thread, Class& caller, uint16_t index) {
  const HandleScope scope(thread);
  switch (caller.constants.tag(index)) {
    case JVM_CONSTANT_MethodType: return resolve_type(thread, caller, caller.constants.text(index));
    case JVM_CONSTANT_MethodHandle: return resolve_handle(thread, caller, index);
    default: return bootstrap(thread, caller, index, link_dynamic_constant);
  }
}

}  // namespace winnow::vm
