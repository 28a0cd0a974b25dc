// The outline of a class file: its version, supertypes, fields and methods (JVMS 4.1, 4.5, 4.6).
#include "vm/classfile/parser.h"

#include <bit>
#include <tuple>

namespace winnow::vm {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint16_t kPreviewMinorVersion = 0xffff;
constexpr int kMaxArgumentSlots = 255;
constexpr size_t kSmallestMember = 8;

// Other bits are reserved, and ignored.
constexpr uint16_t kClassFlags = JVM_ACC_PUBLIC | JVM_ACC_FINAL | JVM_ACC_SUPER | JVM_ACC_INTERFACE | JVM_ACC_ABSTRACT |
                                 JVM_ACC_SYNTHETIC | JVM_ACC_ANNOTATION | JVM_ACC_ENUM;
constexpr uint16_t kVisibility = JVM_ACC_PUBLIC | JVM_ACC_PRIVATE | JVM_ACC_PROTECTED;
constexpr uint16_t kFieldFlags = kVisibility | JVM_ACC_STATIC | JVM_ACC_FINAL | JVM_ACC_VOLATILE | JVM_ACC_TRANSIENT |
                                 JVM_ACC_SYNTHETIC | JVM_ACC_ENUM;
constexpr uint16_t kMethodFlags = kVisibility | JVM_ACC_STATIC | JVM_ACC_FINAL | JVM_ACC_SYNCHRONIZED | JVM_ACC_BRIDGE |
                                  JVM_ACC_VARARGS | JVM_ACC_NATIVE | JVM_ACC_ABSTRACT | JVM_ACC_STRICT |
                                  JVM_ACC_SYNTHETIC;

bool any(unsigned flags, unsigned mask) { return (flags & mask) != 0; }
bool all(unsigned flags, unsigned mask) { return (flags & mask) == mask; }
bool several(unsigned flags, unsigned mask) { return std::popcount(flags & mask) > 1; }

// Lengths come first in the key, so that sorting seldom compares text.
using MemberKey = std::tuple<size_t, size_t, std::string_view, std::string_view>;

template <class Member>
std::vector<MemberKey> keys_of(const std::vector<Member>& members) {
  std::vector<MemberKey> keys;
  keys.reserve(members.size());
  for (const Member& member : members) {
    keys.emplace_back(member.name.size(), member.descriptor.size(), member.name, member.descriptor);
  }
  return keys;
}

}  // namespace

void Parser::parse() {
  if (name_.empty()) name_ = "<Unknown>";
  parse_version();
  parse_constants();
  parse_class_header();

  const size_t field_count = u16();
  file_.fields.reserve(std::min(field_count, rest_.size() / kSmallestMember));
  for (size_t i = 0; i < field_count; ++i) parse_field(file_.fields.emplace_back());
  const size_t method_count = u16();
  file_.methods.reserve(std::min(method_count, rest_.size() / kSmallestMember));
  for (size_t i = 0; i < method_count; ++i) parse_method(file_.methods.emplace_back());
  if (checking_) check_duplicates();

  parse_class_attributes();
  if (!rest_.empty()) reject(kFormatError, "Extra bytes at the end of class file {}", name_);
}

void Parser::parse_version() {
  constexpr std::string_view kError = "java/lang/UnsupportedClassVersionError";
  const uint8_t* header = take(8).data();
  require(read_u32(header) == kMagic, "Incompatible magic value {}", read_u32(header));
  const unsigned minor = file_.minor_version = read_u16(header + 4);
  const unsigned major = file_.major_version = read_u16(header + 6);
  constexpr unsigned kNewest = kJava17;

  if (major < kJava1) {
    reject(kError, "{} (class file version {}.{}) was compiled with an invalid major version", name_, major, minor);
  }
  if (major > kNewest) {
    reject(kError,
           "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), this "
           "version of the Java Runtime only recognizes class file versions up to {}.0",
           name_, major, minor, kNewest);
  }
  if (major < kJava12 || minor == 0) return;
  if (minor != kPreviewMinorVersion) {
    reject(kError, "{} (class file version {}.{}) was compiled with an invalid non-zero minor version", name_, major,
           minor);
  }
  if (major != kNewest) {
    reject(kError,
           "{} (class file version {}.{}) was compiled with preview features that are unsupported. This version of "
           "the Java Runtime only recognizes preview features for class file version {}.{}",
           name_, major, minor, kNewest, minor);
  }
  if (!settings_.allow_preview) {
    reject(kError,
           "Preview features are not enabled for {} (class file version {}.{}). Try running with '--enable-preview'",
           name_, major, minor);
  }
}

void Parser::parse_class_header() {
  uint16_t flags = u16();
  check_not_module(flags);
  require(module_only_tag_ == 0, "Unknown constant tag {}", module_only_tag_);
  flags &= kClassFlags;
  if (any(flags, JVM_ACC_INTERFACE) && !is_since(kJava6)) flags |= JVM_ACC_ABSTRACT;
  if (checking_) check_class_flags(flags);
  file_.access_flags = flags;

  file_.this_index = u16();
  require(is_class(file_.this_index), "Invalid this class index {} in constant pool", file_.this_index);
  file_.name = constants_.text(file_.this_index);
  require(!file_.name.starts_with('['), "Bad class name");
  if (settings_.name.empty()) name_ = file_.name;

  const uint16_t super_index = u16();
  require(super_index == 0 ? file_.name == "java/lang/Object" : is_class(super_index), "Invalid superclass index {}",
          super_index);
  if (super_index != 0) file_.super_name = constants_.text(super_index);
  require(!file_.super_name.starts_with('['), "Bad superclass name");
  require(!is_interface() || file_.super_name == "java/lang/Object",
          "Interfaces must have java.lang.Object as superclass");

  for (unsigned count = u16(); count > 0; --count) {
    const uint16_t index = u16();
    require(is_class(index), "Interface name has bad constant pool index {}", index);
    file_.interface_names.push_back(constants_.text(index));
    require(!file_.interface_names.back().starts_with('['), "Bad interface name");
  }
}

void Parser::parse_field(ParsedMember& field) {
  const uint8_t* header = take(6).data();
  field.access_flags = read_u16(header) & kFieldFlags;
  if (checking_) check_field_flags(field.access_flags);
  const uint16_t name = read_u16(header + 2);
  const uint16_t descriptor = read_u16(header + 4);
  require(is_utf8(name), "Invalid constant pool index {} for field name", name);
  require(is_utf8(descriptor), "Invalid constant pool index {} for field signature", descriptor);
  field.name = constants_.utf8(name);
  field.descriptor = constants_.utf8(descriptor);
  if (checking_) check_field_signature(field.name, field.descriptor);
  parse_field_attributes(field);
}

void Parser::parse_method(ParsedMethod& method) {
  const uint8_t* header = take(6).data();
  method.access_flags = read_u16(header) & kMethodFlags;
  const uint16_t name = read_u16(header + 2);
  const uint16_t descriptor = read_u16(header + 4);
  require(is_utf8(name), "Illegal constant pool index {} for method name", name);
  require(is_utf8(descriptor), "Illegal constant pool index {} for method signature", descriptor);
  method.name = constants_.utf8(name);
  method.descriptor = constants_.utf8(descriptor);

  if (method.name == "<clinit>") {
    require(any(method.access_flags, JVM_ACC_STATIC) || !is_since(kJava7), "Method <clinit> is not static");
    method.access_flags = JVM_ACC_STATIC;
  } else if (checking_) {
    check_method_flags(method);
  }

  int argument_slots = 0;
  if (checking_) {
    require(!is_interface() || method.name != "<init>", "Interface cannot have a method named <init>");
    argument_slots = check_method_signature(method.name, method.descriptor);
    if (!any(method.access_flags, JVM_ACC_STATIC)) ++argument_slots;
    require(argument_slots <= kMaxArgumentSlots, "Too many arguments in method signature");
  }
  parse_method_attributes(method, argument_slots);
}

void Parser::check_not_module(uint16_t flags) const {
  if (any(flags, JVM_ACC_MODULE) && is_since(kJava9)) {
    reject("java/lang/NoClassDefFoundError", "{} is not a class because access_flag ACC_MODULE is set", name_);
  }
}

void Parser::check_class_flags(uint16_t flags) const {
  bool is_legal = !all(flags, JVM_ACC_ABSTRACT | JVM_ACC_FINAL);
  if (any(flags, JVM_ACC_INTERFACE)) {
    is_legal &= any(flags, JVM_ACC_ABSTRACT) && !(is_since(kJava5) && any(flags, JVM_ACC_SUPER | JVM_ACC_ENUM));
  } else {
    is_legal &= !(is_since(kJava5) && any(flags, JVM_ACC_ANNOTATION));
  }
  if (!is_legal) reject(kFormatError, "Illegal class modifiers in class {}: 0x{:X}", name_, flags);
}

void Parser::check_field_flags(uint16_t flags) const {
  bool is_legal = !several(flags, kVisibility) && !all(flags, JVM_ACC_FINAL | JVM_ACC_VOLATILE);
  if (is_interface()) {
    is_legal &= all(flags, JVM_ACC_PUBLIC | JVM_ACC_STATIC | JVM_ACC_FINAL) &&
                !any(flags, JVM_ACC_TRANSIENT | (is_since(kJava5) ? JVM_ACC_ENUM : 0));
  }
  if (!is_legal) reject(kFormatError, "Illegal field modifiers in class {}: 0x{:X}", name_, flags);
}

void Parser::check_method_flags(const ParsedMethod& method) const {
  const uint16_t flags = method.access_flags;
  // Compilers before Java 5 were careless with some flags, and Java 17 gave up ACC_STRICT.
  unsigned needs_body = JVM_ACC_FINAL | JVM_ACC_NATIVE | JVM_ACC_PRIVATE | JVM_ACC_STATIC;
  if (is_since(kJava5)) needs_body |= JVM_ACC_SYNCHRONIZED | (is_since(kJava17) ? 0 : JVM_ACC_STRICT);
  bool is_legal = !several(flags, kVisibility) && !(any(flags, JVM_ACC_ABSTRACT) && any(flags, needs_body));

  if (is_interface() && is_since(kJava8)) {
    is_legal &= any(flags, JVM_ACC_PUBLIC | JVM_ACC_PRIVATE) &&
                !any(flags, JVM_ACC_FINAL | JVM_ACC_NATIVE | JVM_ACC_SYNCHRONIZED);
  } else if (is_interface()) {
    is_legal &= all(flags, JVM_ACC_PUBLIC | JVM_ACC_ABSTRACT);
  } else if (method.name == "<init>") {
    is_legal &= !any(flags, JVM_ACC_STATIC | JVM_ACC_FINAL | JVM_ACC_SYNCHRONIZED | JVM_ACC_NATIVE | JVM_ACC_ABSTRACT |
                                (is_since(kJava5) ? JVM_ACC_BRIDGE : 0));
  }
  if (!is_legal) reject(kFormatError, "Method {} in class {} has illegal modifiers: 0x{:X}", method.name, name_, flags);
}

void Parser::check_duplicates() const {
  std::vector<std::string_view> interfaces = file_.interface_names;
  if (const auto* name = find_duplicate(interfaces)) require(false, "Duplicate interface name \"{}\"", *name);

  const auto check = [&](std::string_view kind, std::vector<MemberKey> keys) {
    if (const MemberKey* key = find_duplicate(keys)) {
      require(false, R"(Duplicate {} name "{}" with signature "{}")", kind, std::get<2>(*key), std::get<3>(*key));
    }
  };
  check("field", keys_of(file_.fields));
  check("method", keys_of(file_.methods));
}

std::optional<ClassFileError> parse_class_file(Bytes bytes, const ParseSettings& settings, ClassFile& result) {
  try {
    Parser(bytes, settings, result).parse();
    return std::nullopt;
  } catch (ClassFileError& error) {
    return std::move(error);
  }
}

}  // namespace winnow::vm
