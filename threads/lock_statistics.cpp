#include "threads/lock_statistics.h"

#include <array>

#include "support/counter.h"
#include "support/options.h"
#include "threads/thread_record.h"

namespace winnow {
namespace {

Option<bool> lock_statistics{"LockStatistics", false, "Count biased, thin and inflated lock acquisitions"};

// The indices of LockStack::acquisitions.
enum Acquisition : uint8_t { kBiased, kThin, kInflated };

template <Acquisition kKind>
int64_t in_live_threads() {
  int64_t total = 0;
  ThreadRecord::for_each([&](ThreadRecord& record) {
    const Locked guard(record.mutex);
    if (record.thread != nullptr) total += record.thread->locks.acquisitions[kKind].load(kRelaxed);
  });
  return total;
}

// They register on first use, so that the statistics file shows no zero that was never counted.
std::array<Counter, 3>& totals() {
  static std::array<Counter, 3> counters{Counter("locks.biased_acquisitions", in_live_threads<kBiased>),
                                         Counter("locks.thin_acquisitions", in_live_threads<kThin>),
                                         Counter("locks.inflated_acquisitions", in_live_threads<kInflated>)};
  return counters;
}

}  // namespace

void initialize_lock_statistics() {
  counting_acquisitions = *lock_statistics;
  if (counting_acquisitions) totals();
}

void keep_lock_statistics(Thread& thread) {
  if (!counting_acquisitions) return;
  for (size_t kind = 0; kind < totals().size(); kind++) {
    totals()[kind].add(thread.locks.acquisitions[kind].exchange(0, kRelaxed));
  }
}

}  // namespace winnow
