#pragma once

#include <string>

namespace winnow::vm {

// The JDK-shaped folder that this libjvm.so is in.
const std::string& java_home();

// "Winnow 64-Bit VM (0.1.0, mixed mode, scavenge)"
std::string vm_description();

}  // namespace winnow::vm
