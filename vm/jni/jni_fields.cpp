// Get<Type>Field and Set<Type>Field, for instance and static fields.

#include "gc/api/access.h"
#include "vm/jni/function_table.h"
#include "vm/jni/jni_entry.h"

namespace winnow::vm {
namespace {

// The class that a caller names may only inherit the static field.
Object* holder_of(JniEntry& entry, jobject target, const Field& field) {
  return field.is_static() ? mirror_of(entry.thread, *field.holder) : entry.object(target);
}

template <class T>
using BitsOf = std::conditional_t<std::is_integral_v<T>, T, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

template <class T, class Target>
T get_field(JNIEnv* env, Target target, jfieldID id) {
  JniEntry entry(env);
  const Field& field = field_of(id);
  Object* holder = holder_of(entry, target, field);
  if constexpr (std::is_same_v<T, jobject>) {
    return entry.local(field.is_referent ? gc::load_weak(entry.thread, holder, field.offset)
                                         : gc::load(entry.thread, holder, field.offset));
  } else {
    return std::bit_cast<T>(atomic_at<BitsOf<T>>(holder->address() + field.offset).load(kAcquire));
  }
}

template <class T, class Target>
void set_field(JNIEnv* env, Target target, jfieldID id, T value) {
  JniEntry entry(env);
  const Field& field = field_of(id);
  Object* holder = holder_of(entry, target, field);
  if constexpr (std::is_same_v<T, jobject>) {
    gc::store(entry.thread, holder, field.offset, entry.object(value));
  } else {
    if constexpr (std::is_same_v<T, jboolean>) value &= 1;  // as putfield does
    atomic_at<BitsOf<T>>(holder->address() + field.offset).store(std::bit_cast<BitsOf<T>>(value), kRelease);
  }
  if (field.is_volatile()) fence(kSeqCst);
}

}  // namespace

void add_field_functions(JNINativeInterface_& table) {
#define ADD_FIELDS(Word, Type, basic)                     \
  table.Get##Word##Field = get_field<Type, jobject>;      \
  table.Set##Word##Field = set_field<Type, jobject>;      \
  table.GetStatic##Word##Field = get_field<Type, jclass>; \
  table.SetStatic##Word##Field = set_field<Type, jclass>;
  JNI_PRIMITIVE_TYPES(ADD_FIELDS)
  ADD_FIELDS(Object, jobject, kReference)
#undef ADD_FIELDS
}

}  // namespace winnow::vm
