// Where fields go: in instances, and for static fields in the mirror.
#pragma once

#include "vm/runtime/class.h"

namespace winnow::vm {

// Sets the offsets of the instance fields, and the Shape's size and slots. The superclass has been laid out.
// The `contended` fields go together, on cache lines that no other field shares.
void lay_out_instance_fields(Class& type, std::span<Field* const> contended);

// Sets the offsets of the static fields, which follow a mirror's own fields, slots first.
Extension lay_out_static_fields(Class& type, uint32_t mirror_base_size);

}  // namespace winnow::vm
