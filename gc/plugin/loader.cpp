// A plug-in carries a stamp that names the Winnow it was built for (copy_headers.cmake). The stamp is read from the
// file, since loading would already run the plug-in's constructors against layouts that may have changed.
#include "gc/plugin/loader.h"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "gc/api/plugin.h"

extern "C" const char winnow_plugin_stamp[];

namespace winnow::gc {
namespace {

struct Stamp {
  explicit Stamp(const char* text) { std::istringstream(text) >> marker >> version >> reference_bits >> digest; }

  std::string marker, version, reference_bits, digest;
};

std::vector<const CollectorType*>* types_being_loaded = nullptr;

auto& loaded_plugins() {
  static std::map<std::string, const CollectorType*, std::less<>> by_path;
  return by_path;
}

// The dynamic linker would map the missing pages, and crash on them. The section headers come last.
bool is_cut_short(const std::string& bytes) {
  Elf64_Ehdr header;
  if (bytes.size() < sizeof(header)) return true;
  std::memcpy(&header, bytes.data(), sizeof(header));
  return header.e_shoff > bytes.size() || size_t{header.e_shnum} * header.e_shentsize > bytes.size() - header.e_shoff;
}

std::string check_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) return "it is not a file";
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::strerror(errno);
  std::string bytes(SELFMAG, '\0');
  if (!file.read(bytes.data(), SELFMAG) || bytes != ELFMAG) return "it is not a shared library";
  bytes.resize(status.st_size);
  if (!file.read(bytes.data() + SELFMAG, status.st_size - SELFMAG) || is_cut_short(bytes)) return "it is cut short";

  const Stamp ours(winnow_plugin_stamp);
  const size_t position = bytes.find(ours.marker + ' ');
  if (position == std::string::npos) return "it is no Winnow plug-in: build it with winnow_add_collector";
  const Stamp theirs(&bytes[position]);
  if (theirs.version != ours.version) {
    return fmt::format("it was built for Winnow {}, and this is {}: rebuild it", theirs.version, ours.version);
  }
  if (theirs.reference_bits != ours.reference_bits) {
    return fmt::format(
        "it was built for {}-bit references, and this run has {}-bit ones: rebuild it with -DWINNOW_WIDE_REFS={}",
        theirs.reference_bits, ours.reference_bits, ours.reference_bits == "64" ? "ON" : "OFF");
  }
  if (theirs.digest != ours.digest) {
    return fmt::format("it was built against other headers ({}) than this Winnow ({}): rebuild it", theirs.digest,
                       ours.digest);
  }
  return {};
}

std::string open_library(std::string_view path) {
  // Without a slash, dlopen would search the library path.
  const std::string file = fmt::format("{}{}", path.contains('/') ? "" : "./", path);
  if (std::string reason = check_file(file); !reason.empty()) return reason;

  // A program that embeds the VM may have loaded it with RTLD_LOCAL.
  if (Dl_info self; dladdr(winnow_plugin_stamp, &self) != 0)
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  std::vector<const CollectorType*> types;
  types_being_loaded = &types;
  const void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  types_being_loaded = nullptr;
  if (library == nullptr) return dlerror();
  if (types.size() != 1) return fmt::format("it must define one CollectorType, but defines {}", types.size());
  loaded_plugins().emplace(path, types[0]);
  return {};
}

}  // namespace

std::string load_plugin(std::string_view path) {
  const std::string reason = loaded_plugins().contains(path) ? "" : open_library(path);
  return reason.empty() ? "" : fmt::format("Cannot use the collector plug-in {}: {}", path, reason);
}

const CollectorType& plugin_collector_type(std::string_view path) { return *loaded_plugins().find(path)->second; }

bool claim_for_plugin(const CollectorType& type) {
  if (types_being_loaded != nullptr) types_being_loaded->push_back(&type);
  return types_being_loaded != nullptr;
}

}  // namespace winnow::gc
