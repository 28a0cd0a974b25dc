// References that a collection has cleared or found due for finalization, until the host takes them.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "memory/object.h"
#include "support/function_ref.h"
#include "support/futex.h"
#include "threads/mutex.h"

namespace winnow::gc {

class PendingReferences {
 public:
  void add(std::span<Object* const> references) {
    const Locked locked(mutex_);
    references_.append_range(references);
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

  std::vector<Object*> take_all() {
    const Locked locked(mutex_);
    return std::exchange(references_, {});
  }

  std::vector<Object*> copy() {
    const Locked locked(mutex_);
    return references_;
  }

  // Each pause ends in this, and so must any concurrent work that adds references.
  void announce() {
    if (empty()) return;
    announcements_.fetch_add(1, kRelease);
    futex_wake_all(announcements_);
  }

  void await(FunctionRef<bool()> is_done) const {
    for (uint32_t seen = announcements_.load(kAcquire); !is_done(); seen = announcements_.load(kAcquire)) {
      futex_wait(announcements_, seen);
    }
  }

  // They are strong roots. The world is stopped.
  std::span<Object*> roots() { return references_; }

 private:
  Mutex mutex_;
  std::vector<Object*> references_;
  Atomic<uint32_t> announcements_;
};

PendingReferences& pending_references();

}  // namespace winnow::gc
