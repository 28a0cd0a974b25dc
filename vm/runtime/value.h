#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "memory/object.h"

namespace winnow::vm {

// One register, argument or result. Each Java type takes one Value. Types narrower than int are held as ints, and
// the upper half of an int or a float means nothing. It is always written whole, so that stores forward to loads.
struct Value {
  uint64_t bits;

  template <class T>
  static Value of(T value) {
    if constexpr (std::is_null_pointer_v<T>)
      return {0};
    else if constexpr (std::is_same_v<T, float>)
      return {std::bit_cast<uint32_t>(value)};
    else if constexpr (sizeof(T) == 8)
      return {std::bit_cast<uint64_t>(value)};
    else
      return {static_cast<uint32_t>(static_cast<int32_t>(value))};
  }

  template <class T>
  T as() const {
    if constexpr (std::is_same_v<T, float>)
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    else if constexpr (std::is_same_v<T, bool>)
      return static_cast<uint8_t>(bits) != 0;
    else if constexpr (sizeof(T) == 8)
      return std::bit_cast<T>(bits);
    else
      return static_cast<T>(bits);
  }

  Object* object() const { return as<Object*>(); }
  Object** root() { return reinterpret_cast<Object**>(&bits); }
};

}  // namespace winnow::vm
