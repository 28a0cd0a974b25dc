#include "vm/runtime/arrays.h"

#include "support/bytes.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kStoreError = "java/lang/ArrayStoreException";
constexpr std::string_view kIndexError = "java/lang/ArrayIndexOutOfBoundsException";

std::string_view element_kind(const Class& array_class) {
  return array_class.component->is_primitive() ? array_class.component->name : "object array";
}

[[gnu::cold]] void raise_bad_types(JavaThread& thread, const Class& source, const Class& target) {
  if (!source.is_array()) {
    raise(thread, kStoreError, "arraycopy: source type {} is not an array", source.external_name());
  } else if (!target.is_array()) {
    raise(thread, kStoreError, "arraycopy: destination type {} is not an array", target.external_name());
  } else {
    raise(thread, kStoreError, "arraycopy: type mismatch: can not copy {}[] into {}[]", element_kind(source),
          element_kind(target));
  }
}

[[gnu::cold]] void raise_bad_range(JavaThread& thread, const Object* source, int64_t from, const Object* target,
                                   int64_t to, int64_t length) {
  const auto out_of_bounds = [&](std::string_view what, int64_t index, const Object* array) {
    raise(thread, kIndexError, "arraycopy: {} index {} out of bounds for {}[{}]", what, index,
          element_kind(class_of(array)), array->length());
  };
  if (from < 0) return out_of_bounds("source", from, source);
  if (to < 0) return out_of_bounds("destination", to, target);
  if (length < 0) return raise(thread, kIndexError, "arraycopy: length {} is negative", length);
  if (from + length > source->length()) return out_of_bounds("last source", from + length, source);
  out_of_bounds("last destination", to + length, target);
}

[[gnu::cold]] void raise_bad_element(JavaThread& thread, const Class& source, const Class& target) {
  if (!is_subtype(target, source)) {
    return raise(thread, kStoreError, "arraycopy: type mismatch: can not copy {}[] into {}[]", source.external_name(),
                 target.external_name());
  }
  raise(thread, kStoreError,
        "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the destination "
        "array, {}",
        source.external_name(), target.external_name());
}

// The arrays differ in class, so the ranges do not overlap.
void copy_checking_elements(JavaThread& thread, Handle source, int32_t from, Handle target, int32_t to,
                            int32_t length) {
  const Class& bound = *class_of(target.get()).component;
  for (int32_t index = 0; index < length; ++index) {
    thread.poll();
    Object* element = load_element(thread, source.get(), from + index);
    if (element != nullptr && !is_instance(element, bound)) {
      return raise_bad_element(thread, *class_of(source.get()).component, bound);
    }
    store_element(thread, target.get(), to + index, element);
  }
}

}  // namespace

void copy_array(JavaThread& thread, Handle source, int32_t from, Handle target, int32_t to, int32_t length) {
  if (!source || !target) return raise_null_pointer(thread);
  const Class& source_class = class_of(source.get());
  const Class& target_class = class_of(target.get());
  const bool holds_references = source_class.kind == ShapeKind::kReferenceArray;
  if (holds_references ? target_class.kind != ShapeKind::kReferenceArray
                       : &source_class != &target_class || !source_class.is_array()) {
    return raise_bad_types(thread, source_class, target_class);
  }
  if ((from | to | length) < 0 || length > source->length() - from || length > target->length() - to) {
    return raise_bad_range(thread, source.get(), from, target.get(), to, length);
  }
  if (!is_subtype(source_class, target_class)) return copy_checking_elements(thread, source, from, target, to, length);

  const unsigned shift = source_class.element_shift;
  const bool backwards = source.get() == target.get() && to > from;
  for_each_piece(thread, length, kBytesBetweenPolls >> shift, backwards, [&](size_t start, size_t count) {
    const size_t from_offset = source_class.base_size + ((from + start) << shift);
    const size_t to_offset = source_class.base_size + ((to + start) << shift);
    if (holds_references) {
      gc::copy(thread, source.get(), from_offset, target.get(), to_offset, count);
    } else {
      move_bytes(&target->field<char>(to_offset), &source->field<char>(from_offset), count << shift);
    }
  });
}

}  // namespace winnow::vm
