// The one layer that every atomic access passes through, so that a test scheduler can switch threads at each.
// Every access names its memory order.
#pragma once

#include <cstdint>
#include <type_traits>

namespace winnow {

enum MemoryOrder : uint8_t {
  kRelaxed = __ATOMIC_RELAXED,
  kAcquire = __ATOMIC_ACQUIRE,
  kRelease = __ATOMIC_RELEASE,
  kAcqRel = __ATOMIC_ACQ_REL,
  kSeqCst = __ATOMIC_SEQ_CST,
};

// Comes before each access, and names the bytes that it touches.
#ifdef WINNOW_TEST_SCHEDULER
void schedule_point(const void* location = nullptr, unsigned size = 0);
#else
inline void schedule_point(const void* /*location*/ = nullptr, unsigned /*size*/ = 0) {}
#endif

// An integer, enumeration or pointer with the size and layout of a plain one. Starts as zero.
template <class T>
class Atomic {
 public:
  constexpr Atomic() = default;
  constexpr explicit Atomic(T value) : value_(value) {}
  Atomic(const Atomic&) = delete;
  Atomic& operator=(const Atomic&) = delete;

  [[gnu::always_inline]] T load(MemoryOrder order) const {
    schedule_point(&value_, sizeof(T));
    T value;
    __atomic_load(&value_, &value, order);
    return value;
  }
  [[gnu::always_inline]] void store(T value, MemoryOrder order) {
    schedule_point(&value_, sizeof(T));
    __atomic_store(&value_, &value, order);
  }
  [[gnu::always_inline]] T exchange(T value, MemoryOrder order) {
    schedule_point(&value_, sizeof(T));
    T found;
    __atomic_exchange(&value_, &value, &found, order);
    return found;
  }
  // Never fails spuriously. On failure, `expected` receives the value found.
  [[gnu::always_inline]] bool compare_exchange(T& expected, T desired, MemoryOrder order) {
    schedule_point(&value_, sizeof(T));
    const MemoryOrder on_failure = order == kAcqRel ? kAcquire : order == kRelease ? kRelaxed : order;
    return __atomic_compare_exchange(&value_, &expected, &desired, false, order, on_failure);
  }
  [[gnu::always_inline]] T fetch_add(T delta, MemoryOrder order)
    requires std::is_integral_v<T>
  {
    schedule_point(&value_, sizeof(T));
    return __atomic_fetch_add(&value_, delta, order);
  }
  [[gnu::always_inline]] T fetch_sub(T delta, MemoryOrder order) { return fetch_add(T{} - delta, order); }
  [[gnu::always_inline]] T fetch_or(T bits, MemoryOrder order) {
    schedule_point(&value_, sizeof(T));
    return __atomic_fetch_or(&value_, bits, order);
  }
  [[gnu::always_inline]] T fetch_and(T bits, MemoryOrder order) {
    schedule_point(&value_, sizeof(T));
    return __atomic_fetch_and(&value_, bits, order);
  }

 private:
  T value_{};
};

// Adds to a count that one thread writes and others only read, without the cost of an atomic addition.
inline void add_to_own(Atomic<uint64_t>& count, uint64_t amount) {
  count.store(count.load(kRelaxed) + amount, kRelaxed);
}

// Atomic access to memory that is not declared atomic: the heap and side tables.
template <class T>
Atomic<T>& atomic_at(uintptr_t address) {
  return *reinterpret_cast<Atomic<T>*>(address);
}

[[gnu::always_inline]] inline void fence(MemoryOrder order) {
  schedule_point();
  __atomic_thread_fence(order);
}

}  // namespace winnow
