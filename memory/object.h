#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/header.h"
#include "memory/shape.h"
#include "memory/slot.h"
#include "support/atomic.h"
#include "support/bits.h"

namespace winnow {

constexpr unsigned kArrayLengthOffset = Header::kSize;

inline size_t array_size(const Shape& shape, uint32_t length) {
  return align_up(shape.base_size + (size_t{length} << shape.element_shift), kObjectAlignment);
}

// An object in the heap. An Object* is good only until the next safepoint.
class Object {
 public:
  Object() = delete;

  static Object* at(uintptr_t address) { return reinterpret_cast<Object*>(address); }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(this); }

  Atomic<uint64_t>& header_word() const { return atomic_at<uint64_t>(address()); }
  Atomic<uint32_t>& status_word() const { return atomic_at<uint32_t>(address() + Header::kStatusOffset); }
  Header header() const { return Header(header_word().load(kRelaxed)); }

  // For mutators, which never see a forwarded object.
  const Shape& shape() const { return *from_low_address<const Shape>(field<uint32_t>(Header::kShapeOffset)); }

  // Primitives only: references go through the barriers.
  template <class T>
  T& field(size_t offset) const {
    return *reinterpret_cast<T*>(address() + offset);
  }
  Slot* slot(size_t offset) const { return &field<Slot>(offset); }
  int32_t length() const { return field<int32_t>(kArrayLengthOffset); }

  size_t size(const Shape& shape) const {
    switch (shape.kind) {
      case ShapeKind::kPrimitiveArray:
      case ShapeKind::kReferenceArray: return array_size(shape, length());
      case ShapeKind::kExtended: return field<Extension>(shape.extension_offset).object_size;
      default: return shape.base_size;
    }
  }
};

inline const Shape& shape_of(Header header) { return *from_low_address<const Shape>(header.shape_address()); }

}  // namespace winnow
