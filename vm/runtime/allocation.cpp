#include "vm/runtime/allocation.h"

#include <bit>
#include <cstring>
#include <limits>

#include "gc/api/heap.h"
#include "vm/jdk/boot_names.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

// HotSpot's limit, which programs test for.
constexpr int32_t kMaxArrayLength = std::numeric_limits<int32_t>::max() - 2;

// No TLAB holds one, and a TLAB is cleared already.
constexpr size_t kLongArrayBytes = 128 * kKiB;

BootMethod finalizer_register{"java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V"};

Object* or_out_of_memory(JavaThread& thread, Object* object) {
  if (object == nullptr) [[unlikely]] {
    raise_out_of_memory(thread, kHeapIsFull);
  }
  return object;
}

Object* raise_negative_size(JavaThread& thread, int32_t length) {
  raise(thread, "java/lang/NegativeArraySizeException", "{}", length);
  return nullptr;
}

Object* new_nested_arrays(JavaThread& thread, const Class& array_class, std::span<const int32_t> lengths) {
  const HandleScope scope(thread);
  const Handle array = thread.handle(new_array(thread, array_class, lengths[0]));
  if (!array || lengths.size() == 1) return array.get();
  for (int32_t index = 0; index < lengths[0]; ++index) {
    thread.poll();
    Object* element = new_nested_arrays(thread, *array_class.component, lengths.subspan(1));
    if (element == nullptr) return nullptr;
    store_element(thread, array.get(), index, element);
  }
  return array.get();
}

// Clearing it takes long enough to keep a pause waiting, so it polls. Until all of it is clear, an array of references
// poses as one of integers, which no collector looks into.
Object* try_new_long_array(JavaThread& thread, const Class& array_class, int32_t length) {
  const size_t size = array_size(array_class, length);
  Object* memory = gc::allocate_uncleared(thread, size);
  if (memory == nullptr) return nullptr;
  const Class& integers = primitive_array_class(kWideReferences ? BasicType::kLong : BasicType::kInt);
  with_header(memory, array_class.kind == ShapeKind::kReferenceArray ? integers : array_class);
  memory->field<int32_t>(kArrayLengthOffset) = length;

  const HandleScope scope(thread);
  const Handle array = thread.handle(memory);
  constexpr size_t kFirst = kArrayLengthOffset + sizeof(int32_t);
  for_each_piece(thread, size - kFirst, kBytesBetweenPolls, false,
                 [&](size_t start, size_t count) { std::memset(&array->field<char>(kFirst + start), 0, count); });
  atomic_at<uint32_t>(array->address() + Header::kShapeOffset).store(low_address(&array_class), kRelease);
  return array.get();
}

void copy_fields(JavaThread& thread, Object* original, Object* copy, const Shape& shape) {
  // Word by word, so that no long is torn.
  for (size_t offset = Header::kSize; offset < shape.base_size; offset += sizeof(uint64_t)) {
    copy->field<uint64_t>(offset) = atomic_at<uint64_t>(original->address() + offset).load(kRelaxed);
  }
  // A barrier must see each reference go into an empty slot.
  const auto copy_slot = [&](size_t offset) {
    std::memset(copy->slot(offset), 0, sizeof(Slot));
    gc::store(thread, copy, offset, gc::load(thread, original, offset));
  };
  for (uint64_t map = shape.reference_map; map != 0; map &= map - 1) copy_slot(std::countr_zero(map) * sizeof(Slot));
  for (const uint32_t* far = shape.far_slots; far != nullptr && *far != 0; ++far) copy_slot(*far);
}

}  // namespace

Object* try_allocate_object(JavaThread& thread, const Class& type, size_t bytes) {
  Object* memory = gc::allocate_fast(thread, bytes);
  if (memory == nullptr) [[unlikely]] {
    memory = gc::allocate_slow(thread, bytes);
    if (memory == nullptr) return nullptr;
  }
  return with_header(memory, type);
}

Object* try_new_array(JavaThread& thread, const Class& array_class, int32_t length) {
  const size_t size = array_size(array_class, length);
  if (size > kLongArrayBytes) return try_new_long_array(thread, array_class, length);
  Object* array = try_allocate_object(thread, array_class, size);
  if (array != nullptr) array->field<int32_t>(kArrayLengthOffset) = length;
  return array;
}

Object* allocate_object(JavaThread& thread, const Class& type, size_t bytes) {
  return or_out_of_memory(thread, try_allocate_object(thread, type, bytes));
}

Object* new_array(JavaThread& thread, const Class& array_class, int32_t length) {
  if (length < 0) return raise_negative_size(thread, length);
  if (length > kMaxArrayLength) {
    raise_out_of_memory(thread, "Requested array size exceeds VM limit");
    return nullptr;
  }
  return or_out_of_memory(thread, try_new_array(thread, array_class, length));
}

Object* new_multi_array(JavaThread& thread, const Class& array_class, std::span<const int32_t> lengths) {
  // A negative length is an error even behind a zero.
  for (const int32_t length : lengths) {
    if (length < 0) return raise_negative_size(thread, length);
  }
  return new_nested_arrays(thread, array_class, lengths);
}

Object* clone_object(JavaThread& thread, Handle original) {
  const Class& type = class_of(original.get());
  if (type.is_array()) {
    const Handle copy = thread.handle(new_array(thread, type, original->length()));
    if (copy) copy_array(thread, original, 0, copy, 0, original->length());
    return copy.get();
  }
  if (!type.is_cloneable || type.kind != ShapeKind::kInstance) {
    raise_with_message(thread, "java/lang/CloneNotSupportedException", type.external_name());
    return nullptr;
  }
  const Handle copy = thread.handle(new_instance(thread, type));
  if (!copy) return nullptr;
  copy_fields(thread, original.get(), copy.get(), type);
  if (type.has_finalizer) register_finalizer(thread, copy);
  return thread.has_exception() ? nullptr : copy.get();
}

void register_finalizer(JavaThread& thread, Handle object) { finalizer_register.call(thread, object); }

}  // namespace winnow::vm
