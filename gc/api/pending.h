// Waiting for the references that heap.h hands out as pending.
#pragma once

#include "support/function_ref.h"

namespace winnow::gc {

// Returns once `is_done` is true. It asks at first, and again whenever references have become pending. The caller is
// safe.
void await_pending_references(FunctionRef<bool()> is_done);

}  // namespace winnow::gc
