// What the VM prints when it, or native code, crashes.
#pragma once

#include <memory>

namespace winnow::vm {

void install_crash_handlers();
bool is_crash_signal(int signal);

// Where the calling thread runs the report, for as long as this lives: native code may have overrun its own stack.
class CrashStack {
 public:
  CrashStack();
  ~CrashStack();
  CrashStack(const CrashStack&) = delete;
  CrashStack& operator=(const CrashStack&) = delete;

 private:
  std::unique_ptr<char[]> memory_;  // null if the thread already had such a stack
};

}  // namespace winnow::vm
