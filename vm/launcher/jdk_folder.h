// A Winnow JDK folder is our launchers and VMs, and links to the rest of a stock JDK 17. It is `java.home`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace winnow::launcher {

struct StockJdk {
  std::filesystem::path home;  // without links
  std::string version;
};

// The JDK 17 that `folder` links to; nothing if the links are absent or broken, or lead to another version.
std::optional<StockJdk> linked_jdk(const std::filesystem::path& folder);

// The JDK 17 in JAVA_HOME or, without that variable, in /usr/lib/jvm. Ends the run if there is none. `own_folder`
// has none.
StockJdk find_jdk(const std::filesystem::path& own_folder);

// A folder of this user's that joins Winnow's files in `own_folder` to `jdk`. It is made on first use.
std::filesystem::path joined_folder(const std::filesystem::path& own_folder, const StockJdk& jdk);

}  // namespace winnow::launcher
