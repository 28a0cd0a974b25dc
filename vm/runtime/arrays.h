#pragma once

#include <cstdint>

#include "gc/api/access.h"
#include "vm/classfile/descriptor.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

// A primitive array's elements: good until the next safepoint.
template <class T>
T* elements_of(const Object* array) {
  constexpr BasicType kSameSize = sizeof(T) == 2 || sizeof(T) == 4 ? BasicType::kInt : BasicType::kLong;
  return &array->field<T>(array_base_offset(kSameSize));
}

constexpr size_t reference_offset(size_t index) {
  return array_base_offset(BasicType::kReference) + index * sizeof(Slot);
}

// These check neither the index nor the value's class.
inline Object* load_element(JavaThread& thread, Object* array, int32_t index) {
  return gc::load(thread, array, reference_offset(index));
}
inline void store_element(JavaThread& thread, Object* array, int32_t index, Object* value) {
  gc::store(thread, array, reference_offset(index), value);
}

// Calls `step(start, count)` for each piece of a long run of work, and polls between pieces.
template <class Step>
void for_each_piece(Thread& thread, size_t total, size_t piece, bool backwards, Step step) {
  for (size_t done = 0; done < total; done += piece) {
    if (done != 0) thread.poll();
    const size_t count = total - done < piece ? total - done : piece;
    step(backwards ? total - done - count : done, count);
  }
}
// Some microseconds of work, even from main memory and through a barrier.
constexpr size_t kBytesBetweenPolls = 32 * kKiB;

// System.arraycopy, with all its checks. It polls during a long copy.
void copy_array(JavaThread& thread, Handle source, int32_t from, Handle target, int32_t to, int32_t length);

}  // namespace winnow::vm
