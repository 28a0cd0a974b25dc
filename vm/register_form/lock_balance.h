// Structured locking (JVMS 2.11.10): a method releases each lock that it takes, and no other.
//
// What javac emits can be seen to balance, and needs no checks at run time. Other methods are translated with them.
#pragma once

#include "vm/register_form/register_form.h"

namespace winnow::vm {

// Whether each instruction runs with the same locks held on every path, each unlock names the newest of them, and
// each way out holds none.
bool has_balanced_locks(const RegisterForm& form);

}  // namespace winnow::vm
