#include "vm/runtime/verification.h"

#include "vm/classfile/verifier/verifier.h"
#include "vm/jdk/libverify.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/member_lookup.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

class LoadedHierarchy final : public ClassHierarchy {
 public:
  LoadedHierarchy(JavaThread& thread, Class& verified) : thread_(thread), verified_(verified) {}

  std::optional<bool> is_interface(std::string_view name) override {
    const Class* type = load(name);
    return type != nullptr ? std::optional(type->is_interface()) : std::nullopt;
  }

  std::optional<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    const Class* super = load(ancestor);
    const Class* type = super != nullptr ? load(name) : nullptr;
    return type != nullptr ? std::optional(is_subtype(*type, *super)) : std::nullopt;
  }

  bool is_protected_elsewhere(std::string_view class_name, const MemberReference& reference) override {
    const Class* super = verified_.super;
    while (super != nullptr && super->name != class_name) super = super->super;
    if (super == nullptr) return false;
    const auto [class_index, name, descriptor] = reference;
    const Member* member = descriptor.starts_with('(') ? static_cast<Member*>(look_up_method(*super, name, descriptor))
                                                       : look_up_field(*super, name, descriptor);
    return member != nullptr && member->is_protected() && member->holder->package != verified_.package;
  }

 private:
  Class* load(std::string_view name) {
    return name == verified_.name ? &verified_ : load_class(thread_, *verified_.loader, name);
  }

  JavaThread& thread_;
  Class& verified_;
};

}  // namespace

bool verify_class(JavaThread& thread, Class& type) {
  if (type.major_version < kJava6) return verify_by_type_inference(thread, type);

  // Parsing again costs less than keeping, for every class, what only the verifier needs.
  ClassFile file;
  std::optional<ClassFileError> error = parse_class_file(type.class_file, {type.name, false, true}, file);
  LoadedHierarchy hierarchy(thread, type);
  if (!error) error = type_check(file, type.name, hierarchy);
  if (!error) return true;
  RETURN_IF_EXCEPTION(thread, false);
  // Stack maps were optional for one version (JVMS 4.10).
  if (type.major_version == kJava6) {
    if (verify_by_type_inference(thread, type)) return true;
    if (!pending_exception_is(thread, "java/lang/VerifyError")) return false;
    thread.take_exception();
  }
  raise_with_message(thread, error->error_class, error->message);
  return false;
}

}  // namespace winnow::vm
