#include "gc/kit/free_list_space.h"

namespace winnow::gc {
namespace {

// Up to this size there is a class for each size, and above it two for each power of two.
constexpr size_t kLargestExactSize = 256;

constexpr unsigned class_of(size_t size) {
  if (size <= kLargestExactSize) return size / kObjectAlignment;
  const unsigned power = std::bit_width(size) - 1;
  return kLargestExactSize / kObjectAlignment + 2 * (power - std::countr_zero(kLargestExactSize)) +
         ((size >> (power - 1)) & 1);
}

// Those in which every chunk is that large.
uint64_t classes_that_hold(size_t size) { return ~uint64_t{0} << (class_of(size - kObjectAlignment) + 1); }

unsigned choose(uint64_t classes, bool largest) {
  return largest ? std::bit_width(classes) - 1 : std::countr_zero(classes);
}

}  // namespace

void FreeListSpace::Lists::push(Span chunk) {
  static_assert(class_of(kBlockSize) < kClasses);
  if (chunk.size() < sizeof(Chunk)) return;
  const unsigned size_class = class_of(chunk.size());
  List& list = by_class[size_class];
  *reinterpret_cast<Chunk*>(chunk.start) = {list.first, chunk.size()};
  list = {reinterpret_cast<Chunk*>(chunk.start), list.bytes + chunk.size()};
  filled |= uint64_t{1} << size_class;
}

Span FreeListSpace::Lists::pop(unsigned size_class) {
  List& list = by_class[size_class];
  const auto start = reinterpret_cast<uintptr_t>(list.first);
  const Chunk chunk = *list.first;
  __builtin_prefetch(chunk.next, 1);
  list = {chunk.next, list.bytes - chunk.size};
  if (chunk.next == nullptr) filled &= ~(uint64_t{1} << size_class);
  return {start, start + chunk.size};
}

void FreeListSpace::refill(Lists& cache, uint64_t classes, bool largest) {
  const Locked locked(mutex_);
  if ((filled_ & classes) == 0) return;
  const unsigned size_class = choose(filled_ & classes, largest);
  cache.by_class[size_class] = shared_[size_class].back();
  cache.filled |= uint64_t{1} << size_class;
  available_.fetch_sub(cache.by_class[size_class].bytes, kRelaxed);
  shared_[size_class].pop_back();
  if (shared_[size_class].empty()) filled_ &= ~(uint64_t{1} << size_class);
}

Span FreeListSpace::acquire(size_t least, size_t most, unsigned worker) {
  Lists& cache = caches_[worker];
  const uint64_t classes = classes_that_hold(least);
  if ((cache.filled & classes) == 0) refill(cache, classes, most > least);
  Span chunk = (cache.filled & classes) != 0 ? cache.pop(choose(cache.filled & classes, most > least))
                                             : blocks_.allocate(kBlockSize, kind_);
  const Span taken = chunk.take(std::min(most, chunk.size()));
  cache.push(chunk);
  return taken;
}

void FreeListSpace::give_back(Span unused, unsigned worker) { caches_[worker].push(unused); }

void FreeListSpace::share(Lists& lists) {
  const Locked locked(mutex_);
  for (filled_ |= lists.filled; lists.filled != 0; lists.filled &= lists.filled - 1) {
    const unsigned size_class = std::countr_zero(lists.filled);
    shared_[size_class].push_back(std::exchange(lists.by_class[size_class], {}));
    available_.fetch_add(shared_[size_class].back().bytes, kRelaxed);
  }
}

void FreeListSpace::share_workers_lists() {
  for (Lists& cache : caches_) share(cache);
}

void FreeListSpace::reset() {
  std::ranges::fill(caches_, Lists());
  shared_ = {};
  filled_ = 0;
  available_.store(0, kRelaxed);
}

void FreeListSpace::sweep(uintptr_t block, const LiveMap& map) {
  Span rest = block_at(block);
  if (map.next_set(rest) == rest.end) return blocks_.release(rest);
  Lists found;
  while ((rest.start = map.next_clear(rest)) < rest.end) found.push(rest.take(map.next_set(rest) - rest.start));
  map.clear_block(block);
  share(found);
}

}  // namespace winnow::gc
