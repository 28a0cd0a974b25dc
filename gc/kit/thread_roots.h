// All the roots of one stopped thread.
#pragma once

#include "gc/api/host.h"
#include "support/function_ref.h"

namespace winnow::gc {

// Replaces each object in the thread's frames, handles and locks by `update(object)`, and passes each conditional
// set whose code it runs to `reach`.
void update_thread_roots(
    Host& host, Thread& thread, FunctionRef<Object*(Object*)> update,
    FunctionRef<void(RootSet&)> reach = [](RootSet& /*set*/) {});

}  // namespace winnow::gc
