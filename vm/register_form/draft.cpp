#include "vm/register_form/draft.h"

#include <algorithm>
#include <numeric>

#include "vm/runtime/loader.h"

namespace winnow::vm {

RegisterForm* Draft::finish(Method& method) {
  std::vector<uint32_t> layout(blocks.size());
  std::iota(layout.begin(), layout.end(), 0);
  std::ranges::sort(layout, {}, [&](uint32_t block) { return std::pair(blocks[block].order, block); });

  std::vector<uint32_t> start(blocks.size());
  uint32_t count = 0;
  for (size_t i = 0; i < layout.size(); ++i) {
    Block& block = blocks[layout[i]];
    const Instruction& last = entries[block.end - 1].instruction;
    if (last.op == Op::kGoto && i + 1 < layout.size() && last.x == static_cast<int32_t>(layout[i + 1])) --block.end;
    start[layout[i]] = count;
    count += block.end - block.first;
  }

  Loader& loader = *method.holder->loader;
  auto* form = loader.create<RegisterForm>();
  form->method = &method;
  // A call without a result still names a register, so there is always one.
  form->register_count = register_count + 1;
  form->instructions = {static_cast<Instruction*>(loader.allocate(count * sizeof(Instruction), sizeof(Instruction))),
                        count};
  form->sites = loader.allocate_array<Site>(count);

  uint32_t index = 0;
  const auto resolve = [&](int32_t& jump) { jump = static_cast<int32_t>(start[jump] - index); };
  for (const uint32_t block : layout) {
    for (uint32_t i = blocks[block].first; i < blocks[block].end; ++i, ++index) {
      Instruction& instruction = form->instructions[index] = entries[i].instruction;
      form->sites[index].bci = entries[i].bci;
      form->sites[index].catch_list = entries[i].catch_list;
      if (is_conditional(instruction.op) || instruction.op == Op::kGoto) resolve(instruction.x);
      if (instruction.op == Op::kSwitch) {
        auto* table = from_low_address<SwitchTable>(instruction.x);
        for (SwitchTable::Case& each : std::span(table->cases(), table->count)) resolve(each.jump);
        resolve(table->default_jump);
      }
    }
  }

  form->catch_lists = loader.allocate_array<std::span<CatchClause>>(catch_lists.size());
  for (size_t list = 1; list < catch_lists.size(); ++list) {
    form->catch_lists[list] = loader.allocate_array<CatchClause>(catch_lists[list].size());
    std::ranges::transform(catch_lists[list], form->catch_lists[list].begin(),
                           [&](CatchClause clause) { return CatchClause{clause.class_index, start[clause.handler]}; });
  }
  return form;
}

}  // namespace winnow::vm
