// A reflected member names its Method or Field by its class and its `slot`, an index among the class's members.
#include "vm/jdk/reflection.h"

#include "vm/jdk/class_attributes.h"
#include "vm/jdk/jvm_function.h"
#include "vm/jdk/objects.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

// Method, Constructor and Field declare fields of the same names, each for itself. Not each has all of them.
struct ReflectedClass {
  std::string_view class_name;
  BootClass type{class_name};
  BootField holder{class_name, "clazz"};
  BootField slot{class_name, "slot"};
  BootField name{class_name, "name"};
  BootField modifiers{class_name, "modifiers"};
  BootField signature{class_name, "signature"};
  BootField annotations{class_name, "annotations"};
  BootField parameter_types{class_name, "parameterTypes"};
  BootField exception_types{class_name, "exceptionTypes"};
  BootField parameter_annotations{class_name, "parameterAnnotations"};
  BootField declared_type{class_name, "type"};
};

ReflectedClass methods{"java/lang/reflect/Method"};
ReflectedClass constructors{"java/lang/reflect/Constructor"};
ReflectedClass fields{"java/lang/reflect/Field"};
ReflectedClass components{"java/lang/reflect/RecordComponent"};

BootField method_return_type{"java/lang/reflect/Method", "returnType"};
BootField method_annotation_default{"java/lang/reflect/Method", "annotationDefault"};
BootField field_trusted_final{"java/lang/reflect/Field", "trustedFinal"};
BootField component_accessor{"java/lang/reflect/RecordComponent", "accessor"};
BootField component_type_annotations{"java/lang/reflect/RecordComponent", "typeAnnotations"};
BootClass parameter_class{"java/lang/reflect/Parameter"};
BootMethod new_parameter{"java/lang/reflect/Parameter", "<init>",
                         "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V"};

constexpr int32_t kMethodModifiers = 0x1DFF;
constexpr int32_t kFieldModifiers = 0x50DF;

Object* descriptor_mirror(JavaThread& thread, const Class& user, std::string_view descriptor) {
  return mirror_or_null(thread, load_descriptor_class(thread, *user.loader, descriptor));
}

ObjectBuilder start_member(JavaThread& thread, ReflectedClass& reflected, const Class& holder,
                           const uint8_t* attributes) {
  ObjectBuilder builder(thread, reflected.type);
  builder.set_mirror(reflected.holder, holder);
  builder.set_interned(reflected.signature, text_attribute(holder, attributes, "Signature"));
  builder.set_bytes(reflected.annotations, raw_attribute(holder, attributes, kAnnotations));
  return builder;
}

Object* exception_classes(JavaThread& thread, const Method& method) {
  Class& holder = *method.holder;
  const std::vector<uint16_t> indices = AttributeReader(holder, method.attributes, "Exceptions").indices();
  return new_array_of(thread, class_class, indices.size(), [&](size_t index) {
    return mirror_or_null(thread, resolve_class(thread, holder, indices[index]));
  });
}

template <class Kind, class Wanted>
Object* reflect_all(JavaThread& thread, Class& type, std::span<Kind> members, ReflectedClass& reflected,
                    Object* (*reflect)(JavaThread&, Kind&), bool public_only, Wanted wanted) {
  if (!type.is_array() && !type.is_primitive() && !link_class(thread, type)) return nullptr;
  std::vector<Kind*> chosen;
  for (Kind& member : members) {
    if (wanted(member) && (member.is_public() || !public_only)) chosen.push_back(&member);
  }
  return new_array_of(thread, reflected.type, chosen.size(),
                      [&](size_t index) { return reflect(thread, *chosen[index]); });
}

Object* declared_methods(JavaThread& thread, Class& type, bool public_only) {
  return reflect_all(thread, type, type.methods, methods, reflect_method, public_only,
                     [](const Method& method) { return !method.name.starts_with('<'); });
}

Object* declared_constructors(JavaThread& thread, Class& type, bool public_only) {
  return reflect_all(thread, type, type.methods, constructors, reflect_method, public_only,
                     [](const Method& method) { return method.is_constructor(); });
}

Object* declared_fields(JavaThread& thread, Class& type, bool public_only) {
  return reflect_all(thread, type, type.fields, fields, reflect_field, public_only,
                     [](const Field& field) { return !field.is_injected; });
}

Object* record_components(JavaThread& thread, Class& type) {
  AttributeReader reader(type, type.attributes, "Record");
  if (!reader.is_present()) return nullptr;
  return new_array_of(thread, components.type, reader.u2(), [&](size_t /*index*/) {
    const std::string_view name = type.constants.utf8(reader.u2());
    const std::string_view descriptor = type.constants.utf8(reader.u2());
    const uint8_t* attributes = reader.rest().data();
    for (uint16_t count = reader.u2(); count > 0; --count) {
      reader.u2();
      reader.skip(reader.u4());
    }

    ObjectBuilder builder = start_member(thread, components, type, attributes);
    builder.set_interned(components.name, name);
    builder.set(components.declared_type, [&] { return descriptor_mirror(thread, type, descriptor); });
    builder.set_bytes(component_type_annotations, raw_attribute(type, attributes, kTypeAnnotations));
    if (Method* accessor = type.find_method(name, fmt::format("(){}", descriptor))) {
      builder.set(component_accessor,
                  [&] { return link_class(thread, type) ? reflect_method(thread, *accessor) : nullptr; });
    }
    return builder.result();
  });
}

Object* parameters(JavaThread& thread, Handle executable) {
  const Method& method = reflected_method(thread, executable.get());
  const ConstantPool& pool = method.holder->constants;
  AttributeReader reader(*method.holder, method.attributes, "MethodParameters");
  if (!reader.is_present()) return nullptr;
  return new_array_of(thread, parameter_class, reader.u1(), [&](size_t index) -> Object* {
    const uint16_t name_index = reader.u2();
    const int32_t flags = reader.u2();
    if (name_index != 0 && pool.tag(name_index) != JVM_CONSTANT_Utf8) {
      raise_with_message(
          thread, "java/lang/IllegalArgumentException",
          name_index < pool.size() ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
      return nullptr;
    }
    const Handle name = thread.handle(name_index != 0 ? intern(thread, pool.utf8(name_index)) : nullptr);
    RETURN_IF_EXCEPTION(thread, nullptr);
    return new_parameter.construct(thread, name, flags, executable, static_cast<int32_t>(index));
  });
}

template <auto kMemberOf>
Object* member_type_annotations(JavaThread& thread, Object* reflected) {
  const Member& member = kMemberOf(thread, reflected);
  return new_byte_array(thread, raw_attribute(*member.holder, member.attributes, kTypeAnnotations));
}

}  // namespace

Object* parameter_classes(JavaThread& thread, Loader& loader, std::string_view descriptor) {
  std::vector<std::string_view> types;
  for_each_parameter(descriptor, [&](std::string_view type) { types.push_back(type); });
  return new_array_of(thread, class_class, types.size(), [&](size_t index) {
    return mirror_or_null(thread, load_descriptor_class(thread, loader, types[index]));
  });
}

Object* reflect_method(JavaThread& thread, Method& method) {
  const Class& holder = *method.holder;
  const auto attribute = [&](std::string_view name) { return raw_attribute(holder, method.attributes, name); };
  ReflectedClass& reflected = method.is_constructor() ? constructors : methods;

  ObjectBuilder builder = start_member(thread, reflected, holder, method.attributes);
  builder.set_primitive(reflected.slot, static_cast<int32_t>(&method - holder.methods.data()));
  builder.set_primitive(reflected.modifiers, method.access_flags & kMethodModifiers);
  builder.set(reflected.parameter_types, [&] { return parameter_classes(thread, *holder.loader, method.descriptor); });
  builder.set(reflected.exception_types, [&] { return exception_classes(thread, method); });
  builder.set_bytes(reflected.parameter_annotations, attribute("RuntimeVisibleParameterAnnotations"));
  if (!method.is_constructor()) {
    builder.set_interned(methods.name, method.name);
    builder.set(method_return_type,
                [&] { return descriptor_mirror(thread, holder, result_descriptor(method.descriptor)); });
    builder.set_bytes(method_annotation_default, attribute("AnnotationDefault"));
  }
  return builder.result();
}

Object* reflect_field(JavaThread& thread, Field& field) {
  const Class& holder = *field.holder;
  ObjectBuilder builder = start_member(thread, fields, holder, field.attributes);
  builder.set_primitive(fields.slot, static_cast<int32_t>(&field - holder.fields.data()));
  builder.set_primitive(fields.modifiers, field.access_flags & kFieldModifiers);
  builder.set_primitive(field_trusted_final, is_trusted_final(field));
  builder.set_interned(fields.name, field.name);
  builder.set(fields.declared_type, [&] { return descriptor_mirror(thread, holder, field.descriptor); });
  return builder.result();
}

Method& reflected_method(JavaThread& thread, Object* executable) {
  ReflectedClass& reflected = methods.type.has_instance(executable) ? methods : constructors;
  return class_of_mirror(reflected.holder.load(thread, executable)).methods[reflected.slot.in<int32_t>(executable)];
}

Field& reflected_field(JavaThread& thread, Object* field) {
  return class_of_mirror(fields.holder.load(thread, field)).fields[fields.slot.in<int32_t>(field)];
}

JVM_EXPORT jobject JVM_GetClassDeclaredMethods(JNIEnv* env, jclass type, jboolean public_only) {
  return enter<declared_methods>(env, type, public_only);
}
JVM_EXPORT jobject JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass type, jboolean public_only) {
  return enter<declared_constructors>(env, type, public_only);
}
JVM_EXPORT jobject JVM_GetClassDeclaredFields(JNIEnv* env, jclass type, jboolean public_only) {
  return enter<declared_fields>(env, type, public_only);
}
JVM_EXPORT jobject JVM_GetRecordComponents(JNIEnv* env, jclass type) { return enter<record_components>(env, type); }
JVM_EXPORT jobject JVM_GetMethodParameters(JNIEnv* env, jobject method) { return enter<parameters>(env, method); }
JVM_EXPORT jobject JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject method) {
  return enter<member_type_annotations<reflected_method>>(env, method);
}
JVM_EXPORT jobject JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject field) {
  return enter<member_type_annotations<reflected_field>>(env, field);
}

}  // namespace winnow::vm
