#include "vm/classfile/annotations.h"

#include "vm/classfile/bytecodes.h"

namespace winnow::vm {
namespace {

constexpr int kMaxNesting = 64;

// Reads zeros once it is past the end, or has given up.
struct AnnotationReader {
  uint16_t read(size_t size) {
    if (rest.size() < size) rest = {};
    if (rest.empty()) return 0;
    const uint16_t value = size == 1 ? rest[0] : read_u16(rest.data());
    rest = rest.subspan(size);
    return value;
  }

  void skip_elements(int depth) {
    for (unsigned count = read(2); count > 0 && !rest.empty(); --count) {
      read(2);
      skip_value(depth);
    }
  }

  void skip_value(int depth) {
    if (depth > kMaxNesting) rest = {};
    const uint16_t tag = read(1);
    const uint16_t operand = read(2);
    if (tag == 'e') read(2);
    if (tag == '@') skip_elements(depth + 1);
    if (tag != '[') return;
    for (unsigned count = operand; count > 0 && !rest.empty(); --count) skip_value(depth + 1);
  }

  Bytes rest;
};

}  // namespace

void for_each_annotation(const ConstantPool& constants, Bytes annotations, FunctionRef<void(std::string_view)> visit) {
  AnnotationReader reader{annotations};
  for (unsigned count = reader.read(2); count > 0; --count) {
    const uint16_t type = reader.read(2);
    if (constants.tag(type) != JVM_CONSTANT_Utf8) return;
    visit(constants.utf8(type));
    reader.skip_elements(0);
  }
}

}  // namespace winnow::vm
