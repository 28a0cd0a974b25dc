// The natives of java.lang.StackWalker. A walk lists the frames below it once, and hands them out in batches.
#include <vector>

#include "vm/jdk/jvm_function.h"
#include "vm/jdk/member_names.h"
#include "vm/jdk/stack_traces.h"
#include "vm/runtime/arrays.h"
#include "vm/runtime/exceptions.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";

// The bits of a walk's mode.
constexpr int64_t kClassesOnly = 0x2;
constexpr int64_t kFindCaller = 0x4;
constexpr int64_t kShowHidden = 0x20;
constexpr int64_t kLiveValues = 0x100;

BootField frame_member{"java/lang/StackFrameInfo", "memberName"};
BootField frame_bci{"java/lang/StackFrameInfo", "bci"};
BootMethod consume_frames{kWalker, "doStackWalk", "(JIIII)Ljava/lang/Object;"};

// Its address is the walk's anchor. The class library uses that only on this thread, while the walk lasts.
struct Walk {
  std::vector<StackFrame> frames;
  size_t next = 0;
};

bool implements_walking(const Class& type) {
  return type.name == "java/lang/StackWalker" || type.name == kWalker ||
         (type.super != nullptr && type.super->name == kWalker);
}

// Returns the index after the last one filled.
int32_t fill_batch(JavaThread& thread, int64_t mode, Walk* walk, int32_t count, int32_t start, Object* buffer) {
  int32_t index = start;
  for (; index < start + count && index < buffer->length() && walk->next < walk->frames.size(); ++index) {
    const StackFrame frame = walk->frames[walk->next++];
    if ((mode & kClassesOnly) != 0) {
      store_element(thread, buffer, index, mirror_of(thread, *frame.method->holder));
    } else {
      Object* info = load_element(thread, buffer, index);
      frame_bci.in<int32_t>(info) = static_cast<int32_t>(frame.bci);
      bind_member_name(thread, frame_member.load(thread, info), *frame.method);
    }
  }
  return index;
}

Object* walk_frames(JavaThread& thread, Handle walker, int64_t mode, int32_t skip, int32_t count, int32_t start,
                    Object* buffer) {
  constexpr std::string_view kUnsupported = "java/lang/UnsupportedOperationException";
  if ((mode & kLiveValues) != 0) {
    raise(thread, kUnsupported, "Winnow does not support LiveStackFrame");
    return nullptr;
  }
  Walk walk{{}, static_cast<size_t>(skip)};
  walk_stack(thread, [&](const StackFrame& frame) {
    const bool is_shown = !frame.method->is_hidden || (mode & kShowHidden) != 0;
    if (is_shown && !(walk.frames.empty() && implements_walking(*frame.method->holder))) walk.frames.push_back(frame);
    return true;
  });
  if ((mode & kFindCaller) != 0 && !walk.frames.empty() && walk.frames[0].method->is_caller_sensitive) {
    raise(thread, kUnsupported, "StackWalker::getCallerClass called from @CallerSensitive {} method",
          walk.frames[0].method->external_name());
    return nullptr;
  }
  const int32_t end = fill_batch(thread, mode, &walk, count, start, buffer);
  return consume_frames.call(thread, walker, &walk, skip, count, start, end).object();
}

void describe_walked_frame(JavaThread& thread, Handle element, Object* info) {
  describe_frame(thread, element, {&target_of<Method>(frame_member.load(thread, info)), frame_bci.in<uint32_t>(info)});
}

}  // namespace

JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject walker, jlong mode, jint skip, jint count, jint start,
                                     jobject buffer) {
  return enter<walk_frames>(env, walker, mode, skip, count, start, buffer);
}
JVM_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject /*walker*/, jlong mode, jlong anchor, jint count, jint start,
                                  jobject buffer) {
  return enter<fill_batch>(env, mode, reinterpret_cast<Walk*>(anchor), count, start, buffer);
}
JVM_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject info) {
  enter<describe_walked_frame>(env, element, info);
}

}  // namespace winnow::vm
