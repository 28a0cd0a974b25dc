#pragma once

#include <string>

namespace winnow::vm {

// "Winnow 64-Bit VM (VERSION, mixed mode, scavenge)"
std::string vm_description();

}  // namespace winnow::vm
