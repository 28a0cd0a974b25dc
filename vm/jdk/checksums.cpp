// CRC32 and Adler32 on arrays and single bytes. They are called with little data at a time, so JNI would cost more
// than the checksum. The class library has checked the range.
#include <zlib.h>

#include "vm/jdk/builtins.h"
#include "vm/runtime/arrays.h"

namespace winnow::vm {
namespace {

using Checksum = uLong (*)(uLong, const Bytef*, uInt);

template <Checksum kChecksum>
int32_t add_byte(JavaThread& /*thread*/, uint32_t sum, uint8_t byte) {
  return static_cast<int32_t>(kChecksum(sum, &byte, 1));
}

template <Checksum kChecksum>
int32_t add_bytes(JavaThread& thread, uint32_t sum, Handle array, int32_t offset, int32_t length) {
  for_each_piece(thread, length, kBytesBetweenPolls, false, [&](size_t start, size_t count) {
    sum = kChecksum(sum, elements_of<uint8_t>(array.get()) + offset + start, count);
  });
  return static_cast<int32_t>(sum);
}

const BuiltinTable crc_table{
    "java/util/zip/CRC32",
    {{"update", "(II)I", builtin<add_byte<crc32>>, kLeaf}, {"updateBytes0", "(I[BII)I", builtin<add_bytes<crc32>>}}};
const BuiltinTable adler_table{
    "java/util/zip/Adler32",
    {{"update", "(II)I", builtin<add_byte<adler32>>, kLeaf}, {"updateBytes", "(I[BII)I", builtin<add_bytes<adler32>>}}};

}  // namespace
}  // namespace winnow::vm
