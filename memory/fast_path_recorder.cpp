#include "memory/fast_path_recorder.h"

#include "support/check.h"

namespace winnow {

RecordingOps::Word RecordingOps::Word::combine(Step::Kind kind, Word a, Word b) {
  RecordingOps* ops = a.ops_ != nullptr ? a.ops_ : b.ops_;
  if (ops == nullptr) WINNOW_FATAL("a fast path combines two constant Words: compute them as plain integers");
  return ops->add(kind, {a, b});
}

RecordingOps::Condition RecordingOps::Word::compare(Step::Kind kind, Word a, Word b) {
  return {static_cast<uint16_t>(combine(kind, a, b).value_)};
}

RecordingOps::Word RecordingOps::add(Step::Kind kind, std::initializer_list<Word> inputs, uint64_t immediate) {
  Step step{.kind = kind, .immediate = immediate};
  for (const Word input : inputs) step.inputs[step.input_count++] = step_of(input);
  steps_.push_back(step);
  return {this, steps_.size() - 1};
}

uint16_t RecordingOps::step_of(Word word) {
  return word.ops_ != nullptr ? word.value_ : add(Step::kConstant, {}, word.value_).value_;
}

}  // namespace winnow
