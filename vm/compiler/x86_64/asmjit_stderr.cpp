// Debian's asmjit archive is not built for shared objects, and its one unfit relocation is to `stderr`. The link
// wraps that symbol, and this is the library's own copy.
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses the names.
extern "C" {
extern __attribute__((visibility("default"))) FILE* __real_stderr;
FILE* __wrap_stderr = __real_stderr;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
