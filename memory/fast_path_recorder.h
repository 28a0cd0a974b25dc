// Records a fast path (fast_path.h) as a list of steps with structured control flow.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "memory/fast_path.h"
#include "memory/slot.h"

namespace winnow {

struct FastPathStep {
  // clang-format off
  enum Kind : uint8_t {
    kParameter,  // number `immediate`
    kConstant,
    kThread,
    kAdd, kSub, kAnd, kOr, kXor, kShiftLeft, kShiftRight,
    kEqual, kNotEqual, kBelow, kBelowOrEqual,
    kLoad, kStore, kExchange, kCompareExchange,  // of `immediate` bytes
    kFence,
    kEncode, kDecode,
    kCall,      // of the function at `immediate`
    kIf,        // (condition); `immediate` is its body's Frequency
    kElse,      // (), or (first body's result)
    kEndIf,     // (), (body's result, otherwise), or after a kElse (second body's result)
    kGiveUpIf,  // (condition)
    kReturn,    // (result)
  };
  // clang-format on
  enum Frequency : uint8_t { kUnknown, kRare, kUsual };

  Kind kind;
  uint8_t input_count = 0;
  std::array<uint16_t, 4> inputs{};  // indices of earlier steps
  uint64_t immediate = 0;

  bool operator==(const FastPathStep&) const = default;
};

using FastPath = std::vector<FastPathStep>;

class RecordingOps {
 public:
  using Step = FastPathStep;

  struct Condition {
    uint16_t step;
  };

  // The result of a step, or a constant that has not been needed yet.
  class Word {
   public:
    Word(uint64_t constant = 0) : value_(constant) {}

    friend Word operator+(Word a, Word b) { return combine(Step::kAdd, a, b); }
    friend Word operator-(Word a, Word b) { return combine(Step::kSub, a, b); }
    friend Word operator&(Word a, Word b) { return combine(Step::kAnd, a, b); }
    friend Word operator|(Word a, Word b) { return combine(Step::kOr, a, b); }
    friend Word operator^(Word a, Word b) { return combine(Step::kXor, a, b); }
    friend Word operator<<(Word a, Word b) { return combine(Step::kShiftLeft, a, b); }
    friend Word operator>>(Word a, Word b) { return combine(Step::kShiftRight, a, b); }
    friend Condition operator==(Word a, Word b) { return compare(Step::kEqual, a, b); }
    friend Condition operator!=(Word a, Word b) { return compare(Step::kNotEqual, a, b); }
    friend Condition operator<(Word a, Word b) { return compare(Step::kBelow, a, b); }
    friend Condition operator<=(Word a, Word b) { return compare(Step::kBelowOrEqual, a, b); }
    friend Condition operator>(Word a, Word b) { return b < a; }
    friend Condition operator>=(Word a, Word b) { return b <= a; }

   private:
    friend class RecordingOps;
    Word(RecordingOps* ops, uint64_t step) : ops_(ops), value_(step) {}
    static Word combine(Step::Kind kind, Word a, Word b);
    static Condition compare(Step::Kind kind, Word a, Word b);

    RecordingOps* ops_ = nullptr;
    uint64_t value_;
  };

  // Records `body(ops, parameter 0, ..., parameter N - 1)`.
  template <size_t N, class Body>
  static FastPath record(Body body) {
    RecordingOps ops;
    [&]<size_t... I>(std::index_sequence<I...>) {
      const std::array<Word, N> parameters{ops.add(Step::kParameter, {}, I)...};
      if constexpr (std::is_void_v<decltype(body(ops, parameters[I]...))>) {
        body(ops, parameters[I]...);
      } else {
        ops.add(Step::kReturn, {body(ops, parameters[I]...)});
      }
    }(std::make_index_sequence<N>());
    return std::move(ops.steps_);
  }

  Word thread() { return add(Step::kThread, {}); }

  Word load8(Word address) { return add(Step::kLoad, {address}, 1); }
  Word load32(Word address) { return add(Step::kLoad, {address}, 4); }
  Word load64(Word address) { return add(Step::kLoad, {address}, 8); }
  void store8(Word address, Word value) { add(Step::kStore, {address, value}, 1); }
  void store32(Word address, Word value) { add(Step::kStore, {address, value}, 4); }
  void store64(Word address, Word value) { add(Step::kStore, {address, value}, 8); }
  Word compare_exchange32(Word address, Word expected, Word value) {
    return add(Step::kCompareExchange, {address, expected, value}, 4);
  }
  Word compare_exchange64(Word address, Word expected, Word value) {
    return add(Step::kCompareExchange, {address, expected, value}, 8);
  }
  void full_fence() { add(Step::kFence, {}); }

  Word load_slot(Word slot) { return add(Step::kLoad, {slot}, sizeof(Slot)); }
  void store_slot(Word slot, Word bits) { add(Step::kStore, {slot, bits}, sizeof(Slot)); }
  Word exchange_slot(Word slot, Word bits) { return add(Step::kExchange, {slot, bits}, sizeof(Slot)); }
  Word compare_exchange_slot(Word slot, Word expected, Word bits) {
    return add(Step::kCompareExchange, {slot, expected, bits}, sizeof(Slot));
  }
  Word encode(Word object) { return add(Step::kEncode, {object}); }
  Word decode(Word bits) { return add(Step::kDecode, {bits}); }

  template <class Body>
  void when(Condition condition, Body body, Step::Frequency frequency = Step::kUnknown) {
    add(Step::kIf, {Word(this, condition.step)}, frequency);
    body();
    add(Step::kEndIf, {});
  }
  template <class Body>
  Word when(Condition condition, Word otherwise, Body body, Step::Frequency frequency = Step::kUnknown) {
    otherwise = Word(this, step_of(otherwise));
    add(Step::kIf, {Word(this, condition.step)}, frequency);
    return add(Step::kEndIf, {body(), otherwise});
  }
  template <class Body>
  void rarely(Condition condition, Body body) {
    when(condition, body, Step::kRare);
  }
  template <class Body>
  Word rarely(Condition condition, Word otherwise, Body body) {
    return when(condition, otherwise, body, Step::kRare);
  }
  template <class Body, class Otherwise>
  auto usually(Condition condition, Body body, Otherwise otherwise) {
    add(Step::kIf, {Word(this, condition.step)}, Step::kUsual);
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      add(Step::kElse, {});
      otherwise();
      add(Step::kEndIf, {});
    } else {
      add(Step::kElse, {body()});
      return add(Step::kEndIf, {otherwise()});
    }
  }
  bool give_up_if(Condition condition) {
    add(Step::kGiveUpIf, {Word(this, condition.step)});
    return false;
  }
  static bool gave_up() { return false; }

  template <class Result, class... Parameters, class... Arguments>
  auto call(Result (*function)(Parameters...), Arguments... arguments) {
    static_assert(sizeof...(Parameters) == sizeof...(Arguments) && sizeof...(Parameters) <= 4);
    const Word count = thread() + kSlowPathCallsOffset;
    store64(count, load64(count) + 1);
    const Word result = add(Step::kCall, {Word(arguments)...}, reinterpret_cast<uint64_t>(function));
    if constexpr (!std::is_void_v<Result>) return result;
  }

 private:
  Word add(Step::Kind kind, std::initializer_list<Word> inputs, uint64_t immediate = 0);
  uint16_t step_of(Word word);

  FastPath steps_;
};

}  // namespace winnow
