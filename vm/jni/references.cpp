#include "vm/jni/references.h"

#include "vm/jni/jni_entry.h"

namespace winnow::vm {
namespace {

gc::RootSet* strong_set;
gc::RootSet* weak_set;

jobject new_cell(JavaThread& thread, gc::RootSet& set, uintptr_t tag, Object* object) {
  if (object == nullptr) return nullptr;
  gc::RootCell* cell = set.allocate();
  gc::store_root(thread, cell, object);
  return reinterpret_cast<jobject>(reinterpret_cast<uintptr_t>(cell) | tag);
}

jobject new_global(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  return new_global_reference(entry.thread, entry.object(reference));
}

jweak new_weak(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  return new_cell(entry.thread, *weak_set, kWeakTag, entry.object(reference));
}

void delete_global(JNIEnv* env, jobject reference) {
  const JniEntry entry(env);
  delete_global_reference(reference);
}

jobject new_local(JNIEnv* env, jobject reference) {
  JniEntry entry(env);
  return entry.local(entry.object(reference));
}

void delete_local(JNIEnv* env, jobject reference) {
  if (reference == nullptr || tag_of(reference) != 0) return;
  const JniEntry entry(env);
  auto** root = reinterpret_cast<Object**>(reference);
  // Only a deleted reference holds null, so deleting one twice does not list it twice.
  if (std::exchange(*root, nullptr) != nullptr) ThreadPeer::of(env).locals.free.push_back(root);
}

// The handle area grows as needed.
jint ensure_local_capacity(JNIEnv* /*env*/, jint capacity) { return capacity >= 0 ? JNI_OK : JNI_ERR; }

jint push_local_frame(JNIEnv* env, jint capacity) {
  if (capacity < 0) return JNI_ERR;
  ThreadPeer& peer = ThreadPeer::of(env);
  LocalReferences& locals = peer.locals;
  locals.pushed_frames.push_back({peer.thread.handles.mark(), std::exchange(locals.first_free, locals.free.size())});
  return JNI_OK;
}

jboolean is_same_object(JNIEnv* env, jobject first, jobject second) {
  JniEntry entry(env);
  // Asking whether a weak reference is cleared must not keep its object alive.
  if (second == nullptr && tag_of(first) == kWeakTag) return gc::is_cleared(cell_of(first));
  return entry.object(first) == entry.object(second);
}

jobjectRefType reference_type(JNIEnv* /*env*/, jobject reference) {
  if (reference == nullptr) return JNIInvalidRefType;
  if (tag_of(reference) == 0) return JNILocalRefType;
  return tag_of(reference) == kGlobalTag ? JNIGlobalRefType : JNIWeakGlobalRefType;
}

jobject pop_local_frame(JNIEnv* env, jobject result) {
  JniEntry entry(env);
  Object* kept = entry.object(result);
  LocalReferences& locals = ThreadPeer::of(env).locals;
  if (locals.pushed_frames.size() > locals.first_pushed_frame) {
    const LocalReferences::PushedFrame frame = locals.pushed_frames.back();
    locals.pushed_frames.pop_back();
    locals.free.resize(std::exchange(locals.first_free, frame.outer_first_free));
    entry.release_back_to(frame.mark);
  }
  return entry.local(kept);
}

}  // namespace

void create_global_references() {
  strong_set = gc::RootSet::create(gc::RootSet::Kind::kStrong);
  weak_set = gc::RootSet::create(gc::RootSet::Kind::kWeak);
}

gc::RootSet& global_roots() { return *strong_set; }

jobject new_global_reference(JavaThread& thread, Object* object) {
  return new_cell(thread, *strong_set, kGlobalTag, object);
}

void delete_global_reference(jobject reference) {
  if (tag_of(reference) != 0) (tag_of(reference) == kGlobalTag ? strong_set : weak_set)->release(cell_of(reference));
}

void add_reference_functions(JNINativeInterface_& table) {
  table.NewGlobalRef = new_global;
  table.NewWeakGlobalRef = new_weak;
  table.DeleteGlobalRef = delete_global;
  table.DeleteWeakGlobalRef = delete_global;
  table.NewLocalRef = new_local;
  table.DeleteLocalRef = delete_local;
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_local_frame;
  table.PopLocalFrame = pop_local_frame;
  table.IsSameObject = is_same_object;
  table.GetObjectRefType = reference_type;
}

}  // namespace winnow::vm
