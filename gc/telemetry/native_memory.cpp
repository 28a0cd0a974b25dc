#include "gc/telemetry/native_memory.h"

#include <cstdint>
#include <fstream>
#include <string>

#include "memory/side_table.h"
#include "support/check.h"

// Null under the JDK's own launcher, in a program that embeds the VM, and under a sanitizer.
extern "C" [[gnu::weak, gnu::visibility("default")]] int mallctl(const char* name, void* old_value, size_t* old_size,
                                                                 void* new_value, size_t new_size);

namespace winnow::gc {
namespace {

size_t process_status_bytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stoull(line.substr(key.size())) * kKiB;
  }
  WINNOW_FATAL("/proc/self/status has no {}", key);
}

size_t jemalloc_bytes(const char* name) {
  size_t value = 0;
  size_t size = sizeof(value);
  WINNOW_CHECK(mallctl(name, &value, &size, nullptr, 0) == 0);
  return value;
}

}  // namespace

std::vector<std::pair<const char*, size_t>> native_memory() {
  const SideTableUsage tables = side_table_usage();
  std::vector<std::pair<const char*, size_t>> sizes{{"/memory/resident_bytes", process_status_bytes("VmRSS:")},
                                                    {"/memory/peak_resident_bytes", process_status_bytes("VmHWM:")},
                                                    {"/memory/gc_tables_bytes", tables.resident},
                                                    {"/memory/gc_tables_peak_reserved_bytes", tables.peak_reserved}};
  if (mallctl == nullptr) return sizes;
  uint64_t epoch = 1;  // writing it refreshes the statistics
  WINNOW_CHECK(mallctl("epoch", nullptr, nullptr, &epoch, sizeof(epoch)) == 0);
  sizes.insert(sizes.end(), {{"/memory/jemalloc/allocated_bytes", jemalloc_bytes("stats.allocated")},
                             {"/memory/jemalloc/active_bytes", jemalloc_bytes("stats.active")},
                             {"/memory/jemalloc/metadata_bytes", jemalloc_bytes("stats.metadata")},
                             {"/memory/jemalloc/resident_bytes", jemalloc_bytes("stats.resident")},
                             {"/memory/jemalloc/mapped_bytes", jemalloc_bytes("stats.mapped")}});
  return sizes;
}

}  // namespace winnow::gc
