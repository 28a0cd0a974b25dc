#include "support/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

#include "support/machine.h"

namespace winnow {
namespace {

// Returns zero or an error number.
int futex(const Atomic<uint32_t>& word, int operation, uint32_t value, const timespec* deadline) {
  const int saved = errno;
  const long result = syscall(SYS_futex, &word, operation, value, deadline, nullptr, FUTEX_BITSET_MATCH_ANY);
  const int error = result < 0 ? errno : 0;
  errno = saved;
  return error;
}

}  // namespace

bool futex_wait(const Atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline) {
  constexpr Nanoseconds kSecond = 1'000'000'000;
  const timespec time{.tv_sec = deadline / kSecond, .tv_nsec = deadline % kSecond};
  return futex(word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == kNoDeadline ? nullptr : &time) != ETIMEDOUT;
}

void futex_wake_one(const Atomic<uint32_t>& word) { futex(word, FUTEX_WAKE_PRIVATE, 1, nullptr); }
void futex_wake_all(const Atomic<uint32_t>& word) { futex(word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr); }

bool spinning_can_help() { return available_processors() > 1; }

}  // namespace winnow
