// Choosing each instruction's handler, and specialising it once the instruction is linked.
//
// Threads may quicken one instruction at once. The first writes its cache operands, under a lock, and each then
// publishes the handler with a release store, which the dispatch's acquire load pairs with.
#pragma once

#include <bit>
#include <cstdint>

#include "vm/register_form/register_form.h"
#include "vm/runtime/class.h"

namespace winnow::vm {

// The cache of a virtual or interface call, which is also its profile. It only ever moves down this list.
struct CallCache {
  static constexpr uint32_t kManyClasses = 1;

  static CallCache of(const Instruction* call) { return std::bit_cast<CallCache>(word(call).load(kRelaxed)); }
  static Atomic<uint64_t>& word(const Instruction* call) {
    return atomic_at<uint64_t>(reinterpret_cast<uintptr_t>(&call->wide));
  }

  bool is_empty() const { return receiver == 0; }
  bool has_one_class() const { return receiver > kManyClasses; }
  bool has_one_target() const { return target != nullptr; }
  bool is_megamorphic() const { return !is_empty() && !has_one_target(); }

  uint32_t receiver;  // the low address of its class
  Low<Method> target;
};

void record_call(const Instruction* call, const Class& receiver, Method& target);
// The world is stopped.
void clear_dead_call_caches();

// Where the interpreter enters a method that has never run.
const Instruction* first_entry(const Method& method);
// Where it enters a method that has its register form and no compiled code.
const Instruction* interpreted_entry(const RegisterForm& form);
const Instruction* compiled_entry_stub();

// A method's register form, with its handlers chosen; made on first use. Null if it is too large. No safepoint.
RegisterForm* form_of(Method& method);

// Links the instruction and initialises its class. Returns the handler to run now, which stays only if that class
// is fully initialised. An exception may be pending.
int32_t quicken(JavaThread& thread, RegisterForm& form, const Instruction* pc);

}  // namespace winnow::vm
