// The layout of a kind of object, as data. This is all that a collector knows of a class.
#pragma once

#include <cstdint>

#include "memory/low_space.h"

namespace winnow {

enum class ShapeKind : uint8_t {
  kInstance,
  kPrimitiveArray,
  kReferenceArray,
  // An instance with one more slot, its referent, that `reference_map` leaves out.
  kReference,
  // An instance that states its own size, and ends in a run of slots. A class's mirror holds its statics so.
  kExtended,
};

enum class Strength : uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };

// What a kExtended object holds at Shape::extension_offset. Its extra slots start at Shape::base_size. Both
// numbers are written before the next safepoint after allocation, and never change.
struct Extension {
  uint32_t object_size;
  uint32_t slot_count;
};

// Lives in the low space, aligned to kLowAlignment.
struct Shape {
  uint32_t base_size = 0;  // an instance's size, a multiple of 8; or the offset of an array's first element
  ShapeKind kind = ShapeKind::kInstance;
  uint8_t element_shift = 0;              // arrays: log2 of the element's size
  Strength strength = Strength::kStrong;  // kReference: how it holds its referent
  uint64_t reference_map = 0;             // bit i: the field at offset i * sizeof(Slot) is a slot
  Low<const uint32_t> far_slots;          // offsets of the slots past the map's reach, ended by zero; or null
  uint32_t extension_offset = 0;

  // Class unloading. Each names a gc::RootSet that stays alive while an object of this shape does.
  Low<void> owner;                // the set of the class's loader; null if that is never unloaded
  uint32_t owned_set_offset = 0;  // if not zero, a 32-bit field with the low address of one more set, or zero

  // Whether objects of this shape are biased, and how often a bias was revoked. Only threads/ touches them.
  uint32_t lock_policy = 0;
  uint32_t revocations = 0;
};

}  // namespace winnow
