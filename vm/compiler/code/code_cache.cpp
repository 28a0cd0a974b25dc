#include "vm/compiler/code/code_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <map>

#include "memory/low_space.h"
#include "support/bits.h"
#include "support/check.h"
#include "support/counter.h"
#include "support/options.h"
#include "threads/mutex.h"

namespace winnow::vm::jit {
namespace {

Option<size_t> reserved_size{"ReservedCodeCacheSize", 240 * kMiB, "The most memory for compiled code"};
Counter bytes_in_use{"compiler.code_bytes"};
Counter bytes_among_memory{"memory.code_bytes", [] { return bytes_in_use.value(); }};

constexpr size_t kGranule = kCacheLineSize;

class CodeCache {
 public:
  CodeCache() : size_(align_up(*reserved_size, 64 * kKiB)) {
    if (*reserved_size < 64 * kKiB || *reserved_size > 512 * kMiB) reserved_size.reject("it must be from 64k to 512m");
    constexpr size_t kPage = 4 * kKiB;
    base_ = align_up(reinterpret_cast<uintptr_t>(allocate_low(size_ + kPage)), kPage);
    owners_ = static_cast<CompiledCode**>(mmap(nullptr, size_ / kGranule * sizeof(void*), PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (base_ == 0 || owners_ == MAP_FAILED ||
        mprotect(reinterpret_cast<void*>(base_), size_, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
      exit_with_error("Could not reserve executable memory for the code cache; -Xint runs without it");
    }
    free_[0] = size_;
  }

  std::span<uint8_t> allocate(size_t bytes, CompiledCode* owner) {
    const Locked locked(mutex_);
    const size_t rounded = align_up(bytes, kGranule);
    const auto fit = std::ranges::find_if(free_, [&](const auto& range) { return range.second >= rounded; });
    if (fit == free_.end()) return {};
    const auto [offset, size] = *fit;
    free_.erase(fit);
    if (size > rounded) free_[offset + rounded] = size - rounded;
    std::fill_n(owners_ + offset / kGranule, rounded / kGranule, owner);
    bytes_in_use.add(static_cast<int64_t>(rounded));
    return {reinterpret_cast<uint8_t*>(base_ + offset), bytes};
  }

  void free(std::span<uint8_t> code) {
    const Locked locked(mutex_);
    const size_t offset = reinterpret_cast<uintptr_t>(code.data()) - base_;
    const size_t rounded = align_up(code.size(), kGranule);
    std::fill_n(owners_ + offset / kGranule, rounded / kGranule, nullptr);
    bytes_in_use.add(-static_cast<int64_t>(rounded));
    const auto freed = free_.emplace(offset, rounded).first;
    join_with_next(freed);
    if (freed != free_.begin()) join_with_next(std::prev(freed));
  }

  CompiledCode* find(uintptr_t address) const {
    return address - base_ < size_ ? owners_[(address - base_) / kGranule] : nullptr;
  }

 private:
  using Ranges = std::map<size_t, size_t>;  // offset and size

  void join_with_next(Ranges::iterator range) {
    const auto next = std::next(range);
    if (next == free_.end() || range->first + range->second != next->first) return;
    range->second += next->second;
    free_.erase(next);
  }

  size_t size_;
  uintptr_t base_ = 0;
  CompiledCode** owners_ = nullptr;  // for each granule
  Mutex mutex_;
  Ranges free_;
};

// Made for the stubs, before there is a second thread. Code may still run while the process exits.
CodeCache* cache = nullptr;

}  // namespace

std::span<uint8_t> allocate_code(size_t bytes, CompiledCode* owner) {
  if (cache == nullptr) cache = new CodeCache;
  return cache->allocate(bytes, owner);
}

void free_code(std::span<uint8_t> code) { cache->free(code); }

CompiledCode* code_containing(uintptr_t address) { return cache != nullptr ? cache->find(address) : nullptr; }

}  // namespace winnow::vm::jit
