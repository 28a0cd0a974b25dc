#include "vm/runtime/subtyping.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "vm/runtime/dispatch.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

// The entry that holds `address`, or the empty one where it would go. A set is never more than half full.
uint32_t probe(const uint32_t* set, uint32_t mask, uint32_t address) {
  uint32_t index = metadata_hash(from_low_address<void>(address)) & mask;
  while (set[index] != 0 && set[index] != address) index = (index + 1) & mask;
  return index;
}

void build_supertype_set(Class& type) {
  std::vector<uint32_t> members;
  const auto inherit = [&](const Class& from) {
    const uint32_t* set = from.supertypes;
    std::copy_if(set, set + from.supertypes_mask + 1, std::back_inserter(members), std::identity());
  };
  for (const Class* interface : type.interfaces) inherit(*interface);
  if (!is_in_display(type) && !type.is_array()) members.push_back(low_address(&type));
  if (type.super != nullptr && members.empty()) {
    type.supertypes = type.super->supertypes;
    type.supertypes_mask = type.super->supertypes_mask;
    return;
  }
  if (type.super != nullptr) inherit(*type.super);
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());

  const std::span<uint32_t> set = type.loader->allocate_array<uint32_t>(std::bit_ceil(3 * members.size() + 1));
  type.supertypes = set.data();
  type.supertypes_mask = set.size() - 1;
  for (const uint32_t member : members) set[probe(set.data(), type.supertypes_mask, member)] = member;
}

}  // namespace

void set_supertypes(Class& type) {
  if (type.super != nullptr) std::ranges::copy(type.super->display, type.display);
  // Arrays and interfaces have no one depth.
  type.depth = type.super == nullptr ? 0 : type.super->depth + 1;
  if (type.is_interface() || type.is_array()) type.depth = Class::kDisplaySize;
  if (is_in_display(type)) type.display[type.depth] = &type;
  build_supertype_set(type);
  DispatchTable::start_empty(type);
}

bool is_secondary_subtype(const Class& type, const Class& target) {
  if (target.is_array()) return type.is_array() && is_subtype(*type.component, *target.component);
  const uint32_t* set = type.supertypes;
  return set[probe(set, type.supertypes_mask, low_address(&target))] != 0;
}

}  // namespace winnow::vm
