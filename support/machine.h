// What this process may use of the machine, given its CPU mask and its cgroup.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <vector>

namespace winnow {

unsigned available_processors();
size_t available_memory();
size_t page_size();

// The kernel's numbers for the processors in the CPU mask.
std::vector<int> processors_in_mask();
// The thread runs only on these from now on, unless it has ended or they have been taken from the process.
void bind_thread(pid_t thread, std::span<const int> processors);

}  // namespace winnow
