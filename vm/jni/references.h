// A jobject is the address of a root, with its kind in the two low bits. A local one points into the handle area or
// at a native method's argument; a global or weak one points at a RootCell. The thread is running throughout.
#pragma once

#include <jni.h>

#include <utility>

#include "gc/api/access.h"
#include "vm/jni/thread_peer.h"

namespace winnow::vm {

constexpr uintptr_t kGlobalTag = 1;
constexpr uintptr_t kWeakTag = 2;

inline uintptr_t tag_of(jobject reference) { return reinterpret_cast<uintptr_t>(reference) & (kGlobalTag | kWeakTag); }
inline gc::RootCell* cell_of(jobject reference) {
  return reinterpret_cast<gc::RootCell*>(reinterpret_cast<uintptr_t>(reference) - tag_of(reference));
}

inline Object* object_of(JavaThread& thread, jobject reference) {
  if (reference == nullptr) return nullptr;
  if (tag_of(reference) == 0) return *reinterpret_cast<Object**>(reference);
  return tag_of(reference) == kGlobalTag ? gc::load_root(thread, cell_of(reference))
                                         : gc::load_weak_root(thread, cell_of(reference));
}

inline jobject local_reference_to(Object** root) {
  return *root != nullptr ? reinterpret_cast<jobject>(root) : nullptr;
}

// Call it once the heap exists.
void create_global_references();
gc::RootSet& global_roots();
jobject new_global_reference(JavaThread& thread, Object* object);
void delete_global_reference(jobject reference);

// Keeps a native method's deleted references and pushed frames apart from its callers'. A HandleScope around it
// frees the references themselves.
class NativeFrame {
 public:
  explicit NativeFrame(LocalReferences& locals)
      : locals_(locals),
        outer_first_free_(std::exchange(locals.first_free, locals.free.size())),
        outer_first_pushed_(std::exchange(locals.first_pushed_frame, locals.pushed_frames.size())),
        first_free_(locals.first_free) {}
  ~NativeFrame() {
    locals_.free.resize(first_free_);
    locals_.first_free = outer_first_free_;
    locals_.pushed_frames.resize(std::exchange(locals_.first_pushed_frame, outer_first_pushed_));
  }
  NativeFrame(const NativeFrame&) = delete;
  NativeFrame& operator=(const NativeFrame&) = delete;

 private:
  LocalReferences& locals_;
  size_t outer_first_free_;
  size_t outer_first_pushed_;
  size_t first_free_;
};

}  // namespace winnow::vm
