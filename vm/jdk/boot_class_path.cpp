#include "vm/jdk/boot_class_path.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <string>

#include "support/check.h"
#include "vm/classfile/names.h"
#include "vm/jdk/jdk_library.h"
#include "vm/runtime/class_table.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

// Empty if it is not a regular file that can be read.
Bytes map_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  struct stat status{};
  const bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  void* memory = is_regular ? mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  return memory != MAP_FAILED ? Bytes(static_cast<const uint8_t*>(memory), status.st_size) : Bytes();
}

// libjimage finds a resource, but can only copy it out. Most images are not compressed, so this reads the resource's
// position from the index and uses it where it lies; the pages of methods that never run are then never touched.
class BootImage {
 public:
  explicit BootImage(const std::string& path) : bytes_(map_file(path)) {
    int32_t error = 0;
    image_ = jdk_function<void*(const char*, int32_t*)>("jimage", "JIMAGE_Open")(path.c_str(), &error);
    if (image_ == nullptr || bytes_.empty()) exit_with_error(fmt::format("Could not open the boot image {}", path));
    const auto& header = *reinterpret_cast<const Header*>(bytes_.data());
    // The header is followed by two tables of words, the locations and the strings.
    locations_ = sizeof(Header) + 2 * sizeof(uint32_t) * header.table_length;
    resources_ = locations_ + header.locations_size + header.strings_size;
  }

  std::optional<BootClassFile> find(const Module& module, const std::string& file_name) const {
    int64_t size = 0;
    const int64_t location = find_resource_(image_, module.name.c_str(), "17", file_name.c_str(), &size);
    if (location == 0) return std::nullopt;
    BootClassFile file{{}, {}, module.location};
    const Attributes attributes = attributes_at(location);
    if (attributes[kCompressedSize] == 0) {
      file.mapped = bytes_.subspan(resources_ + attributes[kOffset], size);
    } else {
      file.copy.resize(size);
      get_resource_(image_, location, file.copy.data(), size);
    }
    return file;
  }

 private:
  struct Header {
    uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
  };
  using Attributes = std::array<uint64_t, 32>;
  enum Attribute : uint8_t { kEnd = 0, kOffset = 5, kCompressedSize = 6 };

  // Each is a byte with its kind and its length less one, and then its value, big-endian.
  Attributes attributes_at(size_t location) const {
    Attributes values{};
    for (const uint8_t* at = &bytes_[locations_ + location]; *at >> 3 != kEnd;) {
      uint64_t& value = values[*at >> 3];
      for (unsigned length = (*at++ & 7) + 1; length > 0; --length) value = value << 8 | *at++;
    }
    return values;
  }

  using FindResource = int64_t(void* image, const char* module, const char* version, const char* name, int64_t* size);
  using GetResource = int64_t(void* image, int64_t location, void* buffer, int64_t size);
  FindResource* find_resource_ = jdk_function<FindResource>("jimage", "JIMAGE_FindResource");
  GetResource* get_resource_ = jdk_function<GetResource>("jimage", "JIMAGE_GetResource");
  void* image_ = nullptr;
  Bytes bytes_;
  size_t locations_ = 0;
  size_t resources_ = 0;
};

// A folder or a jar. As with the class path, one that is missing or damaged holds nothing.
class PathEntry {
 public:
  explicit PathEntry(std::string_view path) : path_(path) {
    struct stat status{};
    if (stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    char* error = nullptr;
    jar_ = jdk_function<void*(const char*, char**)>("zip", "ZIP_Open")(path_.c_str(), &error);
  }

  std::optional<BootClassFile> find(const std::string& file_name) const {
    BootClassFile file{{}, {}, path_};
    const bool is_found =
        jar_ != nullptr ? read_from_jar(file_name, file.copy) : read_from_folder(file_name, file.copy);
    return is_found ? std::optional(std::move(file)) : std::nullopt;
  }

 private:
  bool read_from_folder(const std::string& file_name, std::vector<uint8_t>& copy) const {
    const Bytes bytes = map_file(path_ + "/" + file_name);
    if (bytes.empty()) return false;
    copy.assign(bytes.begin(), bytes.end());
    munmap(const_cast<uint8_t*>(bytes.data()), bytes.size());
    return true;
  }

  bool read_from_jar(std::string file_name, std::vector<uint8_t>& copy) const {
    static auto* const find_entry = jdk_function<void*(void*, const char*, int32_t*, int32_t*)>("zip", "ZIP_FindEntry");
    static auto* const read_entry = jdk_function<uint8_t(void*, void*, uint8_t*, char*)>("zip", "ZIP_ReadEntry");
    int32_t size = 0;
    int32_t name_length = 0;
    void* entry = find_entry(jar_, file_name.c_str(), &size, &name_length);
    if (entry == nullptr || size < 0) return false;
    copy.resize(size);
    file_name.resize(name_length);  // ZIP_ReadEntry writes the name back
    return read_entry(jar_, entry, copy.data(), file_name.data()) != 0;
  }

  std::string path_;
  void* jar_ = nullptr;
};

struct BootClassPath {
  BootImage image;
  std::vector<PathEntry> appended;
  NameMap<std::vector<PathEntry>> patches;  // by module
};

// Never destroyed: threads may still load classes while the process exits.
const BootClassPath* boot_class_path = nullptr;

std::vector<PathEntry> open_entries(std::string_view path) {
  std::vector<PathEntry> entries;
  while (!path.empty()) {
    const std::string_view entry = path.substr(0, path.find(':'));
    if (!entry.empty()) entries.emplace_back(entry);
    path.remove_prefix(std::min(path.size(), entry.size() + 1));
  }
  return entries;
}

std::optional<BootClassFile> find_in(const std::vector<PathEntry>& entries, const std::string& file_name) {
  for (const PathEntry& entry : entries) {
    if (std::optional<BootClassFile> file = entry.find(file_name)) return file;
  }
  return std::nullopt;
}

// Null if the package belongs to none of the boot loader's named modules.
const Module* boot_module_of(std::string_view package_name) {
  if (!is_java_base_defined()) return &java_base_module();
  const Locked locked(class_tables_mutex);
  const Package* package = Loader::boot().table().find_package(package_name);
  return package != nullptr && package->module->is_named() ? package->module : nullptr;
}

}  // namespace

void open_boot_class_path(std::string_view appended_path, std::span<const std::string> patches) {
  auto* path = new BootClassPath{BootImage(jdk_library_folder() + "/modules"), open_entries(appended_path), {}};
  for (const std::string& patch : patches) {
    // The class library reports a malformed one.
    const size_t equals = patch.find('=');
    if (equals != std::string::npos)
      path->patches.emplace(patch.substr(0, equals), open_entries(patch.substr(equals + 1)));
  }
  boot_class_path = path;
}

std::optional<BootClassFile> find_boot_class_file(std::string_view class_name) {
  if (!is_class_name(class_name)) return std::nullopt;
  const std::string file_name = std::string(class_name) + ".class";
  const Module* module = boot_module_of(package_of(class_name));
  if (module == nullptr) return find_in(boot_class_path->appended, file_name);
  if (const auto patch = boot_class_path->patches.find(module->name); patch != boot_class_path->patches.end()) {
    if (std::optional<BootClassFile> file = find_in(patch->second, file_name)) return file;
  }
  return boot_class_path->image.find(*module, file_name);
}

}  // namespace winnow::vm
