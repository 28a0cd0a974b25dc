#pragma once

#include <span>
#include <string_view>

namespace winnow::launcher {

// Whether these options, between those of JAVA_TOOL_OPTIONS and _JAVA_OPTIONS, ask for 64-bit references or for a
// heap that needs them. Mistakes in them are left for the VM to report.
bool needs_wide_references(std::span<const std::string_view> options);

}  // namespace winnow::launcher
