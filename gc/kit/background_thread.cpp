#include "gc/kit/background_thread.h"

#include <pthread.h>

#include "support/futex.h"

namespace winnow::gc {

void BackgroundThread::run() {
  pthread_setname_np(pthread_self(), "GC Concurrent");
  using Next = BackgroundWork::Next;
  for (uint32_t signal = signal_.load(kAcquire); !is_stopped(); signal = signal_.load(kAcquire)) {
    Next next = Next::kSleep;
    if (!interrupt_.load(kRelaxed)) {
      const Locked locked(mutex_);
      next = work_.work(interrupt_);
    }
    if (next == Next::kSynchronize) work_.synchronize();
    if (next == Next::kSleep) futex_wait(signal_, signal);
  }
}

void BackgroundThread::wake() {
  signal_.fetch_add(1, kRelease);
  futex_wake_one(signal_);
}

void BackgroundThread::suspend() {
  interrupt_.store(true, kRelaxed);
  mutex_.lock();
}

void BackgroundThread::resume(bool has_work) {
  interrupt_.store(false, kRelaxed);
  if (has_work && !thread_.joinable() && !is_stopped()) thread_ = std::thread([this] { run(); });
  mutex_.unlock();
  if (has_work) wake();
}

void BackgroundThread::stop() {
  stopped_.store(true, kRelaxed);
  while_safe([this] {
    suspend();
    std::thread thread = std::move(thread_);
    mutex_.unlock();
    wake();
    if (thread.joinable()) thread.join();
  });
}

}  // namespace winnow::gc
