// Builtins that loop over arrays of any length, and so must not keep a pause waiting.
//
// Most calls are short, and a frame would cost more than their work. So compiled code first *attempts* the builtin
// as a leaf. If a poll is requested between two pieces, the attempt gives up, and the call is made again from the
// start with a frame, which lets it poll. Running part of such a builtin twice must therefore do no harm.
#pragma once

#include <algorithm>

#include "vm/jdk/builtins.h"
#include "vm/runtime/arrays.h"

namespace winnow::vm {

class LongLoop {
 public:
  LongLoop(Thread& thread, bool has_frame) : thread_(thread), has_frame_(has_frame) {}

  // `step(start, count)` works on one piece of `total` elements, and returns how many it got through. The loop ends
  // where one stops short, and returns that index, or else `total`. Objects may move between pieces.
  template <class Element, class Step>
  [[gnu::always_inline]] size_t run(size_t total, Step step) {
    for (size_t start = 0;;) {
      const size_t count = std::min(total - start, kBytesBetweenPolls / sizeof(Element));
      const size_t done = step(start, count);
      start += done;
      if (done < count || start == total) return start;
      if (!poll()) return total;
    }
  }

  // False if it has given up, and then the builtin's result does not matter.
  bool poll() {
    if (has_frame_) {
      thread_.poll();
    } else if (thread_.poll_requested()) {
      give_up();
    }
    return !gave_up_;
  }
  void give_up() { gave_up_ = true; }
  bool gave_up() const { return gave_up_; }

 private:
  Thread& thread_;
  const bool has_frame_;
  bool gave_up_ = false;
};

// The function takes a LongLoop in place of the thread, and returns an int or less.
template <auto kFunction, bool kHasFrame>
[[gnu::flatten]] Value run_long_loop(JavaThread& thread, Value* arguments) {
  LongLoop loop(thread, kHasFrame);
  const Value result = call_with_values(kFunction, loop, arguments);
  return loop.gave_up() ? kAttemptGaveUp : result;
}

template <auto kFunction>
BuiltinTable::Entry long_loop(std::string_view name, std::string_view descriptor) {
  return {.name = name,
          .descriptor = descriptor,
          .function = run_long_loop<kFunction, true>,
          .attempt = run_long_loop<kFunction, false>};
}

// For a method whose own bytecode runs if the attempt gives up, as it may then also do where that would throw.
template <auto kFunction>
BuiltinTable::Entry shortcut(std::string_view name, std::string_view descriptor) {
  return {.name = name, .descriptor = descriptor, .function = nullptr, .attempt = run_long_loop<kFunction, false>};
}

}  // namespace winnow::vm
