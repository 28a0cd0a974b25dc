// What this process may use of the machine, given its CPU mask and its cgroup.
#pragma once

#include <cstddef>
#include <vector>

namespace winnow {

unsigned available_processors();
size_t available_memory();
size_t page_size();

// The kernel's numbers for the processors in the CPU mask.
std::vector<int> processors_in_mask();
// The calling thread runs only on that one from now on, unless it has been taken from the process.
void bind_to_processor(int processor);

}  // namespace winnow
