// Builtins that replace the class library's innermost loops over strings and arrays.
//
// The callers of these methods have checked their ranges. Only a race on a StringBuilder can make one wrong, and it
// is then cut to fit the array, so that they can all be leaves.
#include <algorithm>
#include <cstring>
#include <span>

#include "vm/jdk/array_kernels.h"
#include "vm/jdk/builtins.h"
#include "vm/runtime/arrays.h"

namespace winnow::vm {
namespace {

using Latin1 = uint8_t;
using Utf16 = uint16_t;

// A byte[] or a char[], seen as elements of either width.
template <class T>
std::span<T> all_of(const Object* array) {
  const Shape& shape = array->shape();
  return {&array->field<T>(shape.base_size), (static_cast<size_t>(array->length()) << shape.element_shift) / sizeof(T)};
}

template <class T>
std::span<T> part_of(const Object* array, int32_t start, int32_t count) {
  const std::span<T> all = all_of<T>(array);
  const std::span<T> rest = all.subspan(std::min<size_t>(static_cast<uint32_t>(start), all.size()));
  return rest.first(std::min<size_t>(std::max(count, 0), rest.size()));
}

bool equal_bytes(JavaThread& /*thread*/, Object* first, Object* second) {
  return first->length() == second->length() &&
         std::memcmp(elements_of<char>(first), elements_of<char>(second), first->length()) == 0;
}

template <class T>
int32_t compare(JavaThread& /*thread*/, Object* first, Object* second) {
  const std::span<T> left = all_of<T>(first);
  const std::span<T> right = all_of<T>(second);
  const size_t common = std::min(left.size(), right.size());
  const size_t index =
      kernels::first_difference(elements_of<uint8_t>(first), elements_of<uint8_t>(second), common * sizeof(T)) /
      sizeof(T);
  return index < common ? left[index] - right[index] : static_cast<int32_t>(left.size() - right.size());
}

// The size of the text if it is not there.
size_t find_char(std::span<const Latin1> text, Latin1 wanted) {
  const void* found = std::memchr(text.data(), wanted, text.size());
  return found != nullptr ? static_cast<const Latin1*>(found) - text.data() : text.size();
}
size_t find_char(std::span<const Utf16> text, Utf16 wanted) { return kernels::find(text.data(), text.size(), wanted); }

template <class T>
int32_t index_of_char(JavaThread& /*thread*/, Object* array, int32_t wanted, int32_t from, int32_t end) {
  if (wanted != static_cast<T>(wanted)) return -1;
  const std::span<const T> text = part_of<T>(array, from, end - from);
  const size_t index = find_char(text, static_cast<T>(wanted));
  return index < text.size() ? from + static_cast<int32_t>(index) : -1;
}

template <class T, class PatternChar>
int32_t index_of_from(JavaThread& /*thread*/, Object* array, int32_t length, Object* wanted, int32_t wanted_length,
                      int32_t from) {
  const std::span<const T> text = part_of<T>(array, 0, length);
  const std::span<const PatternChar> pattern = part_of<PatternChar>(wanted, 0, wanted_length);
  if (pattern.empty()) return from;
  if (pattern.size() > text.size()) return -1;
  const size_t end = text.size() - pattern.size() + 1;
  for (size_t index = static_cast<uint32_t>(from); index < end; ++index) {
    index += find_char(text.subspan(index, end - index), static_cast<T>(pattern[0]));
    if (index < end && text[index + pattern.size() - 1] == pattern.back() &&
        std::equal(pattern.begin(), pattern.end(), &text[index])) {
      return static_cast<int32_t>(index);
    }
  }
  return -1;
}

template <class T, class PatternChar>
int32_t index_of(JavaThread& thread, Object* array, Object* wanted) {
  return index_of_from<T, PatternChar>(thread, array, array->length(), wanted, wanted->length(), 0);
}

void inflate(JavaThread& /*thread*/, Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  const std::span<Latin1> bytes = part_of<Latin1>(source, from, count);
  const std::span<Utf16> chars = part_of<Utf16>(target, to, count);
  kernels::widen(bytes.data(), chars.data(), std::min(bytes.size(), chars.size()));
}

// Returns how many chars came before the first one above `kLargest`.
template <Utf16 kLargest>
int32_t encode(JavaThread& /*thread*/, Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  const std::span<Utf16> chars = part_of<Utf16>(source, from, count);
  const std::span<Latin1> bytes = part_of<Latin1>(target, to, count);
  return static_cast<int32_t>(
      kernels::narrow(chars.data(), bytes.data(), std::min(bytes.size(), chars.size()), static_cast<Utf16>(~kLargest)));
}

int32_t compress(JavaThread& thread, Object* source, int32_t from, Object* target, int32_t to, int32_t count) {
  return encode<0xFF>(thread, source, from, target, to, count) == count ? count : 0;
}

void get_chars(JavaThread& /*thread*/, Object* source, int32_t from, int32_t end, Object* target, int32_t to) {
  const std::span<Utf16> chars = part_of<Utf16>(source, from, end - from);
  const std::span<Utf16> copy = part_of<Utf16>(target, to, end - from);
  std::copy_n(chars.data(), std::min(chars.size(), copy.size()), copy.data());
}

bool has_negatives(JavaThread& /*thread*/, Object* array, int32_t from, int32_t count) {
  const std::span<Latin1> bytes = part_of<Latin1>(array, from, count);
  return kernels::find_high_bit(bytes.data(), bytes.size()) < bytes.size();
}

template <class T, uint32_t kSeed>
uint32_t hash(JavaThread& /*thread*/, Object* array) {
  if (array == nullptr) return 0;
  const std::span<const T> elements = all_of<T>(array);
  return kernels::hash(kSeed, elements.data(), elements.size());
}

// Takes Unsafe's locations. With no difference it returns the complement of what is left to compare: nothing.
int32_t mismatch(JavaThread& /*thread*/, uintptr_t first, uintptr_t first_offset, uintptr_t second,
                 uintptr_t second_offset, int32_t length, int32_t shift) {
  const size_t size = static_cast<size_t>(std::max(length, 0)) << shift;
  const size_t index = kernels::first_difference(reinterpret_cast<const uint8_t*>(first + first_offset),
                                                 reinterpret_cast<const uint8_t*>(second + second_offset), size);
  return index < size ? static_cast<int32_t>(index >> shift) : ~0;
}

const BuiltinTable latin1_table{"java/lang/StringLatin1",
                                {{"equals", "([B[B)Z", builtin<equal_bytes>, kLeaf},
                                 {"compareTo", "([B[B)I", builtin<compare<Latin1>>, kLeaf},
                                 {"hashCode", "([B)I", builtin<hash<Latin1, 0>>, kLeaf},
                                 {"indexOfChar", "([BIII)I", builtin<index_of_char<Latin1>>, kLeaf},
                                 {"indexOf", "([B[B)I", builtin<index_of<Latin1, Latin1>>, kLeaf},
                                 {"indexOf", "([BI[BII)I", builtin<index_of_from<Latin1, Latin1>>, kLeaf},
                                 {"inflate", "([BI[CII)V", builtin<inflate>, kLeaf},
                                 {"inflate", "([BI[BII)V", builtin<inflate>, kLeaf}}};
const BuiltinTable utf16_table{"java/lang/StringUTF16",
                               {{"equals", "([B[B)Z", builtin<equal_bytes>, kLeaf},
                                {"compareTo", "([B[B)I", builtin<compare<Utf16>>, kLeaf},
                                {"hashCode", "([B)I", builtin<hash<Utf16, 0>>, kLeaf},
                                {"indexOfChar", "([BIII)I", builtin<index_of_char<Utf16>>, kLeaf},
                                {"indexOf", "([B[B)I", builtin<index_of<Utf16, Utf16>>, kLeaf},
                                {"indexOf", "([BI[BII)I", builtin<index_of_from<Utf16, Utf16>>, kLeaf},
                                {"indexOfLatin1", "([B[B)I", builtin<index_of<Utf16, Latin1>>, kLeaf},
                                {"indexOfLatin1", "([BI[BII)I", builtin<index_of_from<Utf16, Latin1>>, kLeaf},
                                {"compress", "([CI[BII)I", builtin<compress>, kLeaf},
                                {"compress", "([BI[BII)I", builtin<compress>, kLeaf},
                                {"getChars", "([BII[CI)V", builtin<get_chars>, kLeaf}}};
const BuiltinTable coding_table{"java/lang/StringCoding",
                                {{"hasNegatives", "([BII)Z", builtin<has_negatives>, kLeaf},
                                 {"implEncodeISOArray", "([BI[BII)I", builtin<encode<0xFF>>, kLeaf},
                                 {"implEncodeAsciiArray", "([CI[BII)I", builtin<encode<0x7F>>, kLeaf}}};
const BuiltinTable encoder_table{"sun/nio/cs/ISO_8859_1$Encoder",
                                 {{"implEncodeISOArray", "([CI[BII)I", builtin<encode<0xFF>>, kLeaf}}};
const BuiltinTable arrays_table{"java/util/Arrays",
                                {{"hashCode", "([B)I", builtin<hash<int8_t, 1>>, kLeaf},
                                 {"hashCode", "([C)I", builtin<hash<uint16_t, 1>>, kLeaf},
                                 {"hashCode", "([I)I", builtin<hash<int32_t, 1>>, kLeaf}}};
const BuiltinTable support_table{
    "jdk/internal/util/ArraysSupport",
    {{"vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", builtin<mismatch>, kLeaf}}};

}  // namespace
}  // namespace winnow::vm
