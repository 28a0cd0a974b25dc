// Where the boot loader finds class files: the JDK's boot image, --patch-module and -Xbootclasspath/a.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/classfile/class_file.h"

namespace winnow::vm {

// It has either `mapped` bytes, which last for ever, or a `copy`.
struct BootClassFile {
  Bytes mapped;
  std::vector<uint8_t> copy;
  std::string_view source;  // "jrt:/java.base", or a folder or jar; lasts for ever
};

// A JDK without a usable image ends the run.
void open_boot_class_path(std::string_view appended_path, std::span<const std::string> patches);

// From any thread. No safepoint.
std::optional<BootClassFile> find_boot_class_file(std::string_view class_name);

}  // namespace winnow::vm
