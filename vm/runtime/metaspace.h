// The budget for class metadata. Classes die only in collections, and a program can define many while it hardly
// allocates, so growing metadata asks for collections by itself.
#pragma once

#include <cstddef>

#include "vm/runtime/java_thread.h"

namespace winnow::vm {

void charge_metadata(size_t bytes, bool is_permanent);
void refund_metadata(size_t bytes);
size_t metadata_in_use();
size_t metadata_limit();

// Call it before defining a class of about this size. It may collect, and raise OutOfMemoryError.
bool make_room_for_metadata(JavaThread& thread, size_t bytes);

}  // namespace winnow::vm
