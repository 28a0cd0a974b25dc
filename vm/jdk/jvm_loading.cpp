// The JVM_ functions that find and define classes. libjava has put slashes in the names.
#include <algorithm>

#include "vm/jdk/library_loaders.h"
#include "vm/jdk/mirror.h"
#include "vm/jdk/strings.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

// The flags of ClassLoader.defineClass0.
enum LookupFlags : uint8_t { kNestmate = 1, kHidden = 2, kStrong = 4, kVmAnnotations = 8 };

jclass local_mirror(JniEntry& entry, const Class* type) {
  return type != nullptr ? entry.local<jclass>(mirror_of(entry.thread, *type)) : nullptr;
}

jclass initialized_if(JniEntry& entry, Class* type, bool should_initialize) {
  return type != nullptr && (!should_initialize || initialize(entry.thread, *type)) ? local_mirror(entry, type)
                                                                                    : nullptr;
}

ClassDefinition definition_of(JniEntry& entry, const char* name, const jbyte* bytes, jsize length, jobject domain) {
  ClassDefinition definition;
  if (name != nullptr) definition.name = name;
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
  definition.protection_domain = entry.handle(domain);
  return definition;
}

}  // namespace

JVM_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  JniEntry entry(env);
  for (const char descriptor : std::string_view("ZBCSIJFDV")) {
    const Class& type = primitive_class(static_cast<BasicType>(descriptor));
    if (type.name == name) return local_mirror(entry, &type);
  }
  raise_with_message(entry.thread, "java/lang/ClassNotFoundException", name);
  return nullptr;
}

JVM_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  JniEntry entry(env);
  return local_mirror(entry, try_load_boot_class(entry.thread, name));
}

JVM_EXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean should_initialize, jobject loader,
                                          jclass caller) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  Loader& asked = Loader::of(thread, entry.object(loader));
  Class* type = load_class_for_name(thread, asked, name);
  if (type != nullptr && caller != nullptr &&
      !check_package_access(thread, asked, *type, protection_domain_of(thread, entry.type(caller)))) {
    return nullptr;
  }
  return initialized_if(entry, type, should_initialize != 0);
}

JVM_EXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  JniEntry entry(env);
  std::string text = string_text(entry.thread, entry.object(name));
  std::ranges::replace(text, '.', '/');
  return local_mirror(entry, Loader::of(entry.thread, entry.object(loader)).find_loaded(text));
}

JVM_EXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                                            jsize length, jobject domain, const char* source) {
  JniEntry entry(env);
  ClassDefinition definition = definition_of(entry, name, bytes, length, domain);
  if (source != nullptr) definition.source = source;
  return local_mirror(entry, define_class(entry.thread, Loader::of(entry.thread, entry.object(loader)), definition));
}

JVM_EXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name, const jbyte* bytes, jsize length,
                                        jobject domain, jboolean should_initialize, int flags, jobject class_data) {
  JniEntry entry(env);
  ClassDefinition definition = definition_of(entry, name, bytes, length, domain);
  definition.lookup = &entry.type(lookup);
  definition.class_data = entry.handle(class_data);
  definition.is_nestmate = (flags & kNestmate) != 0;
  definition.is_hidden = (flags & kHidden) != 0;
  definition.is_strong = (flags & kStrong) != 0;
  definition.has_vm_annotations = (flags & kVmAnnotations) != 0;
  Class* type = define_class(entry.thread, *definition.lookup->loader, definition);
  if (type == nullptr || !link_class(entry.thread, *type)) return nullptr;
  return initialized_if(entry, type, should_initialize != 0);
}

}  // namespace winnow::vm
