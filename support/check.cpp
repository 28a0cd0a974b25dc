#include "support/check.h"

#include <cstdio>
#include <cstdlib>

#include "support/atomic.h"

namespace winnow {
namespace {

Atomic<void (*)()> crash_reporter;

}  // namespace

void fail_at(const char* file, int line, std::string_view message) {
  std::fflush(stdout);
  fmt::print(stderr, "Winnow internal error at {}:{}: {}\n", file, line, message);
  // Taking the reporter keeps a check that fails inside it from recursing.
  if (auto* reporter = crash_reporter.exchange(nullptr, kAcqRel)) reporter();
  std::abort();
}

void set_crash_reporter(void (*reporter)()) { crash_reporter.store(reporter, kRelease); }

void exit_with_error(std::string_view message) {
  std::fflush(nullptr);
  fmt::print(stderr, "Error: {}\n", message);
  // Other threads may be running, so static destructors must not.
  std::_Exit(1);
}

}  // namespace winnow
