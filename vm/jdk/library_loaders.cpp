#include "vm/jdk/library_loaders.h"

#include "vm/classfile/names.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kClassLoader = "java/lang/ClassLoader";
BootField loader_vm_loader{kClassLoader, "vmLoader"};
BootField loader_vm_roots{kClassLoader, "vmRoots"};
BootField loader_parent{kClassLoader, "parent"};
BootField loader_lock_map{kClassLoader, "parallelLockMap"};
BootField loader_unnamed_module{kClassLoader, "unnamedModule"};
BootField loader_name_and_id{kClassLoader, "nameAndId"};
BootMethod loader_load_class{kClassLoader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"};
BootMethod loader_check_access{kClassLoader, "checkPackageAccess",
                               "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"};
BootField security_manager{"java/lang/System", "security"};

}  // namespace

LoaderKind loader_kind(const Object* class_loader) {
  const Class& type = class_of(class_loader);
  if (!type.loader->is_boot()) return LoaderKind::kOther;
  if (type.name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader") return LoaderKind::kPlatform;
  if (type.name == "jdk/internal/loader/ClassLoaders$AppClassLoader") return LoaderKind::kApplication;
  return type.name == "jdk/internal/reflect/DelegatingClassLoader" ? LoaderKind::kReflection : LoaderKind::kOther;
}

Atomic<Loader*>& loader_link(const Object* class_loader) { return loader_vm_loader.in<Atomic<Loader*>>(class_loader); }

void set_loader_roots(const Object* class_loader, gc::RootSet& roots) {
  loader_vm_roots.in<Atomic<uint32_t>>(class_loader).store(low_address(&roots), kRelease);
}

bool is_parallel_capable(JavaThread& thread, Object* class_loader) {
  return loader_lock_map.load(thread, class_loader) != nullptr;
}

Object* parent_loader(JavaThread& thread, Object* class_loader) { return loader_parent.load(thread, class_loader); }

Object* unnamed_module_of(JavaThread& thread, Object* class_loader) {
  return loader_unnamed_module.load(thread, class_loader);
}

std::string loader_name(JavaThread& thread, Object* class_loader) {
  Object* name = loader_name_and_id.load(thread, class_loader);
  return name != nullptr ? string_text(thread, name) : class_of(class_loader).external_name();
}

Object* call_load_class(JavaThread& thread, Handle class_loader, std::string_view name) {
  const Handle java_name = thread.handle(new_string(thread, dotted(name)));
  if (!java_name) return nullptr;
  const Value mirror = loader_load_class.call_virtual(thread, class_loader, java_name);
  return thread.has_exception() ? nullptr : mirror.object();
}

bool check_package_access(JavaThread& thread, const Loader& loader, const Class& type, Object* protection_domain) {
  if (protection_domain == nullptr || loader.is_boot() ||
      security_manager.load(thread, mirror_of(thread, *security_manager.field().holder)) == nullptr) {
    return true;
  }
  const HandleScope scope(thread);
  loader_check_access.call(thread, thread.handle(loader.java_object(thread)),
                           thread.handle(mirror_of(thread, type.element())), thread.handle(protection_domain));
  return !thread.has_exception();
}

}  // namespace winnow::vm
