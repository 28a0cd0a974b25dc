// Fast paths that are written once: barriers, allocation and locking.
//
// A fast path is a template over `Ops`. With DirectOps it is ordinary C++ that runs at once. With RecordingOps
// (fast_path_recorder.h) it leaves a small IR, which the compiler inlines.
//
//   template <class Ops, class Word = Ops::Word>
//   void store(Ops& ops, Word holder, Word slot, Word value) const {
//     ops.store_slot(slot, ops.encode(value));
//     ops.store8(cards + (slot >> 9), 1);
//   }
//
// A Word is 64 bits without a sign. It has + - & | ^ << >> and the six comparisons, and mixes with integers, which
// are recorded as constants. Branch on a Word only through `when`, `rarely`, `usually` and `give_up_if`. No safepoint
// falls inside a fast path, or inside a function that it calls.
#pragma once

#include <cstdint>

#include "memory/object.h"
#include "support/atomic.h"

namespace winnow {

// Where a Thread counts the calls that fast paths make.
constexpr uintptr_t kSlowPathCallsOffset = 8;

class DirectOps {
 public:
  using Word = uintptr_t;

  explicit DirectOps(void* thread) : thread_(thread) {}

  // The address of the running Thread.
  Word thread() const { return reinterpret_cast<Word>(thread_); }

  // Loads acquire and stores release, which costs nothing on x86-64. Accesses stay in program order.
  static Word load8(Word address) { return atomic_at<uint8_t>(address).load(kAcquire); }
  static Word load32(Word address) { return atomic_at<uint32_t>(address).load(kAcquire); }
  static Word load64(Word address) { return atomic_at<uint64_t>(address).load(kAcquire); }
  static void store8(Word address, Word value) { atomic_at<uint8_t>(address).store(value, kRelease); }
  static void store32(Word address, Word value) { atomic_at<uint32_t>(address).store(value, kRelease); }
  static void store64(Word address, Word value) { atomic_at<uint64_t>(address).store(value, kRelease); }

  // Sequentially consistent. Each returns the value that it found.
  static Word compare_exchange32(Word address, Word expected, Word value) {
    return compare_exchange<uint32_t>(address, expected, value);
  }
  static Word compare_exchange64(Word address, Word expected, Word value) {
    return compare_exchange<uint64_t>(address, expected, value);
  }
  static void full_fence() { fence(kSeqCst); }

  // The same, at the width of a Slot, on its encoded bits.
  static Word load_slot(Word slot) { return atomic_at<Slot::Bits>(slot).load(kAcquire); }
  static void store_slot(Word slot, Word bits) { atomic_at<Slot::Bits>(slot).store(bits, kRelease); }
  static Word exchange_slot(Word slot, Word bits) { return atomic_at<Slot::Bits>(slot).exchange(bits, kSeqCst); }
  static Word compare_exchange_slot(Word slot, Word expected, Word bits) {
    return compare_exchange<Slot::Bits>(slot, expected, bits);
  }
  static Word encode(Word object) { return Slot::encode(Object::at(object)); }
  static Word decode(Word bits) { return reinterpret_cast<Word>(Slot::decode(bits)); }

  // `rarely` is `when` with its body compiled out of line.
  template <class Body>
  static void when(bool condition, Body body) {
    if (condition) body();
  }
  template <class Body>
  static void rarely(bool condition, Body body) {
    if (condition) [[unlikely]] {
      body();
    }
  }
  // These yield the body's result if the condition holds, else `otherwise`.
  template <class Body>
  static Word when(bool condition, Word otherwise, Body body) {
    return condition ? body() : otherwise;
  }
  template <class Body>
  static Word rarely(bool condition, Word otherwise, Body body) {
    return __builtin_expect(condition, 0) ? body() : otherwise;
  }
  // Runs one of two bodies, and yields its result if they have results. The second is compiled out of line.
  template <class Body, class Otherwise>
  static auto usually(bool condition, Body body, Otherwise otherwise) {
    return __builtin_expect(condition, 1) ? body() : otherwise();
  }

  // Hands the whole operation to its slow path, which may reach a safepoint. For allocation and locking only:
  //   if (ops.give_up_if(top > end)) return 0;
  bool give_up_if(bool condition) {
    if (condition) [[unlikely]] {
      gave_up_ = true;
    }
    return condition;
  }
  bool gave_up() const { return gave_up_; }

  // Calls a function of up to four uintptr_t parameters, which returns uintptr_t or nothing.
  template <class Result, class... Parameters, class... Arguments>
  Result call(Result (*function)(Parameters...), Arguments... arguments) const {
    if (thread_ != nullptr) add_to_own(atomic_at<uint64_t>(thread() + kSlowPathCallsOffset), 1);
    return function(arguments...);
  }

 private:
  template <class T>
  static Word compare_exchange(Word address, T expected, T value) {
    atomic_at<T>(address).compare_exchange(expected, value, kSeqCst);
    return expected;
  }

  void* thread_;
  bool gave_up_ = false;
};

}  // namespace winnow
