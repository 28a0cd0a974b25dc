#include "vm/jni/jni_entry.h"

#include "vm/jni/references.h"

namespace winnow::vm {

JNIEnv* jni_env(JavaThread& thread) { return thread.peer; }

JniEntry::JniEntry() : JniEntry(jni_env(JavaThread::current())) {}

JniEntry::JniEntry(JNIEnv* env) : thread(ThreadPeer::of(env).thread), mark_(thread.handles.mark()) {
  if (!thread.is_running()) thread.become_running();
  if (thread.has_exception()) [[unlikely]] {
    earlier_exception_ = thread.handle(thread.take_exception());
  }
}

JniEntry::~JniEntry() {
  end_scope();
  if (thread.peer->unpinned_arrays.empty()) thread.become_safe();
}

void JniEntry::end_scope() {
  if (earlier_exception_.root() != nullptr) [[unlikely]] {
    if (!thread.has_exception()) thread.exception = earlier_exception_.get();
    earlier_exception_ = {};
  }
  thread.handles.release(mark_);
}

Object* JniEntry::object(jobject reference) { return object_of(thread, reference); }

jobject JniEntry::make_local(Object* result) {
  if (result == nullptr) return nullptr;
  end_scope();
  LocalReferences& locals = thread.peer->locals;
  if (locals.free.size() > locals.first_free) {
    Object** root = locals.free.back();
    locals.free.pop_back();
    *root = result;
    return local_reference_to(root);
  }
  const Handle handle = thread.handle(result);
  mark_ = thread.handles.mark();
  return local_reference_to(handle.root());
}

}  // namespace winnow::vm
