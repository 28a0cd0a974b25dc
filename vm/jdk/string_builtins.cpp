// Builtins that replace the class library's innermost loops over strings and arrays.
//
// The callers of the string methods have checked their ranges. Only a race on a StringBuilder can make one wrong,
// and it is then cut to fit the array, so that none of them throws.
#include <algorithm>
#include <cstring>

#include "vm/jdk/array_kernels.h"
#include "vm/jdk/long_loop.h"

namespace winnow::vm {
namespace {

using Latin1 = uint8_t;
using Utf16 = uint16_t;

// Part of a primitive array, seen as elements of any width. It follows the array's moves.
template <class T>
struct Elements {
  T* at(size_t index) const { return &array->field<T>(offset) + index; }

  Handle array;
  size_t offset;
  size_t size;
};

template <class T>
Elements<T> all_of(Handle array) {
  const Shape& shape = array->shape();
  return {array, shape.base_size, (static_cast<size_t>(array->length()) << shape.element_shift) / sizeof(T)};
}

template <class T>
Elements<T> part_of(Handle array, int32_t start, int32_t count) {
  const Elements<T> all = all_of<T>(array);
  const size_t first = std::min<size_t>(static_cast<uint32_t>(start), all.size);
  return {array, all.offset + first * sizeof(T), std::min<size_t>(std::max(count, 0), all.size - first)};
}

bool equal_bytes(LongLoop& loop, Handle first, Handle second) {
  const size_t size = first->length();
  return first->length() == second->length() && size == loop.run<char>(size, [&](size_t start, size_t count) {
    const bool same =
        std::memcmp(elements_of<char>(first.get()) + start, elements_of<char>(second.get()) + start, count) == 0;
    return same ? count : 0;
  });
}

// Takes Unsafe's locations. Returns `size` if there is no difference.
size_t first_difference(LongLoop& loop, Handle first, size_t first_offset, Handle second, size_t second_offset,
                        size_t size) {
  const auto at = [](Handle base, size_t offset) {
    return reinterpret_cast<const uint8_t*>(reinterpret_cast<uintptr_t>(base.get()) + offset);
  };
  return loop.run<uint8_t>(size, [&](size_t start, size_t count) {
    return kernels::first_difference(at(first, first_offset + start), at(second, second_offset + start), count);
  });
}

template <class T>
int32_t compare(LongLoop& loop, Handle first, Handle second) {
  const Elements<T> left = all_of<T>(first);
  const Elements<T> right = all_of<T>(second);
  const size_t common = std::min(left.size, right.size);
  const size_t index = first_difference(loop, first, left.offset, second, right.offset, common * sizeof(T)) / sizeof(T);
  return index < common ? *left.at(index) - *right.at(index) : static_cast<int32_t>(left.size - right.size);
}

size_t find_in_piece(const Latin1* text, size_t count, Latin1 wanted) {
  const void* found = std::memchr(text, wanted, count);
  return found != nullptr ? static_cast<const Latin1*>(found) - text : count;
}
size_t find_in_piece(const Utf16* text, size_t count, Utf16 wanted) { return kernels::find(text, count, wanted); }

// Returns `end` if it is not there.
template <class T>
size_t find_char(LongLoop& loop, Elements<T> text, size_t from, size_t end, T wanted) {
  return from + loop.run<T>(end - from, [&](size_t start, size_t count) {
    return find_in_piece(text.at(from + start), count, wanted);
  });
}

template <class T>
int32_t index_of_char(LongLoop& loop, Handle array, int32_t wanted, int32_t from, int32_t end) {
  if (wanted != static_cast<T>(wanted)) return -1;
  const Elements<T> text = part_of<T>(array, from, end - from);
  const size_t index = find_char(loop, text, 0, text.size, static_cast<T>(wanted));
  return index < text.size ? from + static_cast<int32_t>(index) : -1;
}

template <class T, class PatternChar>
int32_t index_of_from(LongLoop& loop, Handle array, int32_t length, Handle wanted, int32_t wanted_length,
                      int32_t from) {
  const Elements<T> text = part_of<T>(array, 0, length);
  const Elements<PatternChar> pattern = part_of<PatternChar>(wanted, 0, wanted_length);
  if (pattern.size == 0) return from;
  if (pattern.size > text.size) return -1;
  const auto matches_at = [&](size_t index) {
    return pattern.size == loop.run<T>(pattern.size, [&](size_t start, size_t count) {
      return std::equal(pattern.at(start), pattern.at(start + count), text.at(index + start)) ? count : 0;
    });
  };
  const size_t last = pattern.size - 1;
  const size_t end = text.size - last;
  for (size_t index = static_cast<uint32_t>(from); index < end; ++index) {
    index = find_char(loop, text, index, end, static_cast<T>(*pattern.at(0)));
    if (index < end && *text.at(index + last) == *pattern.at(last) && matches_at(index))
      return static_cast<int32_t>(index);
    if (!loop.poll()) break;
  }
  return -1;
}

template <class T, class PatternChar>
int32_t index_of(LongLoop& loop, Handle array, Handle wanted) {
  return index_of_from<T, PatternChar>(loop, array, array->length(), wanted, wanted->length(), 0);
}

// `copy(from, to, count)` returns how many it copied.
template <class From, class To, class Copy>
size_t transfer(LongLoop& loop, Handle source, int32_t from, Handle target, int32_t to, int32_t length, Copy copy) {
  const Elements<From> input = part_of<From>(source, from, length);
  const Elements<To> output = part_of<To>(target, to, length);
  return loop.run<Utf16>(std::min(input.size, output.size),
                         [&](size_t start, size_t count) { return copy(input.at(start), output.at(start), count); });
}

void inflate(LongLoop& loop, Handle source, int32_t from, Handle target, int32_t to, int32_t length) {
  transfer<Latin1, Utf16>(loop, source, from, target, to, length, [](Latin1* bytes, Utf16* chars, size_t count) {
    kernels::widen(bytes, chars, count);
    return count;
  });
}

// Returns how many chars came before the first one above `kLargest`.
template <Utf16 kLargest>
int32_t encode(LongLoop& loop, Handle source, int32_t from, Handle target, int32_t to, int32_t length) {
  const auto narrow = [](Utf16* chars, Latin1* bytes, size_t count) {
    return kernels::narrow(chars, bytes, count, static_cast<Utf16>(~kLargest));
  };
  return static_cast<int32_t>(transfer<Utf16, Latin1>(loop, source, from, target, to, length, narrow));
}

int32_t compress(LongLoop& loop, Handle source, int32_t from, Handle target, int32_t to, int32_t length) {
  return encode<0xFF>(loop, source, from, target, to, length) == length ? length : 0;
}

void get_chars(LongLoop& loop, Handle source, int32_t from, int32_t end, Handle target, int32_t to) {
  transfer<Utf16, Utf16>(loop, source, from, target, to, end - from, [](Utf16* chars, Utf16* copy, size_t count) {
    std::copy_n(chars, count, copy);
    return count;
  });
}

bool has_negatives(LongLoop& loop, Handle array, int32_t from, int32_t length) {
  const Elements<Latin1> bytes = part_of<Latin1>(array, from, length);
  const auto find = [&](size_t start, size_t count) { return kernels::find_high_bit(bytes.at(start), count); };
  return loop.run<Latin1>(bytes.size, find) < bytes.size;
}

template <class T, uint32_t kSeed>
uint32_t hash(LongLoop& loop, Handle array) {
  if (!array) return 0;
  const Elements<T> elements = all_of<T>(array);
  uint32_t sum = kSeed;
  loop.run<T>(elements.size, [&](size_t start, size_t count) {
    sum = kernels::hash(sum, elements.at(start), count);
    return count;
  });
  return sum;
}

// With no difference it returns the complement of what is left to compare: nothing.
int32_t mismatch(LongLoop& loop, Handle first, size_t first_offset, Handle second, size_t second_offset, int32_t length,
                 int32_t shift) {
  const size_t size = static_cast<size_t>(std::max(length, 0)) << shift;
  const size_t index = first_difference(loop, first, first_offset, second, second_offset, size);
  return index < size ? static_cast<int32_t>(index >> shift) : ~0;
}

// Floats and doubles go through these as their bits.
template <class T>
void fill_range(LongLoop& loop, Handle array, int32_t from, int32_t end, T value) {
  if (!array || from < 0 || from > end || end > array->length()) return loop.give_up();
  loop.run<T>(end - from, [&](size_t start, size_t count) {
    kernels::fill(elements_of<T>(array.get()) + from + start, count, value);
    return count;
  });
}

template <class T>
void fill(LongLoop& loop, Handle array, T value) {
  fill_range(loop, array, 0, array ? array->length() : 0, value);
}

#define FILLS(type, Bits) \
  shortcut<fill<Bits>>("fill", "([" type type ")V"), shortcut<fill_range<Bits>>("fill", "([" type "II" type ")V")

const BuiltinTable latin1_table{
    "java/lang/StringLatin1",
    {long_loop<equal_bytes>("equals", "([B[B)Z"), long_loop<compare<Latin1>>("compareTo", "([B[B)I"),
     long_loop<hash<Latin1, 0>>("hashCode", "([B)I"), long_loop<index_of_char<Latin1>>("indexOfChar", "([BIII)I"),
     long_loop<index_of<Latin1, Latin1>>("indexOf", "([B[B)I"),
     long_loop<index_of_from<Latin1, Latin1>>("indexOf", "([BI[BII)I"), long_loop<inflate>("inflate", "([BI[CII)V"),
     long_loop<inflate>("inflate", "([BI[BII)V")}};
const BuiltinTable utf16_table{
    "java/lang/StringUTF16",
    {long_loop<equal_bytes>("equals", "([B[B)Z"), long_loop<compare<Utf16>>("compareTo", "([B[B)I"),
     long_loop<hash<Utf16, 0>>("hashCode", "([B)I"), long_loop<index_of_char<Utf16>>("indexOfChar", "([BIII)I"),
     long_loop<index_of<Utf16, Utf16>>("indexOf", "([B[B)I"),
     long_loop<index_of_from<Utf16, Utf16>>("indexOf", "([BI[BII)I"),
     long_loop<index_of<Utf16, Latin1>>("indexOfLatin1", "([B[B)I"),
     long_loop<index_of_from<Utf16, Latin1>>("indexOfLatin1", "([BI[BII)I"),
     long_loop<compress>("compress", "([CI[BII)I"), long_loop<compress>("compress", "([BI[BII)I"),
     long_loop<get_chars>("getChars", "([BII[CI)V")}};
const BuiltinTable coding_table{
    "java/lang/StringCoding",
    {long_loop<has_negatives>("hasNegatives", "([BII)Z"), long_loop<encode<0xFF>>("implEncodeISOArray", "([BI[BII)I"),
     long_loop<encode<0x7F>>("implEncodeAsciiArray", "([CI[BII)I")}};
const BuiltinTable encoder_table{"sun/nio/cs/ISO_8859_1$Encoder",
                                 {long_loop<encode<0xFF>>("implEncodeISOArray", "([CI[BII)I")}};
const BuiltinTable arrays_table{
    "java/util/Arrays",
    {long_loop<hash<int8_t, 1>>("hashCode", "([B)I"), long_loop<hash<uint16_t, 1>>("hashCode", "([C)I"),
     long_loop<hash<int32_t, 1>>("hashCode", "([I)I"), FILLS("Z", uint8_t), FILLS("B", uint8_t), FILLS("C", uint16_t),
     FILLS("S", uint16_t), FILLS("I", uint32_t), FILLS("F", uint32_t), FILLS("J", uint64_t), FILLS("D", uint64_t)}};
const BuiltinTable support_table{
    "jdk/internal/util/ArraysSupport",
    {long_loop<mismatch>("vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I")}};

}  // namespace
}  // namespace winnow::vm
