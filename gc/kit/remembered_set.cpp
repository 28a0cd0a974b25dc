#include "gc/kit/remembered_set.h"

#include <new>

#include "gc/kit/slots.h"

namespace winnow::gc {
namespace {

constexpr std::align_val_t kBufferAlignment{RememberedSet::kBufferBytes};

uintptr_t& cursor_of(Thread& thread) { return thread.collector_words[RememberedSet::kCursorWord]; }

}  // namespace

void RememberedSet::attach(Thread& thread) {
  cursor_of(thread) = reinterpret_cast<uintptr_t>(operator new(kBufferBytes, kBufferAlignment));
}

void RememberedSet::detach(Thread& thread) {
  flush(thread);
  operator delete(reinterpret_cast<void*>(std::exchange(cursor_of(thread), 0)), kBufferAlignment);
}

void RememberedSet::flush(Thread& thread) {
  const uintptr_t end = std::exchange(cursor_of(thread), align_down(cursor_of(thread), kBufferBytes));
  sort({reinterpret_cast<Slot**>(cursor_of(thread)), reinterpret_cast<Slot**>(end)});
}

void RememberedSet::flush_full_buffer(uintptr_t self, uintptr_t thread) {
  uintptr_t& cursor = cursor_of(*reinterpret_cast<Thread*>(thread));
  cursor -= kBufferBytes;
  reinterpret_cast<RememberedSet*>(self)->sort({reinterpret_cast<Slot**>(cursor), kBufferBytes / sizeof(Slot*)});
}

void RememberedSet::sort(std::span<Slot*> slots) {
  for (const Slot* slot : slots) young.prefetch(slot);
  size_t watched = 0;
  for (Slot* slot : slots) {
    const BlockKind kind = kinds[read_slot(slot)];
    if (kind == BlockKind::kYoung && !young.contains(slot)) young.add(slot);
    if (kind == BlockKind::kWatched) slots[watched++] = slot;
  }
  if (watched != 0) watcher->record(slots.first(watched));
}

}  // namespace winnow::gc
