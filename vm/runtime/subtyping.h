// Constant-time subtype tests: a display for shallow classes, and a hash set for the other supertypes.
#pragma once

#include <cstdint>

#include "vm/runtime/class.h"

namespace winnow::vm {

// Call it once `super`, `interfaces`, `component`, `access_flags` and `loader` are set. An array's interfaces are
// Cloneable and Serializable.
void set_supertypes(Class& type);

// Where a probe for a class or a method starts, in an open-addressed table.
constexpr uint32_t kMetadataHashFactor = 0x9E3779B1;
constexpr unsigned kMetadataHashShift = 16;
inline uint32_t metadata_hash(const void* metadata) {
  return (low_address(metadata) * kMetadataHashFactor) >> kMetadataHashShift;
}

inline bool is_in_display(const Class& type) { return type.depth < Class::kDisplaySize; }

bool is_secondary_subtype(const Class& type, const Class& target);

inline bool is_subtype(const Class& type, const Class& target) {
  if (&type == &target) return true;
  return is_in_display(target) ? type.display[target.depth] == &target : is_secondary_subtype(type, target);
}

inline bool is_instance(const Object* object, const Class& target) {
  return object != nullptr && is_subtype(class_of(object), target);
}

}  // namespace winnow::vm
