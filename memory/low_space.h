// Native memory below 2 GiB, for shapes, metadata, root cells and machine code. Such an address fits in half an
// object header, an interpreter operand or a machine instruction's displacement, with nothing to decode.
#pragma once

#include <cstddef>
#include <cstdint>

namespace winnow {

constexpr size_t kLowAlignment = 256;

// Zeroed memory, aligned to kLowAlignment, or to its size when that is a power of two. Null when the space is
// full. Any thread may call these; they never reach a safepoint.
void* allocate_low(size_t bytes);
void free_low(void* memory, size_t bytes);
size_t low_bytes_in_use();

inline uint32_t low_address(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

template <class T>
T* from_low_address(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address});
}

// A 32-bit pointer into the low space.
template <class T>
class Low {
 public:
  constexpr Low() = default;
  Low(T* pointer) : address_(low_address(pointer)) {}

  operator T*() const { return from_low_address<T>(address_); }
  T* operator->() const { return *this; }

 private:
  uint32_t address_ = 0;
};

}  // namespace winnow
