#include "memory/side_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "support/check.h"
#include "support/machine.h"

namespace winnow {
namespace {

struct Tables {
  std::mutex mutex;
  std::vector<const SideTableMemory*> all;
  size_t reserved = 0;
  size_t peak_reserved = 0;
};

Tables& tables() {
  static auto* const only = new Tables;  // threads may outlive static destructors
  return *only;
}

size_t resident_bytes(Span span) {
  std::vector<unsigned char> pages(span.size() / page_size());
  WINNOW_CHECK(mincore(reinterpret_cast<void*>(span.start), span.size(), pages.data()) == 0);
  return page_size() * std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; });
}

}  // namespace

SideTableMemory::SideTableMemory(size_t bytes) : memory_(Reservation::anywhere(bytes)) {
  if (span().empty()) {
    exit_with_error(fmt::format("Could not reserve enough space for a {}KB table of the collector", bytes / kKiB));
  }
  const std::scoped_lock locked(tables().mutex);
  tables().all.push_back(this);
  tables().reserved += span().size();
  tables().peak_reserved = std::max(tables().peak_reserved, tables().reserved);
}

SideTableMemory::~SideTableMemory() {
  const std::scoped_lock locked(tables().mutex);
  std::erase(tables().all, this);
  tables().reserved -= span().size();
}

SideTableUsage side_table_usage() {
  const std::scoped_lock locked(tables().mutex);
  SideTableUsage usage{.peak_reserved = tables().peak_reserved};
  for (const SideTableMemory* table : tables().all) usage.resident += resident_bytes(table->span());
  return usage;
}

}  // namespace winnow
