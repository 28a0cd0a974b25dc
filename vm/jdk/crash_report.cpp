// The process may be in any state here. So the report avoids malloc and locks, prints its safest parts first, skips
// a part that crashes in turn, and gives up after a few seconds.

#include "vm/jdk/crash_report.h"

#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>

#include "gc/api/heap.h"
#include "support/check.h"
#include "vm/jdk/arguments.h"
#include "vm/runtime/class.h"
#include "vm/runtime/stack_walk.h"

namespace winnow::vm {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
constexpr unsigned kSecondsToReport = 10;
constexpr int kMostFrames = 64;

Atomic<pid_t> reporting_thread;
sigjmp_buf next_part;

template <class... Values>
void say(fmt::format_string<Values...> format, Values&&... values) {
  std::array<char, 1024> line;
  const size_t size = fmt::format_to_n(line.data(), line.size(), format, std::forward<Values>(values)...).size;
  std::ignore = write(STDERR_FILENO, line.data(), std::min(size, line.size()));
}

void print_state() {
  const std::string_view phase = gc::current_phase();
  say("# GC phase: {}\n# Options:", phase.empty() ? "none" : phase);
  for (const std::string& option : arguments().given) say(" {}", option);
  say("\n");
}

void print_native_stack() {
  std::array<void*, kMostFrames> frames{};
  say("\nNative frames (addr2line -f -C -e FILE OFFSET names them):\n");
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), kMostFrames), STDERR_FILENO);
}

void print_java_stack() {
  if (Thread::current() == nullptr) return say("\nThis is not a Java thread.\n");
  say("\nJava frames:\n");
  int count = 0;
  walk_stack(JavaThread::current(), [&](const StackFrame& frame) {
    const Method& method = *frame.method;
    say("\tat {}.{}{}", method.holder->name, method.name, method.descriptor);
    method.is_native() ? say(" (native)\n") : say(" (bci {}, line {})\n", frame.bci, method.line_number(frame.bci));
    return ++count < kMostFrames;
  });
}

void print_part(void (*part)()) {
  if (sigsetjmp(next_part, 1) == 0) {
    part();
  } else {
    say("\n(This part of the report crashed.)\n");
  }
}

void report_and_abort(int signal, siginfo_t* info, void* /*context*/) {
  pid_t first = 0;
  if (!reporting_thread.compare_exchange(first, gettid(), kAcqRel)) {
    if (first == gettid()) siglongjmp(next_part, 1);
    for (;;) pause();
  }
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsToReport);

  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  say("#\n# Winnow has crashed: SIG{}", sigabbrev_np(signal));
  if (info->si_code > 0) say(" at address {}", info->si_addr);
  say(" in thread \"{}\" ({})\n", name.data(), gettid());
  for (void (*part)() : {print_state, print_native_stack, print_java_stack}) print_part(part);

  if (arguments().abort_hook != nullptr) arguments().abort_hook();
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace

// A failed check aborts, and so comes here too.
void install_crash_handlers() {
  struct sigaction action{};
  action.sa_sigaction = report_and_abort;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (const int signal : kCrashSignals) sigaction(signal, &action, nullptr);
}

CrashStack::CrashStack() {
  constexpr size_t kSize = 64 * kKiB;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0) return;
  memory_ = std::make_unique_for_overwrite<char[]>(kSize);
  stack = {.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kSize};
  sigaltstack(&stack, nullptr);
}

CrashStack::~CrashStack() {
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  if (memory_ != nullptr) sigaltstack(&none, nullptr);
}

bool is_crash_signal(int signal) { return std::ranges::contains(kCrashSignals, signal); }

}  // namespace winnow::vm
