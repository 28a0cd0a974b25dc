// The native methods of JniFunctions.java.

#include <jni.h>

#include <array>
#include <cstdarg>
#include <numeric>
#include <string>
#include <thread>

// JNI fixes these functions' names.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
#define NATIVE(Result, name, ...)                                                    \
  extern "C" JNIEXPORT Result Java_JniFunctions_##name([[maybe_unused]] JNIEnv* env, \
                                                       [[maybe_unused]] jclass self __VA_OPT__(, ) __VA_ARGS__)

namespace {

constexpr const char* kJoin = "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;";

// Collects values into a Java string.
class Report {
 public:
  explicit Report(JNIEnv* env) : env_(env) {}

  template <class... Values>
  Report& add(Values... values) {
    ((text_ += text_of(values) + " "), ...);
    return *this;
  }
  jstring finish() { return env_->NewStringUTF(text_.c_str()); }

 private:
  template <class T>
  std::string text_of(T value) {
    if constexpr (std::is_convertible_v<T, jobject>) {
      const char* chars = env_->GetStringUTFChars(static_cast<jstring>(value), nullptr);
      std::string text = chars;
      env_->ReleaseStringUTFChars(static_cast<jstring>(value), chars);
      return text;
    } else {
      return std::to_string(value);
    }
  }

  JNIEnv* env_;
  std::string text_;
};

void collect(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

void run(JNIEnv* env, jobject runnable) {
  env->CallVoidMethod(runnable, env->GetMethodID(env->FindClass("java/lang/Runnable"), "run", "()V"));
}

jobject call_with_list(JNIEnv* env, jclass type, jmethodID method, ...) {
  va_list list;
  va_start(list, method);
  jobject result = env->CallStaticObjectMethodV(type, method, list);
  va_end(list);
  return result;
}

jobjectArray array_of(JNIEnv* env, std::initializer_list<jobject> elements) {
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(elements.size()), env->FindClass("java/lang/Object"), nullptr);
  jsize index = 0;
  for (jobject element : elements) env->SetObjectArrayElement(array, index++, element);
  return array;
}

jint answer(JNIEnv* /*env*/, jclass /*self*/) { return 42; }

jint register_answer(JNIEnv* env, jclass type, std::string name) {
  std::string descriptor = "()I";
  const JNINativeMethod method{name.data(), descriptor.data(), reinterpret_cast<void*>(answer)};
  return env->RegisterNatives(type, &method, 1);
}

}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  return register_answer(env, env->FindClass("JniFunctions"), "registered") == JNI_OK ? env->GetVersion() : JNI_ERR;
}

NATIVE(jstring, spill, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d, jobject l,
       jdouble d2, jdouble d3, jdouble d4, jdouble d5, jdouble d6, jdouble d7, jdouble d8, jfloat last,
       jbyte last_byte) {
  return Report(env).add(z, b, c, s, i, j, f, d, l == nullptr, d2, d3, d4, d5, d6, d7, d8, last, last_byte).finish();
}

// C leaves the upper bits of a narrow result undefined.
NATIVE(jint, wideBoolean) { return 0x102; }
NATIVE(jint, narrowByte) { return 0x1280; }
NATIVE(jint, narrowChar) { return -2; }
NATIVE(jint, overloaded___3I, jintArray array) { return env->GetArrayLength(array); }
NATIVE(jint, overloaded__Ljava_lang_String_2, jstring text) { return env->GetStringLength(text); }
NATIVE(jint, caf_000e9_1) { return 233; }
NATIVE(void, unregister) { env->UnregisterNatives(self); }

NATIVE(jboolean, isLocked) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
                                      self);
}

NATIVE(void, setFields, jobject fields) {
  jclass type = env->GetObjectClass(fields);
#define SET_AND_COPY(Word, name, descriptor, value)                                    \
  env->Set##Word##Field(fields, env->GetFieldID(type, name, descriptor), value);       \
  env->SetStatic##Word##Field(type, env->GetStaticFieldID(type, "s" name, descriptor), \
                              env->Get##Word##Field(fields, env->GetFieldID(type, name, descriptor)))
  SET_AND_COPY(Boolean, "z", "Z", JNI_TRUE);
  SET_AND_COPY(Byte, "b", "B", -1);
  SET_AND_COPY(Char, "c", "C", 0xFFFE);
  SET_AND_COPY(Short, "s", "S", -3);
  SET_AND_COPY(Int, "i", "I", env->GetStaticIntField(type, env->GetStaticFieldID(type, "LOUDNESS", "I")));
  SET_AND_COPY(Long, "j", "J", -(jlong{1} << 50));
  SET_AND_COPY(Float, "f", "F", 0.5F);
  SET_AND_COPY(Double, "d", "D", 1e300);
  SET_AND_COPY(Object, "l", "Ljava/lang/Object;", env->NewStringUTF("text"));
}

NATIVE(jstring, calls, jobject fields) {
  jclass type = env->GetObjectClass(fields);
  jclass base = env->GetSuperclass(type);
  jmethodID who = env->GetMethodID(base, "who", "()Ljava/lang/String;");
  jmethodID join = env->GetStaticMethodID(type, "join", kJoin);
  jmethodID describe = env->GetMethodID(env->FindClass("JniFunctions$Greeter"), "toString", "()Ljava/lang/String;");
  jobject made =
      env->NewObject(type, env->GetMethodID(type, "<init>", "(ILjava/lang/String;)V"), 3, env->NewStringUTF("new"));
  const std::array<jvalue, 9> values{
      {{.z = 1}, {.b = -2}, {.c = 0xFFFF}, {.s = -4}, {.i = 5}, {.j = -6}, {.f = 7.5F}, {.d = 8.5}, {.l = type}}};
  collect(env);

  Report report(env);
  report.add(env->CallObjectMethod(fields, who), env->CallNonvirtualObjectMethod(fields, base, who));
  report.add(env->CallObjectMethod(fields, env->GetMethodID(type, "greet", "()Ljava/lang/String;")));
  report.add(env->CallStaticObjectMethodA(type, join, values.data()));
  report.add(call_with_list(env, type, join, 1, -2, 0xFFFF, -4, 5, jlong{-6}, 7.5, 8.5, jobject{}));
  report.add(env->CallObjectMethod(made, describe), env->CallObjectMethod(env->AllocObject(type), describe));
  jclass box = env->FindClass("java/lang/Double");
  jobject number = env->NewObject(box, env->GetMethodID(box, "<init>", "(D)V"), -300.5);
  report.add(env->CallByteMethod(number, env->GetMethodID(box, "byteValue", "()B")),
             env->CallLongMethod(number, env->GetMethodID(box, "longValue", "()J")),
             env->CallFloatMethod(number, env->GetMethodID(box, "floatValue", "()F")));
  report.add(env->IsAssignableFrom(type, base), env->IsAssignableFrom(base, type), env->IsInstanceOf(nullptr, type));
  report.add(env->GetSuperclass(env->FindClass("JniFunctions$Greeter")) == nullptr);
  return report.add(env->CallObjectMethod(env->GetModule(box), describe)).finish();
}

NATIVE(jobjectArray, arrays) {
  const std::array<jlong, 2> source{-1, jlong{1} << 40};
  jlongArray longs = env->NewLongArray(4);
  env->SetLongArrayRegion(longs, 1, 2, source.data());
  jshortArray shorts = env->NewShortArray(3);
  jshort* elements = env->GetShortArrayElements(shorts, nullptr);
  elements[0] = 1;
  env->ReleaseShortArrayElements(shorts, elements, JNI_COMMIT);
  collect(env);
  elements[1] = 2;
  env->ReleaseShortArrayElements(shorts, elements, JNI_ABORT);
  jbyteArray bytes = env->NewByteArray(2);
  auto* critical = static_cast<jbyte*>(env->GetPrimitiveArrayCritical(bytes, nullptr));
  critical[1] = -7;
  env->ReleasePrimitiveArrayCritical(bytes, critical, 0);
  jobjectArray filled = env->NewObjectArray(2, env->FindClass("[J"), longs);
  return array_of(env, {shorts, bytes, filled, env->GetObjectArrayElement(filled, 1), env->NewDoubleArray(0)});
}

NATIVE(jstring, strings, jstring text) {
  Report report(env);
  report.add(env->GetStringLength(text), env->GetStringUTFLength(text));
  std::array<char, 16> bytes{};
  env->GetStringUTFRegion(text, 1, 4, bytes.data());
  for (const char byte : bytes) report.add(static_cast<unsigned char>(byte));
  std::array<jchar, 2> units{};
  env->GetStringRegion(text, 3, 2, units.data());
  const jchar* critical = env->GetStringCritical(text, nullptr);
  report.add(units[0], units[1], critical[2]);
  env->ReleaseStringCritical(text, critical);
  return report
      .add(env->GetStringUTFLength(env->NewString(units.data(), 2)),
           env->GetStringLength(env->NewStringUTF(bytes.data())))
      .finish();
}

NATIVE(void, fail, jint which) {
  jclass string = env->FindClass("java/lang/String");
  std::array<jint, 4> buffer{};
  switch (which) {
    case 0: env->ThrowNew(env->FindClass("java/io/IOException"), "checked"); break;
    case 1: env->ThrowNew(env->FindClass("java/lang/Error"), nullptr); break;
    case 2: env->FindClass("no/Such"); break;
    case 3: env->FindClass("java.lang.String"); break;
    case 4: env->GetMethodID(string, "valueOf", "(I)Ljava/lang/String;"); break;
    case 5: env->GetFieldID(string, "hash", "J"); break;
    case 6: env->GetIntArrayRegion(env->NewIntArray(3), 2, 2, buffer.data()); break;
    case 7: env->SetIntArrayRegion(env->NewIntArray(3), 0, -1, buffer.data()); break;
    case 8: env->SetObjectArrayElement(env->NewObjectArray(2, string, nullptr), 1, string); break;
    case 9: env->GetObjectArrayElement(env->NewObjectArray(2, string, nullptr), 2); break;
    case 10: env->NewIntArray(-1); break;
    case 11: env->AllocObject(env->FindClass("java/lang/Number")); break;
    case 12: env->MonitorExit(string); break;
    case 13: register_answer(env, self, "overloaded"); break;
    default: env->GetStringRegion(env->NewStringUTF("ab"), 1, 2, reinterpret_cast<jchar*>(buffer.data()));
  }
}

NATIVE(jstring, pendingException) {
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "kept");
  env->PushLocalFrame(4);
  jobject thrown = env->PopLocalFrame(env->ExceptionOccurred());
  const jboolean was_pending = env->ExceptionCheck();
  env->ExceptionClear();
  jmethodID message = env->GetMethodID(env->GetObjectClass(thrown), "getMessage", "()Ljava/lang/String;");
  return Report(env).add(was_pending, env->ExceptionCheck(), env->CallObjectMethod(thrown, message)).finish();
}

NATIVE(jstring, references) {
  env->PushLocalFrame(4);
  jobject global = env->NewGlobalRef(env->NewStringUTF("global"));
  jweak kept = env->NewWeakGlobalRef(global);
  jweak lost = env->NewWeakGlobalRef(env->NewStringUTF("lost"));
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));
  for (int i = 0; i < 1000; ++i) env->NewStringUTF("more than one chunk of handles");
  collect(env);

  Report report(env);
  report.add(global, env->NewLocalRef(kept), survivor, env->IsSameObject(kept, global));
  report.add(env->IsSameObject(lost, nullptr), env->NewLocalRef(lost) == nullptr, env->EnsureLocalCapacity(100));
  for (jobject reference : {survivor, global, kept}) report.add(static_cast<int>(env->GetObjectRefType(reference)));
  env->DeleteGlobalRef(global);
  collect(env);
  report.add(env->IsSameObject(kept, nullptr));
  env->DeleteWeakGlobalRef(kept);
  env->DeleteWeakGlobalRef(lost);
  return report.finish();
}

// Deletes references out of order, and leaves others to a frame.
NATIVE(jlong, churn, jint count) {
  jlong same = 0;
  jobject previous = env->NewLocalRef(self);
  for (jint i = 0; i < count; ++i) {
    jobject next = env->NewLocalRef(previous);
    env->DeleteLocalRef(previous);
    env->PushLocalFrame(2);
    same += env->IsSameObject(env->NewLocalRef(next), self);
    env->PopLocalFrame(nullptr);
    previous = next;
  }
  return same;
}

NATIVE(jlong, sumCritical, jintArray first, jintArray second) {
  const jsize length = env->GetArrayLength(first);
  auto* a = static_cast<jint*>(env->GetPrimitiveArrayCritical(first, nullptr));
  auto* b = static_cast<jint*>(env->GetPrimitiveArrayCritical(second, nullptr));
  std::this_thread::yield();
  jlong sum = std::accumulate(a, a + length, jlong{0});
  env->ReleasePrimitiveArrayCritical(first, a, JNI_ABORT);
  std::this_thread::yield();
  sum = std::accumulate(b, b + length, sum);
  env->ReleasePrimitiveArrayCritical(second, b, JNI_ABORT);
  return sum;
}

NATIVE(jobject, directBuffer, jobject given) {
  static std::array<jbyte, 3> memory;
  memory = {*static_cast<jbyte*>(env->GetDirectBufferAddress(given)),
            static_cast<jbyte>(env->GetDirectBufferCapacity(given)),
            static_cast<jbyte>(env->GetDirectBufferCapacity(self))};
  return env->NewDirectByteBuffer(memory.data(), memory.size());
}

NATIVE(jobjectArray, reflect, jobject method, jobject field) {
  return array_of(
      env, {env->ToReflectedMethod(self, env->FromReflectedMethod(method), JNI_FALSE),
            env->ToReflectedMethod(self, env->GetMethodID(self, "<init>", "()V"), JNI_FALSE),
            env->ToReflectedField(env->FindClass("JniFunctions$Fields"), env->FromReflectedField(field), JNI_TRUE)});
}

NATIVE(jclass, define, jobject loader, jbyteArray array) {
  jbyte* bytes = env->GetByteArrayElements(array, nullptr);
  jclass type = env->DefineClass(nullptr, loader, bytes, env->GetArrayLength(array));
  env->ReleaseByteArrayElements(array, bytes, JNI_ABORT);
  return type;
}

// Native code need not nest its locks.
NATIVE(void, monitors, jobject first, jobject second, jobject between) {
  env->MonitorEnter(first);
  env->MonitorEnter(second);
  env->MonitorExit(first);
  collect(env);
  run(env, between);
  env->MonitorExit(second);
}

NATIVE(void, onNativeThread, jobject local_body, jobject local_lock) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  jobject body = env->NewGlobalRef(local_body);
  jobject lock = env->NewGlobalRef(local_lock);
  std::thread([&] {
    std::string name = "native";
    JavaVMAttachArgs arguments{JNI_VERSION_10, name.data(), nullptr};
    JNIEnv* own = nullptr;
    if (vm->GetEnv(reinterpret_cast<void**>(&own), JNI_VERSION_10) != JNI_EDETACHED) return;
    vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&own), &arguments);
    run(own, body);
    own->MonitorEnter(lock);
    vm->DetachCurrentThread();
  }).join();
}

NATIVE(jint, recurse, jint depth) {
  return env->CallStaticIntMethod(self, env->GetStaticMethodID(self, "callBack", "(I)I"), depth);
}

// For the tests of crash reports.
extern "C" JNIEXPORT void Java_Crash_storeTo(JNIEnv* /*env*/, jclass /*self*/, jlong address) {
  *reinterpret_cast<volatile int*>(address) = 0;
}

extern "C" JNIEXPORT jint Java_Crash_overrunStack(JNIEnv* env, jclass self, jint depth) {
  const volatile jint kept = depth;
  return depth < 0 ? 0 : Java_Crash_overrunStack(env, self, depth + 1) ^ kept;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
