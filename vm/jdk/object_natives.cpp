// The natives of Object and Reference, and the small ones of System and the number classes.
#include <limits>

#include "threads/locking.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/jvm_function.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

BootField thread_interrupted{"java/lang/Thread", "interrupted"};
BootField referent{"java/lang/ref/Reference", "referent"};

Object* get_class(JavaThread& thread, Object* self) { return mirror_of(thread, class_of(self)); }

int32_t hash_code(JavaThread& thread, Object* object) { return object != nullptr ? identity_hash(thread, object) : 0; }

void raise_not_owner(JavaThread& thread) {
  raise(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

template <bool kAll>
void notify_waiters(JavaThread& thread, Object* self) {
  if (!notify(thread, self, kAll)) raise_not_owner(thread);
}

void wait_on(JavaThread& thread, Object* self, int64_t milliseconds) {
  if (milliseconds < 0) return raise(thread, "java/lang/IllegalArgumentException", "timeout value is negative");
  constexpr Nanoseconds kMillisecond = 1'000'000;
  // A time-out of over a century is none.
  const bool is_timed = milliseconds != 0;
  const Nanoseconds timeout =
      std::min(milliseconds, std::numeric_limits<int64_t>::max() / 2 / kMillisecond) * kMillisecond;
  const auto flag = [&]() -> Atomic<uint8_t>& { return thread_interrupted.in<Atomic<uint8_t>>(thread.java_object); };

  const WaitResult result =
      wait(thread, self, is_timed ? timeout : kForever, [&] { return flag().load(kSeqCst) != 0; });
  if (result == WaitResult::kNotOwner) {
    raise_not_owner(thread);
  } else if (result == WaitResult::kInterrupted) {
    flag().store(0, kSeqCst);
    raise(thread, "java/lang/InterruptedException");
  }
}

bool refers_to(JavaThread& thread, Object* reference, Object* object) {
  return gc::peek_weak(thread, reference, referent.offset()) == object;
}

void clear_referent(JavaThread& thread, Object* reference) { referent.store(thread, reference, nullptr); }

// A Value holds a number as its bits already.
Value same_bits(JavaThread& /*thread*/, Value* arguments) { return arguments[0]; }

const BuiltinTable object_table{"java/lang/Object",
                                {{"getClass", "()Ljava/lang/Class;", builtin<get_class>, kLeaf},
                                 {"hashCode", "()I", builtin<hash_code>},
                                 {"clone", "()Ljava/lang/Object;", builtin<clone_object>},
                                 {"notify", "()V", builtin<notify_waiters<false>>},
                                 {"notifyAll", "()V", builtin<notify_waiters<true>>},
                                 {"wait", "(J)V", builtin<wait_on>}}};
const BuiltinTable system_table{"java/lang/System",
                                {{"identityHashCode", "(Ljava/lang/Object;)I", builtin<hash_code>},
                                 {"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", builtin<copy_array>}}};
const BuiltinTable reference_table{"java/lang/ref/Reference",
                                   {{"refersTo0", "(Ljava/lang/Object;)Z", builtin<refers_to>, kLeaf},
                                    {"clear0", "()V", builtin<clear_referent>, kLeaf}}};
const BuiltinTable phantom_table{"java/lang/ref/PhantomReference",
                                 {{"refersTo0", "(Ljava/lang/Object;)Z", builtin<refers_to>, kLeaf}}};
const BuiltinTable float_table{
    "java/lang/Float", {{"floatToRawIntBits", "(F)I", same_bits, kLeaf}, {"intBitsToFloat", "(I)F", same_bits, kLeaf}}};
const BuiltinTable double_table{
    "java/lang/Double",
    {{"doubleToRawLongBits", "(D)J", same_bits, kLeaf}, {"longBitsToDouble", "(J)D", same_bits, kLeaf}}};

}  // namespace

JVM_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) { return enter<hash_code>(env, object); }
JVM_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass /*system*/, jobject source, jint from, jobject target, jint to,
                              jint length) {
  enter<copy_array>(env, source, from, target, to, length);
}
JVM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return enter<refers_to>(env, reference, object);
}
JVM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return enter<refers_to>(env, reference, object);
}
JVM_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) { enter<clear_referent>(env, reference); }

}  // namespace winnow::vm
