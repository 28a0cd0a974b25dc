// The passes between building a graph and generating code. None touches the heap.
#pragma once

#include "vm/compiler/ir/graph.h"

namespace winnow::vm::jit {

// Redirects uses to replacements, removes phis that merge one value, and then what nothing needs. Counts uses.
void remove_dead_nodes(Graph& graph);

// Removes the bounds checks of indices that count up from zero to the length.
void remove_bounds_checks(Graph& graph);

// Moves what a loop repeats needlessly to just before it. It needs the builder's dominators.
void hoist_loop_invariants(Graph& graph);

// Finds the critical sections that reach no safepoint. No node may move into or out of one afterwards.
void mark_brief_locks(Graph& graph);

// Expands barriers, allocation, locking, type checks and object constants into machine-level nodes.
void lower(Graph& graph);

// Where a block only branches on a phi, sends each predecessor that supplies a constant straight to its outcome.
// This dissolves the booleans of inlined predicates and of type checks.
void thread_jumps(Graph& graph);

// Turns a branch that only chooses between two values into a select.
void make_selects(Graph& graph);

// Removes the stack check of a method that calls nothing.
void remove_leaf_stack_check(Graph& graph);

// Gives a null check's state to the access that follows it, which faults if the check would fail. It comes last:
// that access then has an effect, whatever its opcode says.
void fold_null_checks(Graph& graph);

// Marks the blocks that lead only to cold ones, or are reached only from them.
void mark_cold_blocks(Graph& graph);

}  // namespace winnow::vm::jit
