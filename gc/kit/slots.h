// The slots of an object, without barriers.
#pragma once

#include <bit>
#include <span>

#include "memory/object.h"

namespace winnow::gc {

inline Atomic<Slot::Bits>& slot_bits(const Slot* slot) {
  return atomic_at<Slot::Bits>(reinterpret_cast<uintptr_t>(slot));
}
inline Object* read_slot(const Slot* slot) { return Slot::decode(slot_bits(slot).load(kAcquire)); }
inline void write_slot(Slot* slot, const Object* object) { slot_bits(slot).store(Slot::encode(object), kRelaxed); }

// The slots that the shape names one by one. A referent is not among them.
template <class Visit>
[[gnu::always_inline]] inline void for_each_field(const Object* object, const Shape& shape, Visit visit) {
  for (uint64_t map = shape.reference_map; map != 0; map &= map - 1) visit(object->slot(0) + std::countr_zero(map));
  for (const uint32_t* offset = shape.far_slots; offset != nullptr && *offset != 0; ++offset) {
    visit(object->slot(*offset));
  }
}

// An array's elements, or an extended object's extra slots.
inline std::span<Slot> slot_run(const Object* object, const Shape& shape) {
  size_t count = 0;
  if (shape.kind == ShapeKind::kReferenceArray) count = object->length();
  if (shape.kind == ShapeKind::kExtended) count = object->field<Extension>(shape.extension_offset).slot_count;
  return {object->slot(shape.base_size), count};
}

// Strong and weak alike.
template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(const Object* object, const Shape& shape, uint32_t referent_offset,
                                                 Visit visit) {
  for_each_field(object, shape, visit);
  if (shape.kind == ShapeKind::kInstance) return;
  if (shape.kind == ShapeKind::kReference) visit(object->slot(referent_offset));
  for (Slot& slot : slot_run(object, shape)) visit(&slot);
}

}  // namespace winnow::gc
