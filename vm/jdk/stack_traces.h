// Backtraces, which a Throwable takes when it is made, and the StackTraceElements made from them on demand.
#pragma once

#include <optional>
#include <span>

#include "vm/runtime/stack_walk.h"

namespace winnow::vm {

// Records the thread's frames in the throwable. It raises nothing: on a full heap there is just no backtrace.
void fill_in_backtrace(JavaThread& thread, Handle throwable);

// For errors made ahead of need: room for a short backtrace, and filling that in with no safepoint.
void reserve_backtrace(JavaThread& thread, Handle throwable);
void fill_in_reserved_backtrace(JavaThread& thread, Object* throwable);

// The frame that made the throwable; nothing if that was hidden or there is no backtrace. No safepoint.
std::optional<StackFrame> throwing_frame(JavaThread& thread, Object* throwable);

// A StackTraceElement[] of all these frames. The caller keeps their classes alive, with handles to their mirrors.
Object* new_stack_trace(JavaThread& thread, std::span<const StackFrame> frames);

// Fills in a blank StackTraceElement.
void describe_frame(JavaThread& thread, Handle element, StackFrame frame);

}  // namespace winnow::vm
