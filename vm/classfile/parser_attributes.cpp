// Attributes and their checks (JVMS 4.7). An attribute newer than its class file is unknown, and so is skipped.
#include <utility>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/names.h"
#include "vm/classfile/parser.h"

namespace winnow::vm {
namespace {

constexpr size_t kMaxCodeLength = 65535;
constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";

// The count that opens a table, or a value that no length matches if there is no room for one.
size_t table_count(Bytes body) { return body.size() >= 2 ? read_u16(body.data()) : 1; }

bool contains(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::contains(names, name);
}

bool is_loadable(uint8_t tag) {
  return (tag >= JVM_CONSTANT_Integer && tag <= JVM_CONSTANT_String) ||
         (tag >= JVM_CONSTANT_MethodHandle && tag <= JVM_CONSTANT_Dynamic);
}

}  // namespace

Parser::Attribute Parser::read_attribute() {
  const uint8_t* header = take(6).data();
  const uint16_t name = read_u16(header);
  require(is_utf8(name), "Attribute name has bad constant pool index {}", name);
  return {constants_.utf8(name), take(read_u32(header + 2))};
}

void Parser::check_once(std::string_view name, std::vector<std::string_view>& seen) const {
  require(!contains(seen, name), "Multiple '{}' attributes", name);
  seen.push_back(name);
}

void Parser::check_length(const Attribute& attribute, size_t expected) const {
  require(attribute.body.size() == expected, "Wrong {} attribute length {}", attribute.name, attribute.body.size());
}

// Those that a class, a field, a method and a record component can all have.
void Parser::check_common_attribute(const Attribute& attribute, std::vector<std::string_view>& seen) const {
  const auto& [name, body] = attribute;
  if (name == "Synthetic" || name == "Deprecated") return check_length(attribute, 0);
  if (!is_since(kJava5)) return;
  if (name == "Signature") {
    check_once(name, seen);
    check_length(attribute, 2);
    require(is_utf8(read_u16(body.data())), "Invalid constant pool index {} in Signature attribute",
            read_u16(body.data()));
  } else if (name == kAnnotations || name == "RuntimeInvisibleAnnotations" || name == "RuntimeVisibleTypeAnnotations" ||
             name == "RuntimeInvisibleTypeAnnotations") {
    check_once(name, seen);
  }
}

void Parser::parse_field_attributes(ParsedMember& field) {
  std::vector<std::string_view> seen;
  field.attributes = rest_.data();
  for (unsigned count = u16(); count > 0; --count) {
    const Attribute attribute = read_attribute();
    if (attribute.name == kAnnotations) field.annotations = attribute.body;
    if (!checking_) continue;
    if (attribute.name == "ConstantValue" && (field.access_flags & JVM_ACC_STATIC) != 0) {
      require(!contains(seen, attribute.name), "Duplicate ConstantValue attribute");
      seen.push_back(attribute.name);
      check_constant_value(field, attribute.body);
    }
    check_common_attribute(attribute, seen);
  }
}

void Parser::check_constant_value(const ParsedMember& field, Bytes body) const {
  require(body.size() == 2, "Invalid ConstantValue field attribute length {}", body.size());
  const uint16_t index = read_u16(body.data());
  require(index > 0 && index < constants_.size(), "Bad initial value index {} in ConstantValue attribute", index);
  uint8_t expected = JVM_CONSTANT_Integer;
  switch (basic_type(field.descriptor)) {
    case BasicType::kLong: expected = JVM_CONSTANT_Long; break;
    case BasicType::kFloat: expected = JVM_CONSTANT_Float; break;
    case BasicType::kDouble: expected = JVM_CONSTANT_Double; break;
    case BasicType::kReference:
      return require(constants_.tag(index) == JVM_CONSTANT_String && field.descriptor == "Ljava/lang/String;",
                     "Bad string initial value");
    default: break;
  }
  require(constants_.tag(index) == expected, "Inconsistent constant value type");
}

void Parser::parse_method_attributes(ParsedMethod& method, int argument_slots) {
  const bool needs_code = (method.access_flags & (JVM_ACC_NATIVE | JVM_ACC_ABSTRACT)) == 0;
  std::vector<std::string_view> seen;
  method.attributes = rest_.data();
  for (unsigned count = u16(); count > 0; --count) {
    const Attribute attribute = read_attribute();
    const auto& [name, body] = attribute;
    if (name == "Code") {
      require(needs_code, "Code attribute in native or abstract methods");
      require(method.code.empty(), "Multiple 'Code' attributes");
      parse_code(method, body, argument_slots);
      continue;
    }
    if (name == kAnnotations) method.annotations = body;
    if (!checking_) continue;
    if (name == "Exceptions") {
      check_class_list(attribute);
    } else if (name == "MethodParameters") {
      check_once(name, seen);
      check_length(attribute, body.empty() ? 1 : 1 + 4 * body[0]);
    } else if (name == "AnnotationDefault" || name == "RuntimeVisibleParameterAnnotations" ||
               name == "RuntimeInvisibleParameterAnnotations") {
      if (is_since(kJava5)) check_once(name, seen);
    } else {
      check_common_attribute(attribute, seen);
    }
  }
  require(!needs_code || !method.code.empty(), "Absent Code attribute in method that is not native or abstract");
}

void Parser::parse_code(ParsedMethod& method, Bytes body, int argument_slots) {
  const Bytes after = std::exchange(rest_, body);
  method.max_stack = u16();
  method.max_locals = u16();
  const uint32_t length = u32();
  require(argument_slots <= method.max_locals, "Arguments can't fit into locals");
  require(length > 0 && length <= kMaxCodeLength, "Invalid method Code length {}", length);
  method.code = take(length);
  method.exception_table = take(u16() * ParsedMethod::kHandlerSize);
  method.code_attributes = rest_.data();
  if (checking_) {
    check_handlers(method);
    check_code_attributes(method);
    require(rest_.empty(), "Code segment has wrong length");
  }
  rest_ = after;
}

void Parser::check_handlers(const ParsedMethod& method) const {
  for (Bytes rest = method.exception_table; !rest.empty(); rest = rest.subspan(ParsedMethod::kHandlerSize)) {
    const uint16_t start = read_u16(rest.data());
    const uint16_t end = read_u16(&rest[2]);
    const uint16_t catch_index = read_u16(&rest[6]);
    require(start < end && end <= method.code.size(), "Illegal exception table range");
    require(read_u16(&rest[4]) < method.code.size(), "Illegal exception table handler");
    require(catch_index == 0 || is_class(catch_index), "Catch type in exception table has bad constant type");
  }
}

void Parser::check_code_attributes(ParsedMethod& method) {
  std::vector<uint64_t> variables;
  std::vector<uint64_t> generic_variables;
  for (unsigned count = u16(); count > 0; --count) {
    const Attribute attribute = read_attribute();
    if (attribute.name == "LineNumberTable") {
      check_line_numbers(method, attribute.body);
    } else if (attribute.name == "LocalVariableTable") {
      check_local_variables(method, attribute, variables);
    } else if (attribute.name == "LocalVariableTypeTable" && is_since(kJava5)) {
      check_local_variables(method, attribute, generic_variables);
    } else if (attribute.name == "StackMapTable" && is_since(kJava6)) {
      require(method.stack_map.data() == nullptr, "Multiple 'StackMapTable' attributes");
      method.stack_map = attribute.body;
    }
  }
  if (!is_since(kJava5) || variables.empty()) return;
  const auto name_in = [&](uint64_t key) { return constants_.utf8(static_cast<uint16_t>(key)); };
  if (const uint64_t* key = find_duplicate(variables)) {
    require(false, "Duplicated LocalVariableTable attribute entry '{}'", name_in(*key));
  }
  if (const uint64_t* key = find_duplicate(generic_variables)) {
    require(false, "Duplicated LocalVariableTypeTable attribute entry '{}'", name_in(*key));
  }
  for (const uint64_t key : generic_variables) {
    require(std::binary_search(variables.begin(), variables.end(), key),
            "LVTT entry for '{}' does not match any LVT entry", name_in(key));
  }
}

void Parser::check_line_numbers(const ParsedMethod& method, Bytes body) const {
  require(body.size() == 2 + 4 * table_count(body), "LineNumberTable attribute has wrong length");
  for (size_t at = 2; at < body.size(); at += 4) {
    require(read_u16(&body[at]) < method.code.size(), "Invalid pc in LineNumberTable");
  }
}

// Adds a key for each variable: its range, slot and name.
void Parser::check_local_variables(const ParsedMethod& method, const Attribute& table,
                                   std::vector<uint64_t>& keys) const {
  const auto& [table_name, body] = table;
  const bool has_descriptors = table_name == "LocalVariableTable";
  require(body.size() == 2 + 10 * table_count(body), "{} has wrong length", table_name);
  for (size_t at = 2; at < body.size(); at += 10) {
    const size_t start = read_u16(&body[at]);
    const size_t length = read_u16(&body[at + 2]);
    const uint16_t name = read_u16(&body[at + 4]);
    const uint16_t type = read_u16(&body[at + 6]);
    const size_t slot = read_u16(&body[at + 8]);
    require(start < method.code.size(), "Invalid start_pc {} in {}", start, table_name);
    require(start + length <= method.code.size(), "Invalid length {} in {}", length, table_name);
    require(is_utf8(name), "Name index {} in {} has bad constant type", name, table_name);
    require(is_utf8(type), "Signature index {} in {} has bad constant type", type, table_name);
    const std::string_view descriptor = has_descriptors ? constants_.utf8(type) : "I";
    check_field_signature(constants_.utf8(name), descriptor);
    require(slot + (is_wide(basic_type(descriptor)) ? 1 : 0) < method.max_locals, "Invalid index {} in {}", slot,
            table_name);
    keys.push_back(start << 48 | length << 32 | slot << 16 | name);
  }
}

void Parser::parse_class_attributes() {
  std::vector<std::string_view> seen;
  file_.attributes = rest_.data();
  for (unsigned count = u16(); count > 0; --count) {
    const Attribute attribute = read_attribute();
    if (attribute.name == kAnnotations) file_.annotations = attribute.body;
    if (attribute.name == "Record" && is_since(kJava16)) file_.has_record_attribute = true;
    if (checking_) check_class_attribute(attribute, seen);
  }
  if (!checking_) return;
  require(bootstrap_methods_needed_ == 0 || contains(seen, "BootstrapMethods"), "Missing BootstrapMethods attribute");
  require(!contains(seen, "NestHost") || !contains(seen, "NestMembers"),
          "Conflicting NestMembers and NestHost attributes");
}

void Parser::check_class_attribute(const Attribute& attribute, std::vector<std::string_view>& seen) {
  const auto is = [&](std::string_view name, ClassFileVersion since) {
    if (attribute.name != name || !is_since(since)) return false;
    check_once(name, seen);
    return true;
  };
  const Bytes body = attribute.body;
  if (is("SourceFile", kJava1)) {
    check_length(attribute, 2);
    require(is_utf8(read_u16(body.data())), "Invalid SourceFile attribute at constant pool index {}",
            read_u16(body.data()));
  } else if (is("InnerClasses", kJava1)) {
    check_inner_classes(body);
  } else if (is("EnclosingMethod", kJava5)) {
    check_length(attribute, 4);
    const uint16_t method = read_u16(&body[2]);
    require(is_class(read_u16(body.data())), "Invalid or out-of-range class index in EnclosingMethod attribute");
    require(method == 0 || constants_.tag(method) == JVM_CONSTANT_NameAndType,
            "Invalid or out-of-range method index in EnclosingMethod attribute");
  } else if (is("BootstrapMethods", kJava7)) {
    check_bootstrap_methods(body);
  } else if (is("NestHost", kJava11)) {
    check_length(attribute, 2);
    require(is_class(read_u16(body.data())), "Nest-host class_info_index {} has bad constant type",
            read_u16(body.data()));
  } else if (is("NestMembers", kJava11)) {
    check_class_list(attribute);
  } else if (is("Record", kJava16)) {
    check_record(body);
  } else if (is("PermittedSubclasses", kJava17)) {
    if ((file_.access_flags & JVM_ACC_FINAL) != 0) {
      reject(kFormatError, "PermittedSubclasses attribute in final class file {}", name_);
    }
    check_class_list(attribute);
    require(table_count(body) > 0, "PermittedSubclasses attribute is empty");
  } else if (!is("SourceDebugExtension", kJava1)) {
    check_common_attribute(attribute, seen);
  }
}

void Parser::check_class_list(const Attribute& attribute) const {
  const Bytes body = attribute.body;
  check_length(attribute, 2 + 2 * table_count(body));
  for (size_t at = 2; at < body.size(); at += 2) {
    require(is_class(read_u16(&body[at])), "{} class_info_index {} has bad constant type", attribute.name,
            read_u16(&body[at]));
  }
}

void Parser::check_inner_classes(Bytes body) const {
  const size_t size = 2 + 8 * table_count(body);
  require(is_since(kJava5) ? body.size() == size : body.size() >= size, "Wrong InnerClasses attribute length");
  std::vector<uint64_t> entries;
  for (size_t at = 2; at < size; at += 8) {
    const uint16_t inner = read_u16(&body[at]);
    const uint16_t outer = read_u16(&body[at + 2]);
    const uint16_t name = read_u16(&body[at + 4]);
    uint16_t flags = read_u16(&body[at + 6]);
    require(is_class(inner), "inner_class_info_index {} has bad constant type", inner);
    require(outer == 0 || is_class(outer), "outer_class_info_index {} has bad constant type", outer);
    require(outer == 0 || !constants_.text(outer).starts_with('['),
            "Outer class is an array class in InnerClasses attribute");
    require(name == 0 || is_utf8(name), "inner_name_index {} has bad constant type", name);
    require(inner != outer, "Class is both outer and inner class");
    if ((flags & JVM_ACC_INTERFACE) != 0 && !is_since(kJava6)) flags |= JVM_ACC_ABSTRACT;
    check_not_module(flags);
    check_class_flags(flags);
    entries.push_back(uint64_t{read_u32(&body[at])} << 32 | read_u32(&body[at + 4]));
  }
  require(!is_since(kJava5) || find_duplicate(entries) == nullptr, "Duplicate entry in InnerClasses attribute");
}

void Parser::check_bootstrap_methods(Bytes body) {
  const Bytes after = std::exchange(rest_, body);
  const int count = u16();
  require(count >= bootstrap_methods_needed_, "Short length on BootstrapMethods");
  for (int i = 0; i < count; ++i) {
    const uint16_t method = u16();
    require(constants_.tag(method) == JVM_CONSTANT_MethodHandle, "bootstrap_method_index {} has bad constant type",
            method);
    for (unsigned arguments = u16(); arguments > 0; --arguments) {
      const uint16_t argument = u16();
      require(is_loadable(constants_.tag(argument)), "argument_index {} has bad constant type", argument);
    }
  }
  require(rest_.empty(), "Bad length on BootstrapMethods");
  rest_ = after;
}

void Parser::check_record(Bytes body) {
  const Bytes after = std::exchange(rest_, body);
  for (unsigned components = u16(); components > 0; --components) {
    const uint16_t name = u16();
    const uint16_t descriptor = u16();
    require(is_utf8(name), "Invalid constant pool index {} for name in Record attribute", name);
    require(is_utf8(descriptor), "Invalid constant pool index {} for descriptor in Record attribute", descriptor);
    check_field_signature(constants_.utf8(name), constants_.utf8(descriptor));
    std::vector<std::string_view> seen;
    for (unsigned count = u16(); count > 0; --count) check_common_attribute(read_attribute(), seen);
  }
  require(rest_.empty(), "Record attribute has wrong length");
  rest_ = after;
}

}  // namespace winnow::vm
