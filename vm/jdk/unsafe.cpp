// The natives of jdk.internal.misc.Unsafe. A location is a base object and an offset, or null and an address.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "support/bytes.h"
#include "support/check.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/reflection.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

using Self = Object*;  // the Unsafe instance, which nothing needs

BootField referent{"java/lang/ref/Reference", "referent"};

uintptr_t address_of(const Object* base, int64_t offset) { return reinterpret_cast<uintptr_t>(base) + offset; }
char* bytes_at(const Object* base, size_t offset) { return reinterpret_cast<char*>(address_of(base, 0) + offset); }

// Floats and doubles go through these as their bits. A plain access may be unaligned.
template <class T>
T get(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset) {
  T value;
  std::memcpy(&value, bytes_at(base, offset), sizeof(T));
  return value;
}

template <class T>
void put(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset, T value) {
  std::memcpy(bytes_at(base, offset), &value, sizeof(T));
}

template <class T>
T get_volatile(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset) {
  return atomic_at<T>(address_of(base, offset)).load(kSeqCst);
}

template <class T, MemoryOrder kOrder = kSeqCst>
void put_volatile(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset, T value) {
  atomic_at<T>(address_of(base, offset)).store(value, kOrder);
}

bool get_boolean(JavaThread& thread, Self self, Object* base, int64_t offset) {
  return get_volatile<uint8_t>(thread, self, base, offset) != 0;
}

template <class T>
T compare_and_exchange(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset, T expected, T value) {
  atomic_at<T>(address_of(base, offset)).compare_exchange(expected, value, kSeqCst);
  return expected;
}

template <class T>
bool compare_and_set(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset, T expected, T value) {
  return atomic_at<T>(address_of(base, offset)).compare_exchange(expected, value, kSeqCst);
}

template <class T>
T get_and_add(JavaThread& /*thread*/, Self /*self*/, Object* base, int64_t offset, T delta) {
  return atomic_at<T>(address_of(base, offset)).fetch_add(delta, kSeqCst);
}

// A reference outside the heap is unknown to the collector.
Object* in_heap(Object* base) {
  if (base == nullptr) WINNOW_FATAL("Unsafe cannot access a reference outside the heap");
  return base;
}

Object* get_reference(JavaThread& thread, Self /*self*/, Object* base, int64_t offset) {
  const bool is_referent = in_heap(base)->shape().kind == ShapeKind::kReference && offset == referent.offset();
  return is_referent ? gc::load_weak(thread, base, offset) : gc::load(thread, base, offset);
}

void put_reference(JavaThread& thread, Self /*self*/, Object* base, int64_t offset, Object* value) {
  gc::store(thread, in_heap(base), offset, value);
}

void put_reference_volatile(JavaThread& thread, Self self, Object* base, int64_t offset, Object* value) {
  put_reference(thread, self, base, offset, value);
  fence(kSeqCst);
}

Object* compare_and_exchange_reference(JavaThread& thread, Self /*self*/, Object* base, int64_t offset,
                                       Object* expected, Object* value) {
  return gc::compare_exchange(thread, in_heap(base), offset, expected, value);
}

bool compare_and_set_reference(JavaThread& thread, Self self, Object* base, int64_t offset, Object* expected,
                               Object* value) {
  return compare_and_exchange_reference(thread, self, base, offset, expected, value) == expected;
}

Object* get_and_set_reference(JavaThread& thread, Self /*self*/, Object* base, int64_t offset, Object* value) {
  return gc::exchange(thread, in_heap(base), offset, value);
}

template <MemoryOrder kOrder>
void memory_fence(JavaThread& /*thread*/) {
  fence(kOrder);
}

void* allocate_memory(JavaThread& /*thread*/, Self /*self*/, size_t bytes) { return std::malloc(bytes); }
void* reallocate_memory(JavaThread& /*thread*/, Self /*self*/, void* memory, size_t bytes) {
  return std::realloc(memory, bytes);
}
void free_memory(JavaThread& /*thread*/, Self /*self*/, void* memory) { std::free(memory); }

void set_memory(JavaThread& thread, Self /*self*/, Handle base, size_t offset, size_t bytes, uint8_t value) {
  for_each_piece(thread, bytes, kBytesBetweenPolls, false,
                 [&](size_t start, size_t count) { std::memset(bytes_at(base.get(), offset + start), value, count); });
}

// Reverses the bytes of each element as it copies.
void copy_swap_memory(JavaThread& thread, Self /*self*/, Handle source, size_t from, Handle target, size_t to,
                      size_t bytes, size_t element_size) {
  const bool backwards = source.get() == target.get() && to > from;
  for_each_piece(thread, bytes, kBytesBetweenPolls, backwards, [&](size_t start, size_t count) {
    char* piece = bytes_at(target.get(), to + start);
    move_bytes(piece, bytes_at(source.get(), from + start), count);
    if (element_size == 1) return;
    for (char* element = piece; element < piece + count; element += element_size) {
      std::reverse(element, element + element_size);
    }
  });
}

void copy_memory(JavaThread& thread, Self self, Handle source, size_t from, Handle target, size_t to, size_t bytes) {
  copy_swap_memory(thread, self, source, from, target, to, bytes, 1);
}

template <bool kStatic>
const Field* field_of(JavaThread& thread, Object* reflected) {
  const Field& field = reflected_field(thread, reflected);
  if (field.is_static() == kStatic) return &field;
  raise(thread, "java/lang/IllegalArgumentException");
  return nullptr;
}

template <bool kStatic>
int64_t field_offset(JavaThread& thread, Self /*self*/, Object* reflected) {
  const Field* field = field_of<kStatic>(thread, reflected);
  return field != nullptr ? field->offset : 0;
}

Object* static_field_base(JavaThread& thread, Self /*self*/, Object* reflected) {
  const Field* field = field_of<true>(thread, reflected);
  return field != nullptr ? mirror_of(thread, *field->holder) : nullptr;
}

int64_t named_field_offset(JavaThread& thread, Self /*self*/, const Class& type, Object* name) {
  const std::string text = string_text(thread, name);
  for (const Field& field : type.fields) {
    if (field.name == text && !field.is_injected) return field.offset;
  }
  raise(thread, "java/lang/InternalError");
  return 0;
}

bool check_array_class(JavaThread& thread, const Class& type) {
  // HotSpot names a class that does not exist, and programs see this.
  if (!type.is_array()) raise(thread, "java/lang/NoClassDefFoundError", "java/lang/InvalidClassException");
  return type.is_array();
}

int32_t array_base(JavaThread& thread, Self /*self*/, const Class& type) {
  return check_array_class(thread, type) ? static_cast<int32_t>(type.base_size) : 0;
}

int32_t array_scale(JavaThread& thread, Self /*self*/, const Class& type) {
  return check_array_class(thread, type) ? 1 << type.element_shift : 0;
}

bool should_be_initialized(JavaThread& /*thread*/, Self /*self*/, const Class& type) { return !type.is_initialized(); }
void ensure_initialized(JavaThread& thread, Self /*self*/, Class& type) { initialize(thread, type); }

Object* allocate_instance(JavaThread& thread, Self /*self*/, Object* mirror) {
  if (mirror != nullptr) return instantiate(thread, class_of_mirror(mirror));
  raise_null_pointer(thread);
  return nullptr;
}

void throw_exception(JavaThread& thread, Self /*self*/, Object* exception) {
  if (exception == nullptr) return raise_null_pointer(thread);
  thread.exception = exception;
}

Object* define(JavaThread& thread, Self /*self*/, Object* name, Object* array, int32_t start, int32_t length,
               Handle loader, Handle domain) {
  if (start < 0 || length > array->length() - start) {
    raise(thread, "java/lang/ArrayIndexOutOfBoundsException", "Array region {}..{} out of bounds for length {}", start,
          int64_t{start} + length, array->length());
    return nullptr;
  }
  std::string text = name != nullptr ? string_text(thread, name) : std::string();
  std::ranges::replace(text, '.', '/');
  const std::vector bytes(elements_of<uint8_t>(array) + start, elements_of<uint8_t>(array) + start + length);
  ClassDefinition definition;
  definition.name = text;
  definition.bytes = bytes;
  definition.protection_domain = domain;
  const Class* type = define_class(thread, Loader::of(thread, loader.get()), definition);
  return type != nullptr ? mirror_of(thread, *type) : nullptr;
}

int32_t load_average(JavaThread& /*thread*/, Self /*self*/, Object* array, int32_t count) {
  return getloadavg(elements_of<double>(array), count);
}

#define OBJECT "Ljava/lang/Object;"
#define LOCATION "(Ljava/lang/Object;J"
// clang-format off
#define ACCESSORS(Name, descriptor, Bits)                                                                 \
  {"get" Name, LOCATION ")" descriptor, builtin<get<Bits>>, kLeaf},                                       \
  {"put" Name, LOCATION descriptor ")V", builtin<put<Bits>>, kLeaf},                                      \
  {"get" Name "Volatile", LOCATION ")" descriptor, builtin<get_volatile<Bits>>, kLeaf},                   \
  {"put" Name "Volatile", LOCATION descriptor ")V", builtin<put_volatile<Bits>>, kLeaf},                  \
  {"put" Name "Release", LOCATION descriptor ")V", builtin<put_volatile<Bits, kRelease>>, kLeaf}
#define ATOMICS(Name, descriptor, Bits)                                                                                \
  {"compareAndSet" Name, LOCATION descriptor descriptor ")Z", builtin<compare_and_set<Bits>>, kLeaf},                  \
  {"compareAndExchange" Name, LOCATION descriptor descriptor ")" descriptor, builtin<compare_and_exchange<Bits>>, kLeaf}, \
  {"getAndAdd" Name, LOCATION descriptor ")" descriptor, builtin<get_and_add<Bits>>, kLeaf}
// clang-format on

const BuiltinTable table{
    "jdk/internal/misc/Unsafe",
    {
        ACCESSORS("Byte", "B", int8_t),
        ACCESSORS("Short", "S", int16_t),
        ACCESSORS("Char", "C", uint16_t),
        ACCESSORS("Int", "I", int32_t),
        ACCESSORS("Long", "J", int64_t),
        ACCESSORS("Float", "F", int32_t),
        ACCESSORS("Double", "D", int64_t),
        ATOMICS("Int", "I", int32_t),
        ATOMICS("Long", "J", int64_t),
        {"getBoolean", LOCATION ")Z", builtin<get_boolean>, kLeaf},
        {"getBooleanVolatile", LOCATION ")Z", builtin<get_boolean>, kLeaf},
        {"putBoolean", LOCATION "Z)V", builtin<put<bool>>, kLeaf},
        {"putBooleanVolatile", LOCATION "Z)V", builtin<put_volatile<bool>>, kLeaf},
        // The class library would split these by the alignment of the offset.
        {"getShortUnaligned", LOCATION ")S", builtin<get<int16_t>>, kLeaf},
        {"getCharUnaligned", LOCATION ")C", builtin<get<uint16_t>>, kLeaf},
        {"getIntUnaligned", LOCATION ")I", builtin<get<int32_t>>, kLeaf},
        {"getLongUnaligned", LOCATION ")J", builtin<get<int64_t>>, kLeaf},
        {"putShortUnaligned", LOCATION "S)V", builtin<put<int16_t>>, kLeaf},
        {"putCharUnaligned", LOCATION "C)V", builtin<put<uint16_t>>, kLeaf},
        {"putIntUnaligned", LOCATION "I)V", builtin<put<int32_t>>, kLeaf},
        {"putLongUnaligned", LOCATION "J)V", builtin<put<int64_t>>, kLeaf},

        {"getReference", LOCATION ")" OBJECT, builtin<get_reference>, kLeaf},
        {"getReferenceVolatile", LOCATION ")" OBJECT, builtin<get_reference>, kLeaf},
        {"putReference", LOCATION OBJECT ")V", builtin<put_reference>, kLeaf},
        {"putReferenceRelease", LOCATION OBJECT ")V", builtin<put_reference>, kLeaf},
        {"putReferenceVolatile", LOCATION OBJECT ")V", builtin<put_reference_volatile>, kLeaf},
        {"compareAndSetReference", LOCATION OBJECT OBJECT ")Z", builtin<compare_and_set_reference>, kLeaf},
        {"compareAndExchangeReference", LOCATION OBJECT OBJECT ")" OBJECT, builtin<compare_and_exchange_reference>,
         kLeaf},
        {"getAndSetReference", LOCATION OBJECT ")" OBJECT, builtin<get_and_set_reference>, kLeaf},

        {"loadFence", "()V", builtin<memory_fence<kAcquire>>, kLeaf},
        {"storeFence", "()V", builtin<memory_fence<kRelease>>, kLeaf},
        {"fullFence", "()V", builtin<memory_fence<kSeqCst>>, kLeaf},

        {"allocateMemory0", "(J)J", builtin<allocate_memory>, kLeaf},
        {"reallocateMemory0", "(JJ)J", builtin<reallocate_memory>, kLeaf},
        {"freeMemory0", "(J)V", builtin<free_memory>, kLeaf},
        {"setMemory0", LOCATION "JB)V", builtin<set_memory>},
        {"copyMemory0", LOCATION OBJECT "JJ)V", builtin<copy_memory>},
        {"copySwapMemory0", LOCATION OBJECT "JJJ)V", builtin<copy_swap_memory>},

        {"objectFieldOffset0", "(Ljava/lang/reflect/Field;)J", builtin<field_offset<false>>},
        {"objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J", builtin<named_field_offset>},
        {"staticFieldOffset0", "(Ljava/lang/reflect/Field;)J", builtin<field_offset<true>>},
        {"staticFieldBase0", "(Ljava/lang/reflect/Field;)" OBJECT, builtin<static_field_base>},
        {"arrayBaseOffset0", "(Ljava/lang/Class;)I", builtin<array_base>},
        {"arrayIndexScale0", "(Ljava/lang/Class;)I", builtin<array_scale>},

        {"shouldBeInitialized0", "(Ljava/lang/Class;)Z", builtin<should_be_initialized>, kLeaf},
        {"ensureClassInitialized0", "(Ljava/lang/Class;)V", builtin<ensure_initialized>},
        {"allocateInstance", "(Ljava/lang/Class;)" OBJECT, builtin<allocate_instance>},
        {"throwException", "(Ljava/lang/Throwable;)V", builtin<throw_exception>},
        {"defineClass0",
         "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;",
         builtin<define>},
        {"getLoadAverage0", "([DI)I", builtin<load_average>},
    }};

}  // namespace
}  // namespace winnow::vm
