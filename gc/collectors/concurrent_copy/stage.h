// How far a thread has come in the cycle. Only a handshake with it, or a pause, changes that.
#pragma once

#include "gc/kit/snapshot.h"

namespace winnow::gc {

enum class Stage : uint8_t {
  kIdle,
  kSnooping,    // it logs what it overwrites, and also what it stores, since its roots are still to be scanned
  kMarking,     // it logs what it overwrites
  kClearing,    // the marks are final, and its weak loads give null for an unmarked object
  kRelocating,  // slots may still hold old addresses
};

constexpr size_t kStageWord = kFirstFreeThreadWord + 2;

inline Stage stage_of(const Thread& thread) { return static_cast<Stage>(thread.collector_words[kStageWord]); }

// A thread that has no buffer is on its way out, and stays idle.
inline void set_stage(Thread& thread, Stage stage) {
  if (!SnapshotQueue::Buffer::is_attached(thread)) stage = Stage::kIdle;
  thread.collector_words[kStageWord] = static_cast<uintptr_t>(stage);
  thread.collector_words[SnapshotQueue::kActiveWord] = stage == Stage::kSnooping || stage == Stage::kMarking ? 1 : 0;
}

template <class Ops>
auto is_in_stage(Ops& ops, Stage stage) {
  return ops.load64(ops.thread() + thread_word_offset(kStageWord)) == static_cast<uintptr_t>(stage);
}

}  // namespace winnow::gc
