// What a function that native code calls needs: the JNI table's functions, and the JVM_ functions.
//
//   JVM_EXPORT jobject JVM_InternString(JNIEnv* env, jobject string) {
//     JniEntry entry(env);
//     return entry.local(intern(entry.thread, entry.handle(string)));
//   }
#pragma once

#include <jni.h>

#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

#define JVM_EXPORT extern "C" __attribute__((visibility("default")))

namespace winnow::vm {

JNIEnv* jni_env(JavaThread& thread);

// Makes the thread running for its lifetime, and opens a handle scope. Global and weak references work wherever
// local ones do. An exception that is already pending is set aside, and comes back unless another is raised.
class JniEntry {
 public:
  explicit JniEntry(JNIEnv* env);
  JniEntry();  // for a function that is given no JNIEnv
  ~JniEntry();
  JniEntry(const JniEntry&) = delete;
  JniEntry& operator=(const JniEntry&) = delete;

  Object* object(jobject reference);
  Handle handle(jobject reference) { return thread.handle(object(reference)); }
  Class& type(jclass mirror) { return class_of_mirror(object(mirror)); }

  // A local reference for the caller; null for null. It ends the handle scope, so it comes last.
  template <class Reference = jobject>
  Reference local(Object* result) {
    return static_cast<Reference>(make_local(result));
  }

  // Makes the handle scope end further down, for PopLocalFrame.
  void release_back_to(HandleArea::Mark mark) { mark_ = mark; }

  // The exception that was pending on entry, or null.
  Object* earlier_exception() const { return earlier_exception_.get(); }
  void clear_earlier_exception() { earlier_exception_ = {}; }

  JavaThread& thread;

 private:
  jobject make_local(Object* result);
  void end_scope();

  HandleArea::Mark mark_;
  Handle earlier_exception_;
};

}  // namespace winnow::vm
