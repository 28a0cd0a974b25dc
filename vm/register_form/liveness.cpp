#include "vm/register_form/liveness.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr std::array kTypeOfCode = {BasicType::kVoid,   BasicType::kInt,       BasicType::kLong, BasicType::kFloat,
                                    BasicType::kDouble, BasicType::kReference, BasicType::kVoid, BasicType::kVoid};

uint64_t code_of(BasicType type) { return std::ranges::find(kTypeOfCode, type) - kTypeOfCode.begin(); }

}  // namespace

Liveness::Liveness(const RegisterForm& form, std::span<uint64_t> words)
    : form_(form), row_size_(row_size(form)), words_(words) {
  std::vector<const Instruction*> backwards;
  bool has_cycles = false;
  for (const Instruction* pc = form.instructions.data(); form.contains(pc); pc = pc->next()) {
    backwards.push_back(pc);
    has_cycles |= pc->op == Op::kLoop || pc->op == Op::kCatch || (pc->op == Op::kGoto && pc->x < 0);
    form.for_each_use(pc, [&](Register used, BasicType type) {
      row(pc)[used / kRegistersPerWord] |= code_of(type) << (used % kRegistersPerWord * kBitsPerRegister);
    });
  }
  std::ranges::reverse(backwards);
  for (bool changed = true; changed; changed &= has_cycles) {
    changed = false;
    for (const Instruction* pc : backwards) {
      for (size_t word = 0; word < row_size_; ++word) {
        const uint64_t added = live_word(pc, When::kDuring, word) & ~row(pc)[word];
        row(pc)[word] |= added;
        changed |= added != 0;
      }
    }
  }
}

uint64_t Liveness::live_word(const Instruction* pc, When when, size_t word) const {
  if (when == When::kBefore) return row(pc)[word];
  uint64_t live = 0;
  if (when == When::kDuring) {
    for_each_successor(pc, [&](const Instruction* successor) { live |= row(successor)[word]; });
    if (pc->a / kRegistersPerWord == word && defines_register(*pc)) {
      live &= ~(uint64_t{0xf} << (pc->a % kRegistersPerWord * kBitsPerRegister));
    }
  }
  for (const CatchClause& clause : form_.catch_clauses(pc)) live |= row(&form_.instructions[clause.handler])[word];
  return live;
}

void Liveness::for_each_live(const Instruction* pc, When when, FunctionRef<void(Register, BasicType)> visit) const {
  for (size_t word = 0; word < row_size_; ++word) {
    for (uint64_t live = live_word(pc, when, word); live != 0;) {
      const unsigned shift = std::countr_zero(live) / kBitsPerRegister * kBitsPerRegister;
      visit(word * kRegistersPerWord + shift / kBitsPerRegister, kTypeOfCode[(live >> shift) & 7]);
      live &= ~(uint64_t{0xf} << shift);
    }
  }
}

const Liveness& RegisterForm::liveness() {
  const Liveness* known = cached_liveness.load(kAcquire);
  if (known != nullptr) return *known;
  // Threads that race here compute equal answers, so any of them may stand.
  Loader& loader = *method->holder->loader;
  const std::span<uint64_t> words = loader.allocate_array<uint64_t>(Liveness::words_needed(*this));
  known = new (loader.allocate(sizeof(Liveness))) Liveness(*this, words);
  cached_liveness.store(known, kRelease);
  return *known;
}

}  // namespace winnow::vm
