// Work stealing with private stacks (Acar, Charguéraud and Rainey, 2013), and termination.
//
// A worker pushes and pops without synchronising. Now and then it looks for idle workers, and if there are any,
// it offers the older half of its stack in its mailbox, from which any of them may steal.
//
// Invariant: all work is held by *active* workers, in their stacks and mailboxes. A worker turns idle only with
// both empty, and turns active before it steals. So the phase is over once no worker is active, however many
// have joined. The count and the mailboxes' flags are sequentially consistent, which orders an offer before its
// owner's test for sleepers, and a sleeper's announcement before its last look at the mailboxes.
#pragma once

#include <vector>

#include "gc/kit/work_stack.h"
#include "support/bits.h"
#include "threads/mutex.h"

namespace winnow::gc {

class WorkStealing {
 public:
  // Worker 0 starts active. Each other one calls `join`.
  explicit WorkStealing(unsigned workers) : mailboxes_(workers) {}
  void join() { active_.fetch_add(1, kSeqCst); }

  // Called by an active worker, after each `steps` of work.
  void offer_if_wanted(unsigned worker, WorkStack& stack, size_t steps);
  // If so, no other worker can get work until this one offers some, and it has seen all that they did.
  bool is_only_one_active(unsigned worker) const {
    return !mailboxes_[worker].full.load(kSeqCst) && active_.load(kSeqCst) == 1;
  }

  // Refills an empty stack, or returns false at the end of the phase.
  bool find_work(unsigned worker, WorkStack& stack);
  // Quits the phase early. The worker keeps its work.
  void leave(unsigned worker, WorkStack& stack);

 private:
  struct alignas(kCacheLineSize) Mailbox {
    Atomic<bool> full;
    Atomic<unsigned> numa_node;  // of the owner, when it made the offer
    Mutex mutex;
    WorkStack::Segments work;
    // Only the owner touches these.
    alignas(kCacheLineSize) size_t steps_since_offer = 0;
    size_t steps_since_theft = 0;
  };

  static bool take(Mailbox& mailbox, WorkStack& stack);
  // One on the thief's NUMA node, if there is a choice.
  Mailbox* full_mailbox(unsigned thief);
  void turn_idle();
  void await_offer_or_end(unsigned worker);

  std::vector<Mailbox> mailboxes_;
  Atomic<unsigned> active_{1};
  // Steps between one worker's offers. It grows while thieves find little, as beside a linked list.
  Atomic<size_t> offer_interval_;
  Atomic<unsigned> sleepers_;
  Atomic<uint32_t> signal_;
};

}  // namespace winnow::gc
