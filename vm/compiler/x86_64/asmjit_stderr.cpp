// Debian's libasmjit.a reads `stderr` in a way that a shared object cannot. Linking with --wrap=stderr points it at
// this hidden copy.

#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
extern FILE* __real_stderr;
// Set before the other static objects, which may fail and print.
FILE* __wrap_stderr;
[[gnu::constructor(101)]] static void copy_stderr() { __wrap_stderr = __real_stderr; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
