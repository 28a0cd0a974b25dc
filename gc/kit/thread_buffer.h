// A sequential store buffer: a barrier appends words to its thread's own, and a full one goes to a consumer.
#pragma once

#include <new>
#include <span>
#include <utility>

#include "gc/kit/barriers.h"
#include "gc/telemetry/mutator_costs.h"

namespace winnow::gc {

// Its only state is a cursor, in Thread::collector_words[kWord]: a buffer is aligned to its size. The consumer has a
// method `consume(std::span<Entry>)`, which several threads may call at once.
template <class Consumer, class Entry, size_t kWord>
class ThreadBuffer {
 public:
  static constexpr size_t kLength = 512;

  static void attach(Thread& thread) { cursor(thread) = reinterpret_cast<uintptr_t>(operator new(kBytes, kAlignment)); }
  static void detach(Thread& thread, Consumer& consumer) {
    flush(thread, consumer);
    operator delete(reinterpret_cast<void*>(std::exchange(cursor(thread), 0)), kAlignment);
  }

  static bool is_attached(Thread& thread) { return cursor(thread) != 0; }

  // Empties the buffer of the calling thread, or of a stopped one, which need not have a buffer yet.
  static void flush(Thread& thread, Consumer& consumer) {
    const uintptr_t end = std::exchange(cursor(thread), align_down(cursor(thread), kBytes));
    add_to_own(thread.logged_entries, (end - cursor(thread)) / sizeof(uintptr_t));
    if (end != cursor(thread))
      consumer.consume({reinterpret_cast<Entry*>(cursor(thread)), reinterpret_cast<Entry*>(end)});
  }

  template <class Ops, class Word>
  static void log(Ops& ops, Consumer& consumer, Word entry) {
    const Word cursor = ops.thread() + thread_word_offset(kWord);
    const Word place = ops.load64(cursor);
    ops.store64(place, entry);
    const Word next = place + sizeof(uintptr_t);
    ops.store64(cursor, next);
    ops.rarely((next & (kBytes - 1)) == 0,
               [&] { ops.call(&flush_full, ops.thread(), reinterpret_cast<uintptr_t>(&consumer)); });
  }

 private:
  static constexpr size_t kBytes = kLength * sizeof(uintptr_t);
  static constexpr std::align_val_t kAlignment{kBytes};

  static uintptr_t& cursor(Thread& thread) { return thread.collector_words[kWord]; }

  static void flush_full(uintptr_t address, uintptr_t consumer) {
    Thread& thread = *reinterpret_cast<Thread*>(address);
    const Assist assist(thread);
    add_to_own(thread.logged_entries, kLength);
    const uintptr_t start = cursor(thread) -= kBytes;
    reinterpret_cast<Consumer*>(consumer)->consume({reinterpret_cast<Entry*>(start), kLength});
  }
};

}  // namespace winnow::gc
