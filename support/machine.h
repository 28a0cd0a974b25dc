// What this process may use of the machine, given its CPU mask and its cgroup.
#pragma once

#include <cstddef>

namespace winnow {

unsigned available_processors();
size_t available_memory();
size_t page_size();

}  // namespace winnow
