#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "gc/api/heap.h"
#include "support/bytes.h"
#include "vm/classfile/names.h"
#include "vm/jni/jni_entry.h"
#include "vm/jni/thread_peer.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/subtyping.h"

namespace winnow::vm {
namespace {

jsize array_length(JNIEnv* env, jarray array) { return JniEntry(env).object(array)->length(); }

jobjectArray new_object_array(JNIEnv* env, jsize length, jclass element, jobject initial) {
  JniEntry entry(env);
  JavaThread& thread = entry.thread;
  const Class* type = initialize(thread, entry.type(element)) ? array_class_of(thread, entry.type(element)) : nullptr;
  Object* array = type != nullptr ? new_array(thread, *type, length) : nullptr;
  RETURN_IF_EXCEPTION(thread, nullptr);
  if (Object* value = entry.object(initial)) {
    for (jsize i = 0; i < length; ++i) store_element(thread, array, i, value);
  }
  return entry.local<jobjectArray>(array);
}

bool check_index(JavaThread& thread, const Object* array, jsize index) {
  if (index >= 0 && index < array->length()) return true;
  raise_array_index(thread, index, array->length());
  return false;
}

jobject get_object_element(JNIEnv* env, jobjectArray reference, jsize index) {
  JniEntry entry(env);
  Object* array = entry.object(reference);
  return check_index(entry.thread, array, index) ? entry.local(load_element(entry.thread, array, index)) : nullptr;
}

void set_object_element(JNIEnv* env, jobjectArray reference, jsize index, jobject element) {
  JniEntry entry(env);
  Object* array = entry.object(reference);
  if (!check_index(entry.thread, array, index)) return;
  Object* value = entry.object(element);
  const Class& type = class_of(array);
  if (value == nullptr || is_instance(value, *type.component)) return store_element(entry.thread, array, index, value);

  std::string target = source_type(type.name);
  target.replace(target.find('['), 2, fmt::format("[{}]", index));
  raise(entry.thread, "java/lang/ArrayStoreException", "type mismatch: can not store {} to {}",
        class_of(value).external_name(), target);
}

template <class Array, BasicType kType>
Array new_primitive_array(JNIEnv* env, jsize length) {
  JniEntry entry(env);
  return entry.local<Array>(new_array(entry.thread, primitive_array_class(kType), length));
}

bool check_region(JavaThread& thread, const Object* array, jsize start, jsize count) {
  constexpr std::string_view kError = "java/lang/ArrayIndexOutOfBoundsException";
  if (count < 0) {
    raise(thread, kError, "Length {} is negative", count);
  } else if (start < 0 || start > array->length() - count) {
    raise(thread, kError, "Array region {}..{} out of bounds for length {}", start, int64_t{start} + count,
          array->length());
  }
  return !thread.has_exception();
}

// A thread that has an unpinned array open must not poll.
template <class T>
size_t piece_length(const JavaThread& thread) {
  return thread.peer->unpinned_arrays.empty() ? kBytesBetweenPolls / sizeof(T) : INT32_MAX;
}

template <class T>
void copy_out(JavaThread& thread, Handle array, size_t first, size_t length, T* out) {
  for_each_piece(thread, length, piece_length<T>(thread), false, [&](size_t start, size_t count) {
    move_bytes(out + start, elements_of<T>(array.get()) + first + start, count * sizeof(T));
  });
}

template <class T>
void copy_in(JavaThread& thread, Handle array, size_t first, size_t length, const T* in) {
  for_each_piece(thread, length, piece_length<T>(thread), false, [&](size_t start, size_t count) {
    move_bytes(elements_of<T>(array.get()) + first + start, in + start, count * sizeof(T));
  });
}

template <class Array, class T>
void get_region(JNIEnv* env, Array reference, jsize start, jsize count, T* out) {
  JniEntry entry(env);
  const Handle array = entry.handle(reference);
  if (check_region(entry.thread, array.get(), start, count)) copy_out(entry.thread, array, start, count, out);
}

template <class Array, class T>
void set_region(JNIEnv* env, Array reference, jsize start, jsize count, const T* in) {
  JniEntry entry(env);
  const Handle array = entry.handle(reference);
  if (check_region(entry.thread, array.get(), start, count)) copy_in(entry.thread, array, start, count, in);
}

template <class Array, class T>
T* get_elements(JNIEnv* env, Array reference, jboolean* is_copy) {
  JniEntry entry(env);
  const Handle array = entry.handle(reference);
  // Null means failure, so even an empty array gets some memory.
  auto* copy = static_cast<T*>(std::malloc(std::max(array->length(), 1) * sizeof(T)));
  if (copy == nullptr) {
    raise_out_of_memory(entry.thread, "C heap space");
    return nullptr;
  }
  copy_out(entry.thread, array, 0, array->length(), copy);
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

template <class Array, class T>
void release_elements(JNIEnv* env, Array reference, T* copy, jint mode) {
  if (mode != JNI_ABORT) {
    JniEntry entry(env);
    const Handle array = entry.handle(reference);
    copy_in(entry.thread, array, 0, array->length(), copy);
  }
  if (mode != JNI_COMMIT) std::free(copy);
}

// An array that the collector will not pin stays in place because the thread neither polls nor becomes safe.
void* enter_critical(JNIEnv* env, jarray reference, jboolean* is_copy) {
  JniEntry entry(env);
  Object* array = entry.object(reference);
  if (!gc::try_pin(entry.thread, array)) ThreadPeer::of(env).unpinned_arrays.push_back(array);
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  return &array->field<char>(array_base_offset(class_of(array).component->primitive_type));
}

void leave_critical(JNIEnv* env, jarray reference, void* /*elements*/, jint /*mode*/) {
  JniEntry entry(env);
  Object* array = entry.object(reference);
  std::vector<Object*>& unpinned = ThreadPeer::of(env).unpinned_arrays;
  if (const auto found = std::ranges::find(unpinned, array); found != unpinned.end()) {
    unpinned.erase(found);
  } else {
    gc::unpin(entry.thread, array);
  }
}

}  // namespace

void add_array_functions(JNINativeInterface_& table) {
  table.GetArrayLength = array_length;
  table.NewObjectArray = new_object_array;
  table.GetObjectArrayElement = get_object_element;
  table.SetObjectArrayElement = set_object_element;
  table.GetPrimitiveArrayCritical = enter_critical;
  table.ReleasePrimitiveArrayCritical = leave_critical;
#define ADD_ARRAYS(Word, Type, basic)                                          \
  table.New##Word##Array = new_primitive_array<Type##Array, BasicType::basic>; \
  table.Get##Word##ArrayRegion = get_region<Type##Array, Type>;                \
  table.Set##Word##ArrayRegion = set_region<Type##Array, Type>;                \
  table.Get##Word##ArrayElements = get_elements<Type##Array, Type>;            \
  table.Release##Word##ArrayElements = release_elements<Type##Array, Type>;
  JNI_PRIMITIVE_TYPES(ADD_ARRAYS)
#undef ADD_ARRAYS
}

}  // namespace winnow::vm
