// Collectors that are built outside the tree: -XX:GC=path/to/libNAME.so.
#pragma once

#include <string>
#include <string_view>

namespace winnow::gc {

// Whether this value of -XX:GC names a file.
inline bool is_plugin_path(std::string_view choice) { return choice.contains('/') || choice.ends_with(".so"); }

// Loads it, unless it is loaded. Returns an empty string, or why it is refused. `create_heap` does this too, but a
// host calls it before it parses options, so that the plug-in's own are known.
std::string load_plugin(std::string_view path);

}  // namespace winnow::gc
