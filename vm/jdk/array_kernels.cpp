// A loop that may leave early cannot be vectorised, so each search tests whole blocks and then finishes by elements.
#include "vm/jdk/array_kernels.h"

#include <algorithm>
#include <array>

#include "support/processor.h"

namespace winnow::vm::kernels {
namespace {

constexpr size_t kBlock = 32;

// 31 to the power of kBlock, and downwards.
constexpr auto kPowers = [] {
  std::array<uint32_t, kBlock + 1> powers{};
  powers[kBlock] = 1;
  for (size_t i = kBlock; i > 0; --i) powers[i - 1] = 31 * powers[i];
  return powers;
}();

// As sums of products, whose terms do not wait for each other.
template <class T>
[[gnu::always_inline]] inline uint32_t polynomial(uint32_t hash, const T* elements, size_t count) {
  const auto absorb = [&](size_t size) {
    const uint32_t* powers = &kPowers[kBlock - size];
    uint32_t sum = 0;
    for (size_t i = 0; i < size; ++i) sum += static_cast<uint32_t>(elements[i]) * powers[i + 1];
    hash = hash * powers[0] + sum;
  };
  for (; count >= kBlock; count -= kBlock, elements += kBlock) absorb(kBlock);
  absorb(count);
  return hash;
}

// The first index at which `test` is not zero.
template <class Test>
[[gnu::always_inline]] inline size_t search(size_t count, Test test) {
  size_t index = 0;
  for (; index + kBlock <= count; index += kBlock) {
    decltype(test(0)) any = 0;
#pragma GCC unroll 1
    for (size_t i = 0; i < kBlock; ++i) any |= test(index + i);
    if (any != 0) break;
  }
  while (index < count && test(index) == 0) ++index;
  return index;
}

}  // namespace

WINNOW_VECTORISED size_t first_difference(const uint8_t* first, const uint8_t* second, size_t count) {
  return search(count, [=](size_t i) -> uint8_t { return first[i] ^ second[i]; });
}

WINNOW_VECTORISED size_t find(const uint16_t* chars, size_t count, uint16_t wanted) {
  return search(count, [=](size_t i) -> uint16_t { return chars[i] == wanted ? 0xFFFF : 0; });
}

WINNOW_VECTORISED size_t narrow(const uint16_t* __restrict from, uint8_t* __restrict to, size_t count,
                                uint16_t forbidden) {
  const size_t end = search(count, [=](size_t i) -> uint16_t { return from[i] & forbidden; });
  for (size_t i = 0; i < end; ++i) to[i] = static_cast<uint8_t>(from[i]);
  return end;
}

WINNOW_VECTORISED void widen(const uint8_t* __restrict from, uint16_t* __restrict to, size_t count) {
  for (size_t i = 0; i < count; ++i) to[i] = from[i];
}

WINNOW_VECTORISED size_t find_high_bit(const uint8_t* bytes, size_t count) {
  return search(count, [=](size_t i) -> uint8_t { return bytes[i] & 0x80; });
}

void fill(uint8_t* elements, size_t count, uint8_t value) { std::fill_n(elements, count, value); }
WINNOW_VECTORISED void fill(uint16_t* elements, size_t count, uint16_t value) { std::fill_n(elements, count, value); }
WINNOW_VECTORISED void fill(uint32_t* elements, size_t count, uint32_t value) { std::fill_n(elements, count, value); }
WINNOW_VECTORISED void fill(uint64_t* elements, size_t count, uint64_t value) { std::fill_n(elements, count, value); }

WINNOW_VECTORISED uint32_t hash(uint32_t seed, const uint8_t* elements, size_t count) {
  return polynomial(seed, elements, count);
}
WINNOW_VECTORISED uint32_t hash(uint32_t seed, const int8_t* elements, size_t count) {
  return polynomial(seed, elements, count);
}
WINNOW_VECTORISED uint32_t hash(uint32_t seed, const uint16_t* elements, size_t count) {
  return polynomial(seed, elements, count);
}
WINNOW_VECTORISED uint32_t hash(uint32_t seed, const int32_t* elements, size_t count) {
  return polynomial(seed, elements, count);
}

}  // namespace winnow::vm::kernels
