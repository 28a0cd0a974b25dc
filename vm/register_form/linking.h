// What an instruction's symbolic reference has resolved to. Site::link holds the low address of:
//
//   kLoadConstant                            a gc::RootCell; for a primitive, a Value
//   kGetField to kPutStatic                  a Field
//   kNew to kNewMultiArray                   a Class; for kNewArray, the array's
//   calls                                    a CallLink
#pragma once

#include <cstdint>

#include "vm/register_form/register_form.h"
#include "vm/runtime/class.h"

namespace winnow::vm {

struct CallLink {
  enum Dispatch : uint8_t { kDirect, kVirtual, kInterface };

  Low<Method> method;          // null if an invokedynamic has failed for good
  Low<gc::RootCell> appendix;  // one more argument, or null; after a failure, the error
  Dispatch dispatch;
};

// Null if the instruction is not linked yet.
template <class T>
T* linked(const RegisterForm& form, const Instruction* pc) {
  return from_low_address<T>(form.site(pc).link.load(kAcquire));
}

// An instruction that needs no link keeps one bit of profile there: a kArrayStore has stored into an array of
// booleans, or a check that was hoisted out of a kLoop has failed.
inline void mark(const RegisterForm& form, const Instruction* pc) { form.site(pc).link.store(1, kRelaxed); }
inline bool is_marked(const RegisterForm& form, const Instruction* pc) {
  return form.site(pc).link.load(kRelaxed) != 0;
}

// False if an exception is pending. It initialises no class.
bool link_site(JavaThread& thread, RegisterForm& form, const Instruction* pc);

// Links the instructions that need no class loader and no bootstrap method to run. Errors are left for the
// instruction to raise when it is reached.
void link_ahead(JavaThread& thread, RegisterForm& form);

// The class that a linked instruction initialises, or null.
Class* class_to_initialize(const RegisterForm& form, const Instruction* pc);

}  // namespace winnow::vm
