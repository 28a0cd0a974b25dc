#include "vm/register_form/liveness.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <vector>

#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr std::array kTypeOfCode = {BasicType::kVoid,   BasicType::kInt,       BasicType::kLong, BasicType::kFloat,
                                    BasicType::kDouble, BasicType::kReference, BasicType::kVoid, BasicType::kVoid};

uint64_t code_of(BasicType type) { return std::ranges::find(kTypeOfCode, type) - kTypeOfCode.begin(); }

}  // namespace

Liveness::Liveness(const RegisterForm& form) : form_(form) {
  Loader& loader = *form.method->holder->loader;
  std::vector<const Instruction*> instructions;
  for (const Instruction* pc = form.instructions.data(); form.contains(pc); pc = pc->next()) instructions.push_back(pc);
  columns_ = loader.allocate_array<Column>(form.register_count / kRegistersPerWord + 1);
  const bool has_cycles = bound_columns(instructions);
  for (Column& column : columns_) {
    if (column.first < column.end) column.words = loader.allocate_array<uint64_t>(column.end - column.first).data();
  }

  for (const Instruction* pc : instructions) {
    form.for_each_use(pc, [&](Register used, BasicType type) {
      columns_[used / kRegistersPerWord][form.index_of(pc)] |= code_of(type) << shift_of(used);
    });
  }
  for (const auto [number, column] : std::views::enumerate(columns_)) {
    if (column.words == nullptr) continue;
    const auto at = [&](uint32_t index) {
      return std::ranges::lower_bound(instructions, form.instructions.data() + index);
    };
    const std::span covered(at(column.first), at(column.end));
    for (bool changed = true; changed; changed &= has_cycles) {
      changed = false;
      for (const Instruction* pc : covered | std::views::reverse) {
        const uint64_t added = live_word(pc, When::kDuring, number) & ~column[form.index_of(pc)];
        column[form.index_of(pc)] |= added;
        changed |= added != 0;
      }
    }
  }
}

// A path from a register's definition to its use can leave the instructions that name it only if a backward edge
// brings it in again. So a column covers those, and every run of overlapping backward edges that they touch.
bool Liveness::bound_columns(std::span<const Instruction* const> instructions) {
  struct Run {
    uint32_t first;
    uint32_t end;
  };
  std::vector<Run> runs;  // in order, and apart
  for (const Instruction* pc : instructions) {
    const uint32_t index = form_.index_of(pc);
    const auto name = [&](Register named, BasicType) {
      Column& column = columns_[named / kRegistersPerWord];
      column.first = std::min(column.first, index);
      column.end = index + 1;
    };
    form_.for_each_use(pc, name);
    if (defines_register(*pc)) name(pc->a, pc->type);

    const auto lead_to = [&](uint32_t target) {
      if (target > index) return;
      for (; !runs.empty() && runs.back().end > target; runs.pop_back()) target = std::min(target, runs.back().first);
      runs.push_back({target, index + 1});
    };
    for_each_successor(pc, [&](const Instruction* successor) { lead_to(form_.index_of(successor)); });
    for (const CatchClause& clause : form_.catch_clauses(pc)) lead_to(clause.handler);
  }

  for (Column& column : columns_) {
    const auto first = std::ranges::upper_bound(runs, column.first, {}, &Run::end);
    const auto end = std::ranges::lower_bound(runs, column.end, {}, &Run::first);
    if (first >= end) continue;
    column.first = std::min(column.first, first->first);
    column.end = std::max(column.end, end[-1].end);
  }
  return !runs.empty();
}

uint64_t Liveness::live_word(const Instruction* pc, When when, size_t column) const {
  const auto before = [&](uint32_t index) { return columns_[column].covers(index) ? columns_[column][index] : 0; };
  if (when == When::kBefore) return before(form_.index_of(pc));
  uint64_t live = 0;
  if (when == When::kDuring) {
    for_each_successor(pc, [&](const Instruction* successor) { live |= before(form_.index_of(successor)); });
    if (pc->a / kRegistersPerWord == column && defines_register(*pc)) live &= ~(uint64_t{0xf} << shift_of(pc->a));
  }
  for (const CatchClause& clause : form_.catch_clauses(pc)) live |= before(clause.handler);
  return live;
}

void Liveness::for_each_live(const Instruction* pc, When when, FunctionRef<void(Register, BasicType)> visit) const {
  for (size_t column = 0; column < columns_.size(); ++column) {
    if (!columns_[column].covers(form_.index_of(pc))) continue;
    for (uint64_t live = live_word(pc, when, column); live != 0;) {
      const unsigned shift = std::countr_zero(live) / kBitsPerRegister * kBitsPerRegister;
      visit(column * kRegistersPerWord + shift / kBitsPerRegister, kTypeOfCode[(live >> shift) & 7]);
      live &= ~(uint64_t{0xf} << shift);
    }
  }
}

const Liveness& RegisterForm::liveness() {
  const Liveness* known = cached_liveness.load(kAcquire);
  if (known != nullptr) return *known;
  // Threads that race here compute equal answers, so any of them may stand.
  known = new (method->holder->loader->allocate(sizeof(Liveness))) Liveness(*this);
  cached_liveness.store(known, kRelease);
  return *known;
}

}  // namespace winnow::vm
