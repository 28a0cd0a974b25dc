// Classes, and the IDs of their members. A jmethodID is a Method* and a jfieldID is a Field*.

#include "vm/classfile/names.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/reflection.h"
#include "vm/jni/function_table.h"
#include "vm/jni/jni_entry.h"
#include "vm/jni/native_call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/resolution.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

BootMethod system_class_loader{"java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};
BootMethod library_loading_class{"jdk/internal/loader/NativeLibraries", "getFromClass", "()Ljava/lang/Class;"};
BootField class_module{"java/lang/Class", "module"};

// The loader of the native method's class; in JNI_OnLoad, of the class that loads the library; and on a thread with
// no Java frames, the system class loader. Null if an exception is pending.
Loader* context_loader(JavaThread& thread) {
  const Method* caller = nullptr;
  walk_stack(thread, [&](const StackFrame& frame) {
    caller = frame.method;
    return false;
  });
  if (caller == nullptr) {
    const Value loader = system_class_loader.call(thread);
    return thread.has_exception() ? nullptr : &Loader::of(thread, loader.object());
  }
  const Class* context = caller->holder;
  if (context->loader->is_boot() && context->name == "jdk/internal/loader/NativeLibraries") {
    const Value mirror = library_loading_class.call(thread);
    RETURN_IF_EXCEPTION(thread, nullptr);
    if (mirror.object() != nullptr) context = &class_of_mirror(mirror.object());
  }
  return &context->loader->principal();
}

jclass local_mirror(JniEntry& entry, const Class* type) {
  return type != nullptr ? entry.local<jclass>(mirror_of(entry.thread, *type)) : nullptr;
}

jclass find_class(JNIEnv* env, const char* text) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  std::string_view name = text != nullptr ? text : "";
  // HotSpot takes a descriptor too, and libraries rely on it.
  if (name.starts_with('L') && name.ends_with(';')) name = name.substr(1, name.size() - 2);
  if (name.starts_with('[') ? !is_field_descriptor(name) : !is_class_name(name)) {
    raise(thread, "java/lang/NoClassDefFoundError", "{}", text != nullptr ? text : "No class name given");
    return nullptr;
  }
  Loader* loader = context_loader(thread);
  Class* type = loader != nullptr ? load_class(thread, *loader, name) : nullptr;
  return type != nullptr && initialize(thread, *type) ? local_mirror(entry, type) : nullptr;
}

jclass define(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length) {
  JniEntry entry(env);
  ClassDefinition definition;
  definition.name = name != nullptr ? name : "";
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(std::max(length, 0))};
  return local_mirror(entry,
                      define_class(entry.thread, Loader::of(entry.thread, entry.handle(loader).get()), definition));
}

jclass superclass(JNIEnv* env, jclass mirror) {
  JniEntry entry(env);
  const Class& type = entry.type(mirror);
  return type.is_interface() ? nullptr : local_mirror(entry, type.super);
}

jboolean is_assignable(JNIEnv* env, jclass from, jclass to) {
  JniEntry entry(env);
  return is_subtype(entry.type(from), entry.type(to));
}

jclass object_class(JNIEnv* env, jobject object) {
  JniEntry entry(env);
  return local_mirror(entry, &class_of(entry.object(object)));
}

jboolean is_instance_of(JNIEnv* env, jobject reference, jclass type) {
  JniEntry entry(env);
  const Object* object = entry.object(reference);
  return object == nullptr || (type != nullptr && is_instance(object, entry.type(type)));
}

jobject module_of_class(JNIEnv* env, jclass mirror) {
  JniEntry entry(env);
  if (mirror != nullptr) return entry.local(class_module.load(entry.thread, entry.object(mirror)));
  raise(entry.thread, "java/lang/NullPointerException", "class is null");
  return nullptr;
}

Method* find_in_superclasses(const Class& type, std::string_view name, std::string_view descriptor) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    if (Method* method = holder->find_method(name, descriptor)) return method;
  }
  return nullptr;
}

// Unlike resolution, this makes no checks and raises nothing for a missing method.
Method* find_method(JavaThread& thread, Class& type, std::string_view name, std::string_view descriptor) {
  if (name == "<init>" || name == "<clinit>") return type.find_method(name, descriptor);
  if (Method* method = find_in_superclasses(type, name, descriptor)) return method;
  if (type.is_primitive() || parameter_slots(descriptor) < 0) return nullptr;
  const InvokeKind kind = type.is_interface() ? InvokeKind::kInterface : InvokeKind::kVirtual;
  Method* inherited = resolve_method_in(thread, nullptr, type, name, descriptor, kind);
  thread.take_exception();
  return inherited;
}

template <bool kStatic>
jmethodID method_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  JniEntry entry(env);
  Class& type = entry.type(mirror);
  if (!initialize(entry.thread, type)) return nullptr;
  if (name == nullptr) name = "<init>";
  Method* method = find_method(entry.thread, type, name, descriptor);
  if (method != nullptr && method->is_static() == kStatic) return reinterpret_cast<jmethodID>(method);
  raise(entry.thread, "java/lang/NoSuchMethodError", "{}L{};.{}{}", kStatic ? "static " : "", type.name, name,
        descriptor);
  return nullptr;
}

Field* find_field(const Class& type, std::string_view name, std::string_view descriptor, bool is_static) {
  Field* field = type.find_field(name, descriptor);
  if (field != nullptr && field->is_static() == is_static) return field;
  for (const Class* interface : type.interfaces) {
    field = is_static ? find_field(*interface, name, descriptor, true) : nullptr;
    if (field != nullptr) return field;
  }
  return type.super != nullptr ? find_field(*type.super, name, descriptor, is_static) : nullptr;
}

template <bool kStatic>
jfieldID field_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  JniEntry entry(env);
  Class& type = entry.type(mirror);
  if (!initialize(entry.thread, type)) return nullptr;
  Field* field = find_field(type, name, descriptor, kStatic);
  if (field == nullptr) {
    raise(entry.thread, "java/lang/NoSuchFieldError", "{}.{} {}", type.external_name(), name, descriptor);
  }
  return field != nullptr && initialize(entry.thread, *field->holder) ? reinterpret_cast<jfieldID>(field) : nullptr;
}

jmethodID from_reflected_method(JNIEnv* env, jobject executable) {
  JniEntry entry(env);
  Method& method = reflected_method(entry.thread, entry.object(executable));
  return initialize(entry.thread, *method.holder) ? reinterpret_cast<jmethodID>(&method) : nullptr;
}

jfieldID from_reflected_field(JNIEnv* env, jobject reflected) {
  JniEntry entry(env);
  Field& field = reflected_field(entry.thread, entry.object(reflected));
  return initialize(entry.thread, *field.holder) ? reinterpret_cast<jfieldID>(&field) : nullptr;
}

jobject to_reflected_method(JNIEnv* env, jclass /*type*/, jmethodID id, jboolean /*is_static*/) {
  JniEntry entry(env);
  return entry.local(reflect_method(entry.thread, method_of(id)));
}

jobject to_reflected_field(JNIEnv* env, jclass /*type*/, jfieldID id, jboolean /*is_static*/) {
  JniEntry entry(env);
  return entry.local(reflect_field(entry.thread, field_of(id)));
}

jint register_natives(JNIEnv* env, jclass mirror, const JNINativeMethod* natives, jint count) {
  JniEntry entry(env);
  const Class& type = entry.type(mirror);
  for (const JNINativeMethod& native : std::span(natives, std::max(count, 0))) {
    Method* method = find_in_superclasses(type, native.name, native.signature);
    if (method == nullptr || !method->is_native()) {
      const bool is_legible = parameter_slots(native.signature) >= 0;
      raise(entry.thread, "java/lang/NoSuchMethodError", "Method '{}' {}",
            is_legible ? source_method(type.external_name(), native.name, native.signature) : native.name,
            method == nullptr ? "name or signature does not match" : "is not declared as native");
      return JNI_ERR;
    }
    bind_native(*method, native.fnPtr);
  }
  return JNI_OK;
}

jint unregister_natives(JNIEnv* env, jclass mirror) {
  JniEntry entry(env);
  for (Method& method : entry.type(mirror).methods) {
    if (method.is_native()) bind_native(method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void add_class_functions(JNINativeInterface_& table) {
  table.FindClass = find_class;
  table.DefineClass = define;
  table.GetSuperclass = superclass;
  table.IsAssignableFrom = is_assignable;
  table.GetObjectClass = object_class;
  table.IsInstanceOf = is_instance_of;
  table.GetModule = module_of_class;
  table.GetMethodID = method_id<false>;
  table.GetStaticMethodID = method_id<true>;
  table.GetFieldID = field_id<false>;
  table.GetStaticFieldID = field_id<true>;
  table.FromReflectedMethod = from_reflected_method;
  table.FromReflectedField = from_reflected_field;
  table.ToReflectedMethod = to_reflected_method;
  table.ToReflectedField = to_reflected_field;
  table.RegisterNatives = register_natives;
  table.UnregisterNatives = unregister_natives;
}

}  // namespace winnow::vm
