#include "gc/kit/remembered_set.h"

#include "gc/kit/slots.h"

namespace winnow::gc {

void RememberedSet::consume(std::span<Slot*> slots) {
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
