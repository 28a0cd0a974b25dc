// Mutators and objects without a heap.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "support/counter.h"
#include "support/options.h"
#include "threads/lock_word.h"
#include "threads/locking.h"
#include "threads/safepoint.h"

namespace winnow {

// Runs `body` on an attached thread of its own. The destructor joins, safe.
class Mutator {
 public:
  explicit Mutator(std::function<void(Thread&)> body)
      : runner_([this, body = std::move(body)] {
          thread.attach();
          body(thread);
          thread.detach();
        }) {}
  ~Mutator() {
    while_safe([this] { runner_.join(); });
  }

  Thread thread;

 private:
  std::thread runner_;
};

inline void run_mutator(std::function<void(Thread&)> body) { const Mutator mutator(std::move(body)); }

inline void run_mutators(int count, const std::function<void(Thread&, int)>& body) {
  std::deque<Mutator> mutators;
  for (int index = 0; index < count; index++)
    mutators.emplace_back([&, index](Thread& thread) { body(thread, index); });
}

// The caller stays running, and polls.
template <class Condition>
void poll_until(Thread& thread, Condition condition) {
  while (!condition()) {
    thread.poll();
    std::this_thread::yield();
  }
}

inline int64_t counter(std::string_view name) {
  for (const Counter* counter : all_counters()) {
    if (counter->name() == name) return counter->value();
  }
  ADD_FAILURE() << "no counter " << name;
  return 0;
}

inline constexpr auto kNeverInterrupted = [] { return false; };

// The test runs on the attached thread `self`. Its parameter is the locking mode.
class LockingTest : public testing::TestWithParam<std::string> {
 protected:
  static constexpr uint32_t kCollectorBits = 0x2a;

  struct Cell {
    uint64_t header;
    int64_t value;  // plain, so that ThreadSanitizer checks the lock that guards it
  };

  LockingTest() {
    EXPECT_EQ(set_option("Locking=" + GetParam()), "");
    initialize_locking();
    headers_change_concurrently = false;
    self.attach();
  }
  ~LockingTest() override {
    {
      const StoppedWorld world;
      sweep_monitors([](Object*) -> Object* { return nullptr; });
    }
    self.detach();
    free_low(shape_, sizeof(Shape));
  }

  // For one thread at a time.
  Object* new_object() {
    cells_.push_back({Header(low_address(shape_), kCollectorBits).bits(), 0});
    return reinterpret_cast<Object*>(&cells_.back());
  }
  static int64_t& value(Object* object) { return object->field<int64_t>(offsetof(Cell, value)); }
  static uint32_t state(const Object* object) { return lock_word::state(lock_word::load(object)); }

  static void increment(Thread& thread, Object* object) {
    lock(thread, object);
    value(object)++;
    EXPECT_TRUE(unlock(thread, object));
  }

  Thread self;

 private:
  Shape* shape_ = new (allocate_low(sizeof(Shape))) Shape;
  std::deque<Cell> cells_;
};

inline const auto kAllModes = testing::Values("biased", "thin", "fat");
inline const auto kModeName = [](const auto& info) { return info.param; };

}  // namespace winnow
