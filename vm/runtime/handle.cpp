#include "vm/runtime/handle.h"

#include <iterator>
#include <utility>

namespace winnow::vm {

// Chunks are kept once made, so a scope that straddles two allocates only once.
struct HandleArea::Chunk {
  static constexpr size_t kRoots = 255;
  static Chunk* ending_at(Object** limit) { return reinterpret_cast<Chunk*>(limit - kRoots); }

  Object* roots[kRoots];
  Chunk* next = nullptr;
};

HandleArea::~HandleArea() {
  while (first_ != nullptr) delete std::exchange(first_, first_->next);
}

void HandleArea::grow() {
  Chunk*& next = now_.limit == nullptr ? first_ : Chunk::ending_at(now_.limit)->next;
  if (next == nullptr) next = new Chunk;
  now_ = {std::begin(next->roots), std::end(next->roots)};
}

void HandleArea::for_each(FunctionRef<void(Object**)> visit) {
  if (now_.limit == nullptr) return;
  for (Chunk* chunk = first_;; chunk = chunk->next) {
    const bool is_last = std::end(chunk->roots) == now_.limit;
    for (Object** root = chunk->roots; root != (is_last ? now_.top : std::end(chunk->roots)); ++root) visit(root);
    if (is_last) return;
  }
}

}  // namespace winnow::vm
