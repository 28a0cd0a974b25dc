// Winnow has no class-data archive. The class library asks, and calls the functions that need one only if told
// that there is.

#include "support/options.h"
#include "vm/jni/jni_entry.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

// A seed from the clock would make a program's work differ from run to run.
Option<int64_t> collection_seed{"ImmutableCollectionSeed", 1,
                                "Fixes the order of Set.of and Map.of; 0 varies it by run, as HotSpot does"};

std::nullptr_t refuse(JNIEnv* env) {
  raise(JniEntry(env).thread, "java/lang/UnsupportedOperationException", "Winnow does not support class-data sharing");
  return nullptr;
}

}  // namespace

JVM_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
JVM_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
JVM_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv* /*env*/) { return JNI_FALSE; }
JVM_EXPORT jlong JVM_GetRandomSeedForDumping() { return *collection_seed; }
// A class that finds its static fields still null initialises them itself.
JVM_EXPORT void JVM_InitializeFromArchive(JNIEnv* /*env*/, jclass /*type*/) {}

JVM_EXPORT void JVM_DumpClassListToFile(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_DumpDynamicArchive(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_LogLambdaFormInvoker(JNIEnv* env) { refuse(env); }
JVM_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env) { refuse(env); }
JVM_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv* env) { return refuse(env); }

}  // namespace winnow::vm
