// An installation may be read-only, and may meet its JDK only when it runs. The two are then joined in the user's
// cache. A joined folder appears whole, by one rename, and never changes, so any number of machines can share it. Its
// name is a hash of all that went into it, so an update of either side leads to a new one.
#include "vm/launcher/jdk_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include <set>

#include "support/check.h"
#include "support/text.h"

namespace winnow::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSystemJdks = "/usr/lib/jvm";

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string release_field(const fs::path& home, const std::string& name) {
  std::ifstream release(home / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(name + "=\"")) return std::string(split(line, '"')[1]);
  }
  return {};
}

// Empty if `home` is a JDK 17, or links to one.
std::string fault_of(const fs::path& home) {
  if (!is_there(home)) return "does not exist";
  const std::string version = release_field(home, "JAVA_VERSION");
  if (version.empty()) return "is not a JDK: it has no file 'release' that gives a version";
  if (split(version, '.')[0] != "17") return "is Java " + version;
  if (release_field(home, "JVM_VARIANT") == "Openj9") return "is OpenJ9, which has a class library of its own";
  for (const char* part : {"lib/modules", "lib/libjava.so", "lib/libjli.so"}) {
    if (!is_there(home / part)) return fmt::format("has no {}", part);
  }
  return {};
}

// The JDK's libraries find each other, and those of their distribution, by where they really are.
StockJdk jdk_at(const fs::path& home) {
  const std::string full_version = release_field(home, "JAVA_RUNTIME_VERSION");
  return {fs::canonical(home / "lib/modules").parent_path().parent_path(),
          full_version.empty() ? release_field(home, "JAVA_VERSION") : full_version};
}

[[noreturn]] void refuse(std::string_view reason) {
  exit_with_error(fmt::format(
      "Winnow needs an OpenJDK 17, but {}.\nSet JAVA_HOME to the folder of one. Debian's package is "
      "openjdk-17-jdk-headless; without root, unpack any build of OpenJDK 17 or load your cluster's module.",
      reason));
}

// Links each entry of `from` into `to`, unless it is there or is a VM.
void link_entries(const fs::path& from, const fs::path& to) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path link = to / entry.path().filename();
    if (!fs::exists(fs::symlink_status(link)) && !is_there(entry.path() / "libjvm.so")) {
      fs::create_symlink(entry.path(), link);
    }
  }
}

// The launchers are copies, because libjli takes the folder that really holds the program for its home.
void join(const fs::path& own_folder, const StockJdk& jdk, const fs::path& folder) {
  fs::create_directory(folder / "bin");
  fs::create_directory(folder / "lib");
  fs::copy_file(own_folder / "bin/java", folder / "bin/java");
  for (const fs::path& tool : fs::directory_iterator(own_folder / "bin")) {
    if (tool.filename() != "java") fs::create_hard_link(folder / "bin/java", folder / "bin" / tool.filename());
  }
  for (const fs::path part : {"lib/jvm.cfg", "lib/bundled", "lib/server/libjvm.so", "lib/wide/libjvm.so"}) {
    if (!is_there(own_folder / part)) continue;
    fs::create_directory((folder / part).parent_path());
    fs::create_symlink(own_folder / part, folder / part);
  }
  link_entries(jdk.home, folder);
  link_entries(jdk.home / "lib", folder / "lib");
}

// Compute nodes may have no home folder to write to.
fs::path cache_folder() {
  const std::string home = variable("HOME");
  fs::path cache = variable("XDG_CACHE_HOME");
  if (!cache.is_absolute() && !home.empty()) cache = fs::path(home) / ".cache";
  if (cache.is_absolute()) {
    std::error_code ignored;
    fs::create_directories(cache / "winnow", ignored);
    if (access((cache / "winnow").c_str(), W_OK) == 0) return cache / "winnow";
  }
  // Programs will be run from it, so nobody else may be able to write there.
  fs::path temporary = fs::temp_directory_path() / fmt::format("winnow-{}", geteuid());
  mkdir(temporary.c_str(), S_IRWXU);
  struct stat status{};
  if (lstat(temporary.c_str(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IFMT | S_IWGRP | S_IWOTH)) != S_IFDIR) {
    throw fs::filesystem_error("not a private folder", temporary, make_error_code(std::errc::permission_denied));
  }
  return temporary;
}

fs::path folder_name(const fs::path& own_folder, const StockJdk& jdk) {
  const auto changed = [](const fs::path& path) { return fs::last_write_time(path).time_since_epoch().count(); };
  const std::string inputs =
      fmt::format("{}\n{} {} {}\n{}\n{} {}", own_folder.native(), changed(own_folder / "bin/java"),
                  fs::file_size(own_folder / "bin/java"), changed(own_folder / "lib"), jdk.home.native(), jdk.version,
                  changed(jdk.home / "lib"));
  return fmt::format("jdk-{:016x}", std::hash<std::string>()(inputs));
}

// A cleaner of old files may have taken some away.
bool is_whole(const fs::path& folder, const fs::path& own_folder) {
  const auto has_tool = [&](const fs::path& tool) { return is_there(folder / "bin" / tool.filename()); };
  return fault_of(folder).empty() && is_there(folder / "lib/jvm.cfg") && is_there(folder / "lib/server/libjvm.so") &&
         std::all_of(fs::directory_iterator(own_folder / "bin"), {}, has_tool);
}

}  // namespace

std::optional<StockJdk> linked_jdk(const fs::path& folder) {
  return fault_of(folder).empty() ? std::optional(jdk_at(folder)) : std::nullopt;
}

StockJdk find_jdk(const fs::path& own_folder) {
  std::error_code ignored;
  const std::string given = variable("JAVA_HOME");
  if (!given.empty() && !fs::equivalent(given, own_folder, ignored)) {
    if (const std::string fault = fault_of(given); !fault.empty()) refuse(fmt::format("JAVA_HOME={} {}", given, fault));
    return jdk_at(given);
  }
  for (const fs::path& home : std::set<fs::path>(fs::directory_iterator(kSystemJdks, ignored), {})) {
    if (fault_of(home).empty()) return jdk_at(home);
  }
  const fs::path former = fs::read_symlink(own_folder / "release", ignored).parent_path();
  refuse(fmt::format(
      "{}JAVA_HOME {}, and {} holds none",
      former.empty() ? "" : fmt::format("{}, which it was built with, {}; ", former.native(), fault_of(former)),
      given.empty() ? "is not set" : "is Winnow's own folder", kSystemJdks));
}

fs::path joined_folder(const fs::path& own_folder, const StockJdk& jdk) try {
  fs::path folder = cache_folder() / folder_name(own_folder, jdk);
  if (is_whole(folder, own_folder)) return folder;

  std::string draft = folder.native() + ".XXXXXX";
  if (mkdtemp(draft.data()) == nullptr) throw fs::filesystem_error("mkdtemp", draft, {errno, std::generic_category()});
  join(own_folder, jdk, draft);
  // The rename fails if another process was first, or if a damaged folder is in the way.
  std::error_code ignored;
  if (std::rename(draft.c_str(), folder.c_str()) != 0 && !is_whole(folder, own_folder)) {
    fs::remove_all(folder, ignored);
    fs::rename(draft, folder, ignored);
  }
  fs::remove_all(draft, ignored);
  return folder;
} catch (const fs::filesystem_error& error) {
  exit_with_error(fmt::format("Could not join Winnow to the JDK in {}: {}\nSet XDG_CACHE_HOME to a folder of your own.",
                              jdk.home.native(), error.what()));
}

}  // namespace winnow::launcher
