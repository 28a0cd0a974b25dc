#include "vm/runtime/class.h"

#include <bit>

#include "vm/classfile/attributes.h"
#include "vm/classfile/names.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr size_t kMostMembersToScan = 24;

size_t member_hash(std::string_view name, std::string_view descriptor) {
  return std::hash<std::string_view>()(name) * 31 + std::hash<std::string_view>()(descriptor);
}

// An open-addressed table of positions, counted from one. Threads that race to build it build equal tables.
template <class T>
std::span<const uint16_t> index_of(std::span<T> members, Atomic<uint32_t>& address, Loader& loader) {
  const size_t size = std::bit_ceil(2 * members.size());
  if (address.load(kAcquire) == 0) {
    const std::span<uint16_t> table = loader.allocate_array<uint16_t>(size);
    for (size_t position = 0; position < members.size(); ++position) {
      size_t at = member_hash(members[position].name, members[position].descriptor);
      while (table[at & (size - 1)] != 0) ++at;
      table[at & (size - 1)] = static_cast<uint16_t>(position + 1);
    }
    address.store(low_address(table.data()), kRelease);
  }
  return {from_low_address<const uint16_t>(address.load(kAcquire)), size};
}

template <class T>
T* find_member(std::span<T> members, Atomic<uint32_t>& index, Loader& loader, std::string_view name,
               std::string_view descriptor) {
  const auto matches = [&](const T& member) { return member.name == name && member.descriptor == descriptor; };
  if (members.size() <= kMostMembersToScan) {
    for (T& member : members) {
      if (matches(member)) return &member;
    }
    return nullptr;
  }
  const std::span<const uint16_t> table = index_of(members, index, loader);
  for (size_t at = member_hash(name, descriptor);; ++at) {
    const uint16_t position = table[at & (table.size() - 1)];
    if (position == 0) return nullptr;
    if (matches(members[position - 1])) return &members[position - 1];
  }
}

}  // namespace

Field* Class::find_field(std::string_view field_name, std::string_view descriptor) const {
  Field* field = find_member(fields, field_index, *loader, field_name, descriptor);
  return field != nullptr && !field->is_injected ? field : nullptr;
}

Method* Class::find_method(std::string_view method_name, std::string_view descriptor) const {
  return find_member(methods, method_index, *loader, method_name, descriptor);
}

Bytes Class::find_attribute(const uint8_t* attribute_list, std::string_view attribute_name) const {
  Bytes found;
  for_each_attribute(constants, attribute_list, attribute_name, [&](Bytes body) {
    found = body;
    return false;
  });
  return found;
}

std::string_view Class::package_name() const {
  const Class& type = element();
  return type.is_primitive() ? "java/lang" : package_of(type.name);
}

std::string Class::external_name() const {
  std::string result = dotted(name);
  if (element().is_hidden) result[result.rfind('+')] = '/';
  return result;
}

bool Method::is_statically_bound() const {
  return is_static() || is_private() || is_final() || holder->is_final() || is_constructor();
}

int Method::line_number(uint32_t bci) const {
  if (is_native()) return -2;
  int line = -1;
  int64_t nearest_start = -1;
  for_each_attribute(holder->constants, code_attributes, "LineNumberTable", [&](Bytes table) {
    for (size_t at = 2; at + 4 <= table.size(); at += 4) {
      const uint32_t start = read_u16(&table[at]);
      if (start > bci || start < nearest_start) continue;
      nearest_start = start;
      line = read_u16(&table[at + 2]);
      if (start == bci) return false;
    }
    return true;
  });
  return line;
}

std::string Method::qualified_name() const {
  return holder->external_name().append(".").append(name).append(descriptor);
}

std::string Method::external_name() const { return source_method(holder->external_name(), name, descriptor); }

}  // namespace winnow::vm
