#include "threads/thread_record.h"

#include "support/check.h"
#include "support/pages.h"

namespace winnow {
namespace {

constexpr size_t kNumberCount = size_t{1} << kThreadNumberBits;

// Guards these three. An entry of `records` never changes once it is set, and whoever has learnt a number, from a
// lock word, may read its entry freely. Pages past the highest number stay untouched.
Mutex records_mutex;
ThreadRecord** records = nullptr;
uint32_t highest_number = 0;
ThreadRecord* first_free = nullptr;

}  // namespace

ThreadRecord& ThreadRecord::acquire() {
  const Locked guard(records_mutex);
  if (first_free != nullptr) return *std::exchange(first_free, first_free->next_free);
  if (highest_number + 1 == kNumberCount) WINNOW_FATAL("more than {} threads are alive", highest_number);
  if (records == nullptr) records = static_cast<ThreadRecord**>(reserve_zeroed(kNumberCount * sizeof(void*)));
  auto* record = new ThreadRecord;
  record->number = ++highest_number;
  records[record->number] = record;
  return *record;
}

void ThreadRecord::release() {
  const Locked guard(records_mutex);
  next_free = std::exchange(first_free, this);
}

ThreadRecord& ThreadRecord::with_number(uint32_t number) { return *records[number]; }

void ThreadRecord::for_each(FunctionRef<void(ThreadRecord&)> visit) {
  const Locked guard(records_mutex);
  for (uint32_t number = 1; number <= highest_number; number++) visit(*records[number]);
}

}  // namespace winnow
