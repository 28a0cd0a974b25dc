#pragma once

#include <string_view>

#include "support/function_ref.h"
#include "vm/classfile/class_file.h"

namespace winnow::vm {

// Visits the type descriptor of each annotation in a RuntimeVisibleAnnotations attribute (JVMS 4.7.16). A malformed
// attribute is no format error: the walk just ends.
void for_each_annotation(const ConstantPool& constants, Bytes annotations, FunctionRef<void(std::string_view)> visit);

}  // namespace winnow::vm
