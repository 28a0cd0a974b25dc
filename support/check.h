// Internal invariants. A failed check is a bug in Winnow, never the user's mistake.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace winnow {

// Prints the message, runs the crash reporter if one is set, and aborts.
[[noreturn, gnu::cold]] void fail_at(const char* file, int line, std::string_view message);
void set_crash_reporter(void (*reporter)());

// Ends the run with status 1 because of something that the user can mend, such as an impossible option.
[[noreturn, gnu::cold]] void exit_with_error(std::string_view message);

}  // namespace winnow

#define WINNOW_FATAL(...) ::winnow::fail_at(__FILE__, __LINE__, ::fmt::format(__VA_ARGS__))

// Stays in release builds.
#define WINNOW_CHECK(condition) \
  (__builtin_expect(!(condition), 0) ? ::winnow::fail_at(__FILE__, __LINE__, "check failed: " #condition) : void())

// For hot paths: evaluated only in builds with WINNOW_DEBUG_CHECKS.
#define WINNOW_DCHECK(condition) WINNOW_CHECK(!WINNOW_DEBUG_CHECKS || (condition))
