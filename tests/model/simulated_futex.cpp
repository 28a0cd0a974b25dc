#include "tests/model/simulated_futex.h"

#include <utility>

namespace winnow {

using model::sleep_of;
using model::thread_count;

bool futex_wait(const Atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline) {
  if (word.load(kRelaxed) != expected) return true;
  model::own_sleep() = {&word, deadline};
  model::suspend();
  return std::exchange(model::own_sleep(), {}).word == nullptr;
}

void futex_wake_one(const Atomic<uint32_t>& word) {
  model::yield();
  int sleepers = 0;
  for (int thread = 0; thread < thread_count(); thread++) sleepers += sleep_of(thread).word == &word ? 1 : 0;
  int to_skip = sleepers > 1 ? model::choose(sleepers) : 0;
  for (int thread = 0; thread < thread_count(); thread++) {
    if (sleep_of(thread).word == &word && to_skip-- == 0) sleep_of(thread).word = nullptr;
  }
}

void futex_wake_all(const Atomic<uint32_t>& word) {
  model::yield();
  for (int thread = 0; thread < thread_count(); thread++) {
    if (sleep_of(thread).word == &word) sleep_of(thread).word = nullptr;
  }
}

}  // namespace winnow
