#include "gc/kit/work_stealing.h"

#include <utility>

#include "gc/kit/topology.h"
#include "gc/telemetry/work.h"
#include "support/futex.h"

namespace winnow::gc {
namespace {

constexpr size_t kWorthwhileSteps = 256;
constexpr size_t kLongestOfferInterval = size_t{1} << 16;
constexpr unsigned kSpinTurns = 2000;

}  // namespace

void WorkStealing::offer_if_wanted(unsigned worker, WorkStack& stack, size_t steps) {
  Mailbox& mailbox = mailboxes_[worker];
  mailbox.steps_since_theft += steps;
  mailbox.steps_since_offer += steps;
  if (active_.load(kRelaxed) >= mailboxes_.size() || !stack.has_at_least(2) || mailbox.full.load(kRelaxed) ||
      mailbox.steps_since_offer < offer_interval_.load(kRelaxed)) {
    return;
  }
  mailbox.steps_since_offer = 0;
  {
    const Locked locked(mailbox.mutex);
    mailbox.work = stack.take_older_half();
    mailbox.numa_node.store(current_numa_node(), kRelaxed);
    mailbox.full.store(true, kSeqCst);
  }
  if (sleepers_.load(kSeqCst) != 0) {
    signal_.fetch_add(1, kSeqCst);
    futex_wake_one(signal_);
  }
}

bool WorkStealing::take(Mailbox& mailbox, WorkStack& stack) {
  if (!mailbox.full.load(kSeqCst)) return false;
  const Locked locked(mailbox.mutex);
  stack.add(std::exchange(mailbox.work, {}));
  return mailbox.full.exchange(false, kSeqCst);
}

WorkStealing::Mailbox* WorkStealing::full_mailbox(unsigned thief) {
  Mailbox* remote = nullptr;
  for (size_t distance = 1; distance < mailboxes_.size(); ++distance) {
    Mailbox& mailbox = mailboxes_[(thief + distance) % mailboxes_.size()];
    if (!mailbox.full.load(kSeqCst)) continue;
    if (mailbox.numa_node.load(kRelaxed) == current_numa_node()) return &mailbox;
    if (remote == nullptr) remote = &mailbox;
  }
  return remote;
}

void WorkStealing::turn_idle() {
  if (active_.fetch_sub(1, kSeqCst) == 1 && sleepers_.load(kSeqCst) != 0) {
    signal_.fetch_add(1, kSeqCst);
    futex_wake_all(signal_);
  }
}

void WorkStealing::await_offer_or_end(unsigned worker) {
  const Idle idle;
  const auto has_news = [&] { return active_.load(kSeqCst) == 0 || full_mailbox(worker) != nullptr; };
  if (spin_until(kSpinTurns / (mailboxes_.size() - 1) + 1, has_news)) return;
  const uint32_t signal = signal_.load(kSeqCst);
  sleepers_.fetch_add(1, kSeqCst);
  if (!has_news()) futex_wait(signal_, signal);
  sleepers_.fetch_sub(1, kSeqCst);
}

bool WorkStealing::find_work(unsigned worker, WorkStack& stack) {
  Mailbox& own = mailboxes_[worker];
  if (take(own, stack)) return true;
  const size_t longer = std::min(2 * offer_interval_.load(kRelaxed) + kWorthwhileSteps, kLongestOfferInterval);
  offer_interval_.store(own.steps_since_theft < kWorthwhileSteps ? longer : 0, kRelaxed);
  own.steps_since_theft = 0;
  turn_idle();
  while (active_.load(kSeqCst) != 0) {
    if (Mailbox* victim = full_mailbox(worker)) {
      join();
      if (take(*victim, stack)) {
        count_steal();
        return true;
      }
      turn_idle();
    } else {
      await_offer_or_end(worker);
    }
  }
  return false;
}

void WorkStealing::leave(unsigned worker, WorkStack& stack) {
  take(mailboxes_[worker], stack);
  turn_idle();
}

}  // namespace winnow::gc
