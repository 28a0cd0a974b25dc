// Structured locking (JVMS 2.11.10): a method releases each lock that it takes, and no other.
//
// What javac emits can be seen to balance, and needs no checks at run time. Other methods are translated with them.
#pragma once

#include "vm/register_form/register_form.h"

namespace winnow::vm {

// Whether each instruction runs with a fixed number of the method's own locks held, and each way out with none.
// It counts locks, and does not tell their objects apart.
bool has_balanced_locks(const RegisterForm& form);

}  // namespace winnow::vm
