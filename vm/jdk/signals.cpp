// A handler only counts its signal and posts a semaphore. The Signal Dispatcher thread does the rest.

#include "vm/jdk/signals.h"

#include <fmt/core.h>
#include <semaphore.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/options.h"
#include "threads/mutex.h"
#include "vm/jdk/crash_report.h"
#include "vm/jdk/thread_dump.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/jni_entry.h"

namespace winnow::vm {
namespace {

Option<bool> reduce_signal_usage{"ReduceSignalUsage", false, "Leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone (-Xrs)"};

BootMethod dispatch_signal{"jdk/internal/misc/Signal", "dispatch", "(I)V"};

// jdk.internal.misc.Signal's codes, beside SIG_DFL and SIG_IGN.
constexpr intptr_t kJavaHandler = 2;
constexpr intptr_t kRefused = -1;

sem_t arrivals;
std::array<Atomic<uint32_t>, NSIG> pending;

void count_signal(int signal) {
  const int saved = errno;
  pending[signal].fetch_add(1, kRelease);
  sem_post(&arrivals);
  errno = saved;
}

sighandler_t handler_of(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

bool ends_the_process(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

void dispatch_signals(JavaThread& thread) {
  for (;;) {
    while_safe([] { sem_wait(&arrivals); });
    for (int signal = 1; signal < NSIG; ++signal) {
      for (uint32_t count = pending[signal].exchange(0, kAcquire); count > 0; --count) {
        const HandleScope scope(thread);
        if (signal == SIGQUIT) {
          print_thread_dump(thread);
        } else {
          dispatch_signal.call(thread, signal);
        }
        if (const Object* exception = thread.take_exception()) {
          fmt::print(stderr, "Warning: {} while dispatching SIG{}\n", class_of(exception).external_name(),
                     sigabbrev_np(signal));
        }
      }
    }
  }
}

}  // namespace

void install_signal_handlers() {
  sem_init(&arrivals, 0, 0);
  // A failed write is to be an IOException. Unlike SIG_IGN, a handler does not pass to child processes.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (handler_of(signal) == SIG_DFL) std::signal(signal, [](int) {});
  }
  if (*reduce_signal_usage) return;
  std::signal(SIGQUIT, count_signal);
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&wanted, signal);
  pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
}

void start_signal_dispatcher(JavaThread& thread) { start_system_thread(thread, "Signal Dispatcher", dispatch_signals); }

// Returns the handler that it replaced.
JVM_EXPORT intptr_t JVM_RegisterSignal(jint signal, intptr_t handler) {
  if (signal == SIGQUIT || (is_crash_signal(signal) && signal != SIGABRT)) return kRefused;
  if (ends_the_process(signal)) {
    if (*reduce_signal_usage) return kRefused;
    if (handler_of(signal) == SIG_IGN) return reinterpret_cast<intptr_t>(SIG_IGN);  // as under nohup
  }
  const sighandler_t old =
      std::signal(signal, handler == kJavaHandler ? count_signal : reinterpret_cast<sighandler_t>(handler));
  if (old == SIG_ERR) return kRefused;
  return old == count_signal ? kJavaHandler : reinterpret_cast<intptr_t>(old);
}

JVM_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if (ends_the_process(signal) && (*reduce_signal_usage || handler_of(signal) == SIG_IGN)) return JNI_FALSE;
  return std::raise(signal) == 0;
}

JVM_EXPORT jint JVM_FindSignal(const char* name) {
  if (std::strcmp(name, "IO") == 0) return SIGIO;  // which the C library calls POLL
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* known = sigabbrev_np(signal);
    if (known != nullptr && std::strcmp(name, known) == 0) return signal;
  }
  return -1;
}

}  // namespace winnow::vm
