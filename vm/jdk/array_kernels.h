// Loops over arrays, in vector instructions that are chosen for the processor when the VM is loaded.
#pragma once

#include <cstddef>
#include <cstdint>

namespace winnow::vm::kernels {

// These four give an index, or `count` if there is no such place.
size_t first_difference(const uint8_t* first, const uint8_t* second, size_t count);
size_t find(const uint16_t* chars, size_t count, uint16_t wanted);
size_t find_high_bit(const uint8_t* bytes, size_t count);
// Copies as far as the first char that has a bit of `forbidden`.
size_t narrow(const uint16_t* from, uint8_t* to, size_t count, uint16_t forbidden);

void widen(const uint8_t* from, uint16_t* to, size_t count);

void fill(uint8_t* elements, size_t count, uint8_t value);
void fill(uint16_t* elements, size_t count, uint16_t value);
void fill(uint32_t* elements, size_t count, uint32_t value);
void fill(uint64_t* elements, size_t count, uint64_t value);

// Applies hash = 31 * hash + element to each element.
uint32_t hash(uint32_t seed, const uint8_t* elements, size_t count);
uint32_t hash(uint32_t seed, const int8_t* elements, size_t count);
uint32_t hash(uint32_t seed, const uint16_t* elements, size_t count);
uint32_t hash(uint32_t seed, const int32_t* elements, size_t count);

}  // namespace winnow::vm::kernels
