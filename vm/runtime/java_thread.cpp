#include "vm/runtime/java_thread.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "gc/api/heap.h"
#include "support/check.h"

namespace winnow::vm {
namespace {

// The interpreter checks only where a frame starts, and a side exit does not check at all. This leaves room for
// the largest frame; untouched, it costs only address space.
constexpr size_t kRegisterStackSlack = 640 * kKiB;

uintptr_t lowest_stack_address() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  WINNOW_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest);
}

}  // namespace

JavaThread::~JavaThread() {
  if (register_stack != nullptr) munmap(register_stack, register_stack_bytes);
}

bool JavaThread::map_register_stack(size_t stack_size) {
  register_stack_bytes = stack_size + kRegisterStackSlack;
  void* memory =
      mmap(nullptr, register_stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  register_stack = memory != MAP_FAILED ? static_cast<Value*>(memory) : nullptr;
  return register_stack != nullptr;
}

void JavaThread::start(size_t stack_size) {
  native_stack_base = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const size_t available = native_stack_base - lowest_stack_address();
  // A thread that native code made may be too small for the whole reserve.
  stack_budget = std::min(stack_size, available - std::min(kStackReserve, available / 2));

  if (register_stack == nullptr && !map_register_stack(stack_budget)) {
    exit_with_error(fmt::format("Could not map a thread's stack: {}", std::strerror(errno)));
  }

  attach();
  set_stack_limit(native_stack_base - stack_budget);
  gc::attach_mutator(*this);
}

void JavaThread::finish() {
  gc::detach_mutator(*this);
  detach();
}

}  // namespace winnow::vm
