#include "vm/runtime/access_control.h"

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/class_file.h"
#include "vm/classfile/names.h"
#include "vm/jdk/library_loaders.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/module.h"
#include "vm/runtime/resolution.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kIllegalAccess = "java/lang/IllegalAccessError";
constexpr std::string_view kIncompatibleChange = "java/lang/IncompatibleClassChangeError";

bool is_visible_from(const Package& from, const Class& target) {
  if (&from == target.package) return true;
  return target.is_public() && can_read(*from.module, module_of(target)) && is_exported(*target.package, *from.module);
}

// Why a public class is not visible.
std::string module_obstacle(JavaThread& thread, std::string_view referrer, const Module& from, const Class& target) {
  const std::string ours = describe_module(thread, from);
  const std::string theirs = describe_module(thread, module_of(target));
  const std::string reason = can_read(from, module_of(target)) ? fmt::format("{} does not export {} to {}", theirs,
                                                                             dotted(target.package_name()), ours)
                                                               : fmt::format("{} does not read {}", ours, theirs);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", referrer, ours,
                     target.external_name(), theirs, reason);
}

Bytes attribute_since(const Class& type, std::string_view name, ClassFileVersion version) {
  return type.major_version >= version ? type.find_attribute(type.attributes, name) : Bytes();
}

bool lists_class(const Class& type, Bytes list, std::string_view name) {
  for (size_t at = 2; at < list.size(); at += 2) {
    if (type.constants.text(read_u16(&list[at])) == name) return true;
  }
  return false;
}

// Null if the VM ran out of stack or memory, which says nothing about the host.
Class* find_nest_host(JavaThread& thread, Class& type) {
  if (const uint32_t known = type.known_nest_host.load(kAcquire)) return from_low_address<Class>(known);
  Class* host = &type;
  if (const Bytes attribute = attribute_since(type, "NestHost", kJava11); !attribute.empty()) {
    Class* claimed = resolve_class(thread, type, read_u16(attribute.data()));
    if (claimed == nullptr) {
      if (pending_exception_is(thread, "java/lang/VirtualMachineError")) return nullptr;
      thread.take_exception();
    } else if (claimed->package == type.package &&
               lists_class(*claimed, attribute_since(*claimed, "NestMembers", kJava11), type.name)) {
      host = claimed;
    }
  }
  uint32_t first = 0;
  return type.known_nest_host.compare_exchange(first, low_address(host), kAcqRel) ? host
                                                                                  : from_low_address<Class>(first);
}

// May leave an exception pending.
bool can_access_member(JavaThread& thread, Class& referrer, const Class& named, const Member& member) {
  Class& holder = *member.holder;
  if (member.is_public() || &referrer == &holder || referrer.is_magic_accessor) return true;
  if (member.is_private()) {
    if (referrer.package != holder.package) return false;
    const Class* host = find_nest_host(thread, referrer);
    return host != nullptr && host == find_nest_host(thread, holder);
  }
  if (referrer.package == holder.package) return true;
  return member.is_protected() && is_subtype(referrer, holder) &&
         (member.is_static() || &named == &holder || is_subtype(named, referrer) || is_subtype(referrer, named));
}

std::string_view visibility_of(const Member& member) {
  if (member.is_protected()) return "protected ";
  return member.is_private() ? "private " : "";
}

bool permits(const Class& super, const Subtype& subtype) {
  const Bytes permitted = attribute_since(super, "PermittedSubclasses", kJava17);
  if (permitted.empty()) return true;
  return &module_of(super) == subtype.package.module &&
         ((subtype.access_flags & JVM_ACC_PUBLIC) != 0 || super.package == &subtype.package) &&
         lists_class(super, permitted, subtype.name);
}

// `role` is "superclass" or "superinterface".
bool check_supertype_access(JavaThread& thread, const Subtype& subtype, const Class& super, std::string_view role) {
  if (is_visible_from(subtype.package, super)) return true;
  const std::string name = dotted(subtype.name);
  if (super.is_public()) {
    raise(thread, kIllegalAccess, "{} check failed: {}", role == "superclass" ? "superclass access" : role,
          module_obstacle(thread, name, *subtype.package.module, super));
    return false;
  }
  // Its location is all that the description needs of a class.
  Class stand_in;
  stand_in.name = subtype.name;
  stand_in.loader = const_cast<Loader*>(&subtype.loader);
  stand_in.package = const_cast<Package*>(&subtype.package);
  raise(thread, kIllegalAccess, "class {} cannot access its {}{} {} ({})", name,
        super.is_abstract() && !super.is_interface() ? "abstract " : "", role, super.external_name(),
        describe_locations(thread, stand_in, super));
  return false;
}

}  // namespace

bool can_access_class(const Class& referrer, const Class& target) {
  const Class& element = target.element();
  return element.is_primitive() || referrer.is_magic_accessor || is_visible_from(*referrer.package, element);
}

bool check_class_access(JavaThread& thread, const Class& referrer, const Class& target) {
  if (can_access_class(referrer, target)) return true;
  const Class& element = target.element();
  if (element.is_public()) {
    raise_with_message(thread, kIllegalAccess,
                       module_obstacle(thread, referrer.external_name(), module_of(referrer), element));
  } else {
    raise(thread, kIllegalAccess, "failed to access class {} from class {} ({})", element.external_name(),
          referrer.external_name(), describe_locations(thread, element, referrer));
  }
  return false;
}

bool check_field_access(JavaThread& thread, Class& referrer, const Class& named, const Field& field) {
  if (can_access_member(thread, referrer, named, field)) return true;
  RETURN_IF_EXCEPTION(thread, false);
  raise(thread, kIllegalAccess, "class {} tried to access {}field {}.{} ({})", referrer.external_name(),
        visibility_of(field), field.holder->external_name(), field.name,
        describe_locations(thread, referrer, *field.holder));
  return false;
}

bool check_method_access(JavaThread& thread, Class& referrer, const Class& named, const Method& method) {
  if (named.is_array() && method.name == "clone") return true;
  if (can_access_member(thread, referrer, named, method)) return true;
  RETURN_IF_EXCEPTION(thread, false);
  raise(thread, kIllegalAccess, "class {} tried to access {}{}method '{}' ({})", referrer.external_name(),
        method.is_abstract() ? "abstract " : "", visibility_of(method), method.external_name(),
        describe_locations(thread, referrer, *method.holder));
  return false;
}

bool check_superclass(JavaThread& thread, const Subtype& subtype, const Class& super) {
  const auto refuse = [&](fmt::format_string<std::string, std::string> format) {
    raise(thread, kIncompatibleChange, format, dotted(subtype.name), super.external_name());
    return false;
  };
  if (super.is_interface()) return refuse("class {} has interface {} as super class");
  if (super.is_final()) return refuse("class {} cannot inherit from final class {}");
  if (!permits(super, subtype)) return refuse("class {} cannot inherit from sealed class {}");
  if (!super.is_magic_accessor) return check_supertype_access(thread, subtype, super, "superclass");

  // Its subclasses escape every check, so only reflection itself may make them.
  if (subtype.loader.is_boot() || loader_kind(subtype.loader.java_object(thread)) == LoaderKind::kReflection)
    return true;
  raise(thread, kIllegalAccess, "class {} loaded by {} cannot access jdk/internal/reflect superclass {}",
        dotted(subtype.name), subtype.loader.description(thread), super.external_name());
  return false;
}

bool check_superinterface(JavaThread& thread, const Subtype& subtype, const Class& interface) {
  if (!interface.is_interface()) {
    raise(thread, kIncompatibleChange, "class {} can not implement {}, because it is not an interface ({})",
          dotted(subtype.name), interface.external_name(), describe_location(thread, interface));
    return false;
  }
  if (!permits(interface, subtype)) {
    raise(thread, kIncompatibleChange, "class {} cannot {} sealed interface {}", dotted(subtype.name),
          (subtype.access_flags & JVM_ACC_INTERFACE) != 0 ? "extend" : "implement", interface.external_name());
    return false;
  }
  return check_supertype_access(thread, subtype, interface, "superinterface");
}

Class& nest_host(JavaThread& thread, Class& type) {
  if (Class* host = find_nest_host(thread, type)) return *host;
  thread.take_exception();
  return type;
}

std::string_view kind_of(uint16_t access_flags) {
  if ((access_flags & JVM_ACC_INTERFACE) != 0) return "interface";
  return (access_flags & JVM_ACC_ABSTRACT) != 0 ? "abstract class" : "class";
}

std::string describe_delegation(JavaThread& thread, const Class& type) {
  std::string location = describe_location(thread, type);
  if (type.loader->is_permanent()) return location;
  Object* java_loader = type.loader->java_object(thread);
  if (java_loader == nullptr) return location;
  return location + ", parent loader " + Loader::of(thread, parent_loader(thread, java_loader)).description(thread);
}

}  // namespace winnow::vm
