// References that a collection has cleared or found due for finalization, until the host takes them.
#pragma once

#include <span>
#include <vector>

#include "memory/object.h"
#include "threads/mutex.h"

namespace winnow::gc {

class PendingReferences {
 public:
  void add(std::span<Object* const> references) {
    const Locked locked(mutex_);
    references_.insert(references_.end(), references.begin(), references.end());
  }

  bool empty() {
    const Locked locked(mutex_);
    return references_.empty();
  }

  Object* take() {
    const Locked locked(mutex_);
    if (references_.empty()) return nullptr;
    Object* reference = references_.back();
    references_.pop_back();
    return reference;
  }

  // They are strong roots. The world is stopped.
  std::span<Object*> roots() { return references_; }

 private:
  Mutex mutex_;
  std::vector<Object*> references_;
};

PendingReferences& pending_references();

}  // namespace winnow::gc
