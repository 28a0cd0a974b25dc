// A reference as it is stored in the heap. Null is zero in either width.
#pragma once

#include <cstdint>
#include <type_traits>

namespace winnow {

class Object;

constexpr bool kWideReferences = WINNOW_WIDE_REFS;
constexpr unsigned kObjectAlignmentShift = 3;
constexpr unsigned kObjectAlignment = 1U << kObjectAlignmentShift;

// Set once, when the heap is reserved: zero if the heap ends below 32 GiB, else an address just below the heap.
inline uintptr_t heap_base = 0;

struct Slot {
  using Bits = std::conditional_t<kWideReferences, uint64_t, uint32_t>;

  static Bits encode(const Object* object) { return object == nullptr ? 0 : encode_not_null(object); }
  static Object* decode(Bits bits) { return bits == 0 ? nullptr : decode_not_null(bits); }

  static Bits encode_not_null(const Object* object) {
    const auto address = reinterpret_cast<uintptr_t>(object);
    return static_cast<Bits>(kWideReferences ? address : (address - heap_base) >> kObjectAlignmentShift);
  }
  static Object* decode_not_null(Bits bits) {
    return reinterpret_cast<Object*>(kWideReferences ? bits : heap_base + (uintptr_t{bits} << kObjectAlignmentShift));
  }

  // Only barriers and collectors touch this.
  Bits bits;
};

}  // namespace winnow
