#include "vm/compiler/pipeline.h"

#include "vm/compiler/backend.h"
#include "vm/compiler/builder/graph_builder.h"
#include "vm/compiler/passes/passes.h"

namespace winnow::vm::jit {
namespace {

// Building a graph takes a copy of the registers for each block, and allocating registers a list for each.
constexpr size_t kMostInstructionsTimesRegisters = 20'000'000;

void optimize(Graph& graph) {
  remove_dead_nodes(graph);
  remove_bounds_checks(graph);
  hoist_loop_invariants(graph);
  thread_jumps(graph);
  remove_dead_nodes(graph);
  remove_leaf_stack_check(graph);
  mark_brief_locks(graph);
}

bool finish(Graph& graph, CompiledCode& code) {
  lower(graph);
  remove_dead_nodes(graph);
  thread_jumps(graph);
  make_selects(graph);
  remove_dead_nodes(graph);
  mark_cold_blocks(graph);
  fold_null_checks(graph);
  for (const InlineScope* scope : graph.scopes) {
    const InlineScope* caller = scope->caller;
    code.scopes.push_back({scope->form, caller != nullptr ? caller->index : 0,
                           caller != nullptr ? caller->form->index_of(scope->call) : 0});
  }
  if (!generate_code(graph, code)) return false;
  code.sites.shrink_to_fit();
  code.site_data.shrink_to_fit();
  return true;
}

template <class Work>
auto while_safe(JavaThread& thread, Work work) {
  const SafeScope safe(thread);
  return work();
}

}  // namespace

std::unique_ptr<CompiledCode> compile(JavaThread& thread, RegisterForm& form, const Instruction* loop) {
  if (form.instructions.size() * form.register_count > kMostInstructionsTimesRegisters) return nullptr;
  Graph graph;
  Dependencies dependencies(thread, *form.method);
  GraphBuilder(thread, graph, dependencies).build(form, loop);
  while_safe(thread, [&] { optimize(graph); });
  dependencies.make_roots(graph);

  auto code = std::make_unique<CompiledCode>();
  code->loop = loop;
  code->owner = &dependencies.owner();
  if (while_safe(thread, [&] { return finish(graph, *code); })) return code;
  dependencies.release_roots();
  return nullptr;
}

}  // namespace winnow::vm::jit
