// Deriving a class from a class file (JVMS 5.3.5). Nothing goes into the loader's metadata until every check has
// passed, so a program that keeps offering bad classes leaks nothing.
#include "vm/runtime/defining.h"

#include "support/log.h"
#include "support/options.h"
#include "vm/classfile/names.h"
#include "vm/jdk/library_loaders.h"
#include "vm/jdk/mirror.h"
#include "vm/runtime/access_control.h"
#include "vm/runtime/class_builder.h"
#include "vm/runtime/class_table.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/metaspace.h"
#include "vm/runtime/resolution.h"

namespace winnow::vm {
namespace {

Option<bool> verify_remote{"BytecodeVerificationRemote", true,
                           "Verify the classes of every loader but the boot loader"};
Option<bool> verify_local{"BytecodeVerificationLocal", false, "Verify the boot loader's classes"};
Option<bool> enable_preview{"EnablePreview", false, "Accept classes that use preview features (--enable-preview)"};
LogChannel load_log{"class,load"};

constexpr std::string_view kIncompatibleChange = "java/lang/IncompatibleClassChangeError";
// A class takes about this much metadata for each byte of its file, the file included.
constexpr size_t kMetadataPerFileByte = 2;

// The classes whose supertypes this thread is loading. Meeting one of them again is a circularity. Threads that
// load parts of one cycle at once each go all the way round it, so none needs to know of the others.
class Derivation {
 public:
  Derivation(const Loader& loader, std::string_view name) : loader_(loader), name_(name), outer_(innermost) {
    innermost = this;
  }
  ~Derivation() { innermost = outer_; }
  Derivation(const Derivation&) = delete;
  Derivation& operator=(const Derivation&) = delete;

  static bool is_under_way(const Loader& loader, std::string_view name) {
    for (const Derivation* open = innermost; open != nullptr; open = open->outer_) {
      if (&open->loader_ == &loader && open->name_ == name) return true;
    }
    return false;
  }

 private:
  static inline thread_local const Derivation* innermost = nullptr;
  const Loader& loader_;
  std::string_view name_;
  const Derivation* outer_;
};

void raise_constraint_violation(JavaThread& thread, const Loader& loader, uint16_t wanted_flags, const Class& rival) {
  raise(thread, "java/lang/LinkageError",
        "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was previously "
        "loaded by {}. ({})",
        loader.description(thread), kind_of(wanted_flags), rival.external_name(), kind_of(rival.access_flags),
        rival.loader->description(thread), describe_delegation(thread, rival));
}

class Definer {
 public:
  Definer(JavaThread& thread, Loader& loader, const ClassDefinition& definition, std::vector<uint8_t> copy)
      : thread_(thread), loader_(loader), definition_(definition), copy_(std::move(copy)) {
    parts_.is_hidden = definition.is_hidden;
    parts_.is_trusted = !(loader.is_boot() ? *verify_local : *verify_remote);
    parts_.has_vm_annotations = loader.is_privileged() || definition.has_vm_annotations;
  }

  // The class is recorded under its name, unless another class got there first: then this gives that one.
  Class* define() {
    if (!parse() || !check_name() || !load_supertypes() || !check_supertypes()) return nullptr;
    if (!parts_.is_hidden) {
      Class* first = find_rival();
      if (first != nullptr || thread_.has_exception()) return first;
    }
    Class* host = definition_.is_nestmate ? &nest_host(thread_, *definition_.lookup) : nullptr;

    const bool stands_alone = parts_.is_hidden && !definition_.is_strong;
    Loader& owner = stands_alone ? loader_.make_hidden_holder() : loader_;
    if (!copy_.empty()) owner.keep_class_file(std::move(copy_));
    made_ = &build_class(owner, parts_);
    if (parts_.is_hidden) made_->known_nest_host.store(low_address(host != nullptr ? host : made_), kRelaxed);
    if (host != nullptr && host->loader != &loader_) owner.add_root(thread_, mirror_of(thread_, *host));
    const bool has_mirror = create_mirror(thread_, *made_, definition_.protection_domain, definition_.class_data);
    if (has_mirror && parts_.is_hidden) thread_.handle(mirror_of(thread_, *made_));
    if (stands_alone) owner.roots().drop();
    if (!has_mirror) return nullptr;

    Class* recorded = parts_.is_hidden ? made_ : record_class(thread_, loader_, *made_);
    if (recorded == made_) announce();
    return recorded;
  }

  bool has_made(const Class* type) const { return type == made_; }

 private:
  bool parse() {
    const Bytes bytes = copy_.empty() ? definition_.bytes : copy_;
    const auto error = parse_class_file(bytes, {definition_.name, parts_.is_trusted, *enable_preview}, file_);
    if (error) raise_with_message(thread_, error->error_class, error->message);
    return !error;
  }

  bool check_name() {
    const std::string_view given = definition_.name;
    parts_.name = parts_.is_hidden && !given.empty() ? given : file_.name;
    const std::string_view package = package_of(parts_.name);
    if (!given.empty() && given != parts_.name) {
      raise(thread_, "java/lang/NoClassDefFoundError", "{} (wrong name: {})", given, file_.name);
    } else if (!loader_.is_privileged() && parts_.name.starts_with("java/")) {
      raise(thread_, "java/lang/SecurityException",
            "Class loader (instance of): {} tried to load prohibited package name: {}", loader_.description(thread_),
            dotted(package));
    } else if (definition_.lookup != nullptr && definition_.lookup->package_name() != package) {
      raise(thread_, "java/lang/IllegalArgumentException", "Lookup class and defined class are in different packages");
    }
    RETURN_IF_EXCEPTION(thread_, false);

    ClassTable& table = loader_.table();
    Module& module = loader_.is_boot() && !is_java_base_defined() ? java_base_module() : table.unnamed_module;
    const Locked locked(class_tables_mutex);
    parts_.package = &table.package(package, module);
    return true;
  }

  Class* load_supertype(std::string_view name) {
    Class* type = load_class(thread_, loader_, name);
    return type != nullptr && check_package_access(thread_, loader_, *type, definition_.protection_domain.get())
               ? type
               : nullptr;
  }

  bool load_supertypes() {
    // A hidden class may well extend the class whose name it borrows.
    const std::string_view name = parts_.is_hidden ? std::string_view() : parts_.name;
    if (!parts_.is_hidden && Derivation::is_under_way(loader_, name)) {
      raise_with_message(thread_, "java/lang/ClassCircularityError", name);
      return false;
    }
    const Derivation derivation(loader_, name);
    for (const std::string_view interface : file_.interface_names) {
      parts_.interfaces.push_back(load_supertype(interface));
      RETURN_IF_EXCEPTION(thread_, false);
    }
    if (!file_.super_name.empty()) parts_.super = load_supertype(file_.super_name);
    return !thread_.has_exception();
  }

  bool check_supertypes() {
    const Subtype subtype{parts_.name, file_.access_flags, loader_, *parts_.package};
    for (const Class* interface : parts_.interfaces) {
      if (!check_superinterface(thread_, subtype, *interface)) return false;
    }
    if (parts_.super != nullptr && !check_superclass(thread_, subtype, *parts_.super)) return false;

    parts_.vtable = plan_vtable(file_, parts_.super, *parts_.package);
    if (const Method* method = parts_.vtable.overridden_final) {
      raise(thread_, kIncompatibleChange, "class {} overrides final method {}", dotted(parts_.name),
            method->qualified_name());
    }
    return !thread_.has_exception();
  }

  // What record_class would object to, seen before any metadata is spent.
  Class* find_rival() {
    const Class* demanded = nullptr;
    {
      const Locked locked(class_tables_mutex);
      if (Class* first = loader_.table().find(parts_.name)) return first;
      demanded = loader_.table().demanded(parts_.name);
    }
    if (demanded != nullptr) raise_constraint_violation(thread_, loader_, file_.access_flags, *demanded);
    return nullptr;
  }

  void announce() {
    announce_class(thread_, *made_);
    if (!load_log.enabled()) return;
    std::string source(definition_.source);
    if (source.empty() && definition_.lookup != nullptr) source = definition_.lookup->external_name();
    load_log.write(
        fmt::format("{} source: {}", made_->external_name(), source.empty() ? "__JVM_DefineClass__" : source));
  }

  JavaThread& thread_;
  Loader& loader_;
  const ClassDefinition& definition_;
  std::vector<uint8_t> copy_;
  ClassFile file_;
  ClassParts parts_{file_, {}};
  Class* made_ = nullptr;
};

}  // namespace

Class* define_boot_class(JavaThread& thread, std::string_view name, BootClassFile file) {
  ClassDefinition definition;
  definition.name = name;
  definition.bytes = file.mapped;
  definition.source = file.source;
  Class* type = Definer(thread, Loader::boot(), definition, std::move(file.copy)).define();
  if (type != nullptr && !package_of(name).empty()) {
    const Locked locked(class_tables_mutex);
    Package& package = *type->package;
    if (package.boot_source.empty())
      package.boot_source = package.module->is_named() ? package.module->location : file.source;
  }
  return type;
}

Class* define_class(JavaThread& thread, Loader& loader, const ClassDefinition& definition) {
  Loader& principal = loader.principal();
  std::vector<uint8_t> copy(definition.bytes.begin(), definition.bytes.end());
  const LoaderLock lock(thread, definition.is_hidden ? Loader::boot() : principal);
  if (!make_room_for_metadata(thread, kMetadataPerFileByte * copy.size())) return nullptr;

  Definer definer(thread, principal, definition, std::move(copy));
  Class* type = definer.define();
  if (type == nullptr || definer.has_made(type)) return type;
  raise(thread, "java/lang/LinkageError", "loader {} attempted duplicate {} definition for {}. ({})",
        principal.description(thread), kind_of(type->access_flags), type->external_name(),
        describe_delegation(thread, *type));
  return nullptr;
}

Class* record_class(JavaThread& thread, Loader& loader, Class& type) {
  const Class* rival = nullptr;
  {
    const Locked locked(class_tables_mutex);
    if (Class* first = loader.table().find(type.name)) return first;
    rival = loader.table().demanded(type.name);
    if (rival == nullptr || rival == &type) loader.table().add(type);
  }
  if (rival != nullptr && rival != &type) {
    raise_constraint_violation(thread, loader, type.access_flags, *rival);
    return nullptr;
  }
  if (type.loader != &loader && !type.loader->is_permanent()) loader.add_root(thread, mirror_of(thread, type));
  return &type;
}

void announce_class(JavaThread& thread, Class& type) {
  type.loader->add_class(type);
  // Defining java.base gives each listed class its module. It may have done so just before this one was listed.
  if (type.loader->is_boot()) set_mirror_module(thread, type);
}

}  // namespace winnow::vm
