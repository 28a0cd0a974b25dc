#pragma once

#include <string_view>

#include "vm/classfile/bytecodes.h"
#include "vm/classfile/constant_pool.h"

namespace winnow::vm {

// Visits the body of each attribute with this name, until `visit` returns false. `list` is null, or points at an
// attributes_count that the parser has accepted.
template <class Visit>
void for_each_attribute(const ConstantPool& constants, const uint8_t* list, std::string_view name, Visit visit) {
  if (list == nullptr) return;
  const uint8_t* at = list + 2;
  for (unsigned count = read_u16(list); count > 0; --count) {
    const std::span<const uint8_t> body(at + 6, read_u32(at + 2));
    if (constants.utf8(read_u16(at)) == name && !visit(body)) return;
    at = body.data() + body.size();
  }
}

}  // namespace winnow::vm
