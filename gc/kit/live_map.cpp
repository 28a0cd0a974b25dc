#include "gc/kit/live_map.h"

namespace winnow::gc {

LiveMap::LiveMap(const Environment& environment) : Bitmap(environment.heap), overhangs_(environment.heap) {
  // The first huge page would be mostly waste for a small heap.
  if (environment.settings.huge_pages && memory().size() > kHugePageSize) {
    prefer_huge_pages({memory().start + kHugePageSize, memory().end});
  }
}

void LiveMap::mark_rest(Span object, bool alone) const {
  uintptr_t address = align_down(object.start, kBytesPerWord) + kBytesPerWord;
  for (; address + kBytesPerWord <= object.end; address += kBytesPerWord) word(address).store(~uint64_t{0}, kRelaxed);
  if (address < object.end) add_bits(word(address), bit(object.end) - 1, alone);
  for (uintptr_t block = block_of(object.start) + kBlockSize; block < object.end; block += kBlockSize) {
    overhangs_[block] = object;
  }
}

size_t LiveMap::live_bytes(uintptr_t block) const {
  size_t count = 0;
  for (uintptr_t address = block; address < block + kBlockSize; address += kBytesPerWord) {
    count += std::popcount(word(address).load(kRelaxed));
  }
  return count * kBytesPerBit;
}

}  // namespace winnow::gc
