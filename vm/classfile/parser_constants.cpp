// The constant pool and its checks (JVMS 4.4).
#include "vm/classfile/names.h"
#include "vm/classfile/parser.h"

namespace winnow::vm {
namespace {

constexpr uint8_t kModuleTag = 19;
constexpr uint8_t kPackageTag = 20;

}  // namespace

void Parser::parse_constants() {
  const unsigned count = u16();
  require(count >= 1, "Illegal constant pool size {}", count);
  std::vector<uint32_t>& offsets = file_.constant_offsets;
  offsets.resize(count);

  for (unsigned index = 1; index < count; ++index) {
    offsets[index] = static_cast<uint32_t>(rest_.data() - file_.bytes.data());
    const uint8_t tag = u8();
    const auto take_since = [&](ClassFileVersion version, size_t size) {
      require(is_since(version), "Class file version does not support constant tag {}", tag);
      take(size);
    };
    switch (tag) {
      case JVM_CONSTANT_Utf8: {
        const Bytes text = take(u16());
        const std::string_view letters(reinterpret_cast<const char*>(text.data()), text.size());
        require(!checking_ || is_modified_utf8(letters, !is_since(kJava4)), "Illegal UTF8 string in constant pool");
        break;
      }
      case JVM_CONSTANT_Class:
      case JVM_CONSTANT_String: take(2); break;
      case JVM_CONSTANT_Integer:
      case JVM_CONSTANT_Float:
      case JVM_CONSTANT_Fieldref:
      case JVM_CONSTANT_Methodref:
      case JVM_CONSTANT_InterfaceMethodref:
      case JVM_CONSTANT_NameAndType: take(4); break;
      case JVM_CONSTANT_Long:
      case JVM_CONSTANT_Double:
        require(index + 1 < count, "Invalid constant pool entry {}", index);
        take(8);
        ++index;
        break;
      case JVM_CONSTANT_MethodHandle: take_since(kJava7, 3); break;
      case JVM_CONSTANT_MethodType: take_since(kJava7, 2); break;
      case JVM_CONSTANT_InvokeDynamic:
      case JVM_CONSTANT_Dynamic:
        take_since(tag == JVM_CONSTANT_Dynamic ? kJava11 : kJava7, 4);
        bootstrap_methods_needed_ = std::max(bootstrap_methods_needed_, read_u16(rest_.data() - 4) + 1);
        break;
      default:
        // Which error these two deserve depends on the access flags, which come later.
        require((tag == kModuleTag || tag == kPackageTag) && is_since(kJava9), "Unknown constant tag {}", tag);
        module_only_tag_ = tag;
        take(2);
    }
  }

  constants_ = file_.constants();
  if (!checking_) return;
  for (unsigned index = 1; index < count; ++index) check_constant_operands(index);
  for (unsigned index = 1; index < count; ++index) check_constant_text(index);
}

void Parser::check_constant_operands(uint16_t index) const {
  const auto require_tag = [&](uint16_t operand, uint8_t tag) {
    require(constants_.tag(operand) == tag, "Invalid constant pool index {}", operand);
  };
  switch (constants_.tag(index)) {
    case JVM_CONSTANT_Class:
    case JVM_CONSTANT_String:
    case JVM_CONSTANT_MethodType: require_tag(constants_.first_operand(index), JVM_CONSTANT_Utf8); break;
    case JVM_CONSTANT_NameAndType:
      require_tag(constants_.first_operand(index), JVM_CONSTANT_Utf8);
      require_tag(constants_.second_operand(index), JVM_CONSTANT_Utf8);
      break;
    case JVM_CONSTANT_Fieldref:
    case JVM_CONSTANT_Methodref:
    case JVM_CONSTANT_InterfaceMethodref:
      require_tag(constants_.first_operand(index), JVM_CONSTANT_Class);
      [[fallthrough]];
    case JVM_CONSTANT_Dynamic:
    case JVM_CONSTANT_InvokeDynamic: require_tag(constants_.second_operand(index), JVM_CONSTANT_NameAndType); break;
    default: break;
  }
}

void Parser::check_constant_text(uint16_t index) const {
  const uint8_t tag = constants_.tag(index);
  switch (tag) {
    case JVM_CONSTANT_Class: {
      const std::string_view name = constants_.text(index);
      if (name.starts_with('[')) {
        require(name.find_first_not_of('[') <= kMaxArrayDimensions || name.size() <= kMaxArrayDimensions,
                "Array type descriptor has more than 255 dimensions");
      }
      require(name.starts_with('[') ? is_field_descriptor(name) : is_class_name(name), "Illegal class name \"{}\"",
              name);
      break;
    }
    case JVM_CONSTANT_NameAndType: {
      // Each reference to it then has only to be of the right kind.
      const std::string_view name = constants_.text(index);
      const std::string_view descriptor = constants_.utf8(constants_.second_operand(index));
      if (descriptor.starts_with('(')) {
        check_method_signature(name, descriptor);
      } else {
        check_field_signature(name, descriptor);
      }
      break;
    }
    case JVM_CONSTANT_Fieldref:
    case JVM_CONSTANT_Dynamic: {
      const MemberReference field = constants_.member(index);
      if (field.descriptor.starts_with('(')) check_field_signature(field.name, field.descriptor);
      break;
    }
    case JVM_CONSTANT_Methodref:
    case JVM_CONSTANT_InterfaceMethodref:
    case JVM_CONSTANT_InvokeDynamic: {
      const MemberReference method = constants_.member(index);
      if (!method.descriptor.starts_with('(')) check_method_signature(method.name, method.descriptor);
      require(tag != JVM_CONSTANT_Methodref || method.name != "<clinit>", "Bad method name at constant pool index {}",
              constants_.first_operand(constants_.second_operand(index)));
      break;
    }
    case JVM_CONSTANT_MethodType: check_method_signature("type", constants_.text(index)); break;
    case JVM_CONSTANT_MethodHandle: check_method_handle(index); break;
    default: break;
  }
}

void Parser::check_method_handle(uint16_t index) const {
  const auto [kind, member] = constants_.method_handle(index);
  const uint8_t tag = constants_.tag(member);
  require(kind >= JVM_REF_getField && kind <= JVM_REF_invokeInterface,
          "Bad method handle kind at constant pool index {}", index);
  const auto require_member = [&, member = member](bool condition, std::string_view what) {
    if (!condition) {
      reject(kFormatError, "Invalid constant pool index {} in class file {} (not {})", member, name_, what);
    }
  };
  if (kind <= JVM_REF_putStatic) return require_member(tag == JVM_CONSTANT_Fieldref, "a field");

  if (kind == JVM_REF_invokeInterface) {
    require_member(tag == JVM_CONSTANT_InterfaceMethodref, "an interface method");
  } else {
    const bool allows_interface = is_since(kJava8) && (kind == JVM_REF_invokeStatic || kind == JVM_REF_invokeSpecial);
    require_member(tag == JVM_CONSTANT_Methodref || (allows_interface && tag == JVM_CONSTANT_InterfaceMethodref),
                   "a method");
  }
  const std::string_view name = constants_.member(member).name;
  const uint16_t name_index = constants_.first_operand(constants_.second_operand(member));
  if (kind == JVM_REF_newInvokeSpecial) {
    require(name == "<init>", "Bad constructor name at constant pool index {}", name_index);
  } else {
    require(!name.starts_with('<'), "Bad method name at constant pool index {}", name_index);
  }
}

void Parser::check_field_signature(std::string_view name, std::string_view descriptor) const {
  if (!is_field_name(name)) reject(kFormatError, "Illegal field name \"{}\" in class {}", name, name_);
  if (!is_field_descriptor(descriptor)) {
    reject(kFormatError, R"(Field "{}" in class {} has illegal signature "{}")", name, name_, descriptor);
  }
}

int Parser::check_method_signature(std::string_view name, std::string_view descriptor) const {
  if (!is_method_name(name)) reject(kFormatError, "Illegal method name \"{}\" in class {}", name, name_);
  const int slots = parameter_slots(descriptor);
  if (slots < 0 || (name.starts_with('<') && !descriptor.ends_with(")V")) ||
      (name == "<clinit>" && slots != 0 && is_since(kJava7))) {
    reject(kFormatError, R"(Method "{}" in class {} has illegal signature "{}")", name, name_, descriptor);
  }
  return slots;
}

}  // namespace winnow::vm
