// What the VM prints when it, or native code, crashes.
#pragma once

namespace winnow::vm {

void install_crash_handlers();
bool is_crash_signal(int signal);

}  // namespace winnow::vm
