#include "vm/jdk/shutdown.h"

#include <unistd.h>

#include <cstdlib>

#include "gc/api/heap.h"
#include "threads/mutex.h"
#include "vm/jdk/arguments.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/jni_entry.h"

// The compiler's and the collector's threads may outlive `exit`, so the VM's static objects are never destroyed.
// libjvm.so is linked with --wrap=__cxa_atexit, which sends their registrations here.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

namespace winnow::vm {
namespace {

BootMethod run_shutdown_hooks{"java/lang/Shutdown", "shutdown", "()V"};

// Only the first caller returns.
void stop_for_good() {
  static Atomic<bool> is_stopping;
  if (is_stopping.exchange(true, kAcqRel)) {
    while_safe([] {
      for (;;) pause();
    });
  }
  gc::finish_heap();
  static const StoppedWorld world;
}

}  // namespace

void halt(int status) {
  stop_for_good();
  // A library's exit handlers may still make JNI calls.
  JavaThread::current().become_safe();
  if (arguments().exit_hook != nullptr) arguments().exit_hook(status);
  std::exit(status);
}

void shut_down(ThreadPeer& peer) {
  JavaThread& thread = peer.thread;
  await_other_threads(peer);
  thread.take_exception();
  // With a full heap there may be no java.lang.Thread for the hooks to run on.
  if (peer.object_cell != nullptr) run_shutdown_hooks.call(thread);
  thread.take_exception();
  end_thread(peer);
  stop_for_good();
}

// HotSpot writes its class archive here.
JVM_EXPORT void JVM_BeforeHalt() {}

JVM_EXPORT void JVM_Halt(jint status) {
  const JniEntry entry;
  halt(status);
}

}  // namespace winnow::vm
