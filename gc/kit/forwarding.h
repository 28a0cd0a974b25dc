// What every copier does to a header. An object that may move is *claimed* once, by a compare-and-swap that either
// forwards it or sets kKeptBit, which says that it stays.
#pragma once

#include <cstring>

#include "memory/object.h"

namespace winnow::gc {

constexpr uint32_t kKeptBit = 0x10;  // one of the collector's bits of the status word

inline Object* forwardee(Header header) {
  return Object::at(heap_base + (header.forwarding_index() << kObjectAlignmentShift));
}

inline bool is_claimed(Header header) { return header.is_forwarded() || (header.status() & kKeptBit) != 0; }

// Forwards the object to `copy`, or keeps it if that is null. On failure, `seen` becomes the winner's header.
// `alone` says that no other thread is claiming.
[[gnu::always_inline]] inline bool try_claim(Object* object, Header& seen, const Object* copy, bool alone,
                                             MemoryOrder order) {
  const Header claimed = copy != nullptr ? seen.forwarded_to((copy->address() - heap_base) >> kObjectAlignmentShift)
                                         : Header(seen.bits() | kKeptBit);
  if (alone) {
    object->header_word().store(claimed.bits(), kRelaxed);
    return true;
  }
  uint64_t found = seen.bits();
  const bool won = object->header_word().compare_exchange(found, claimed.bits(), order);
  seen = Header(found);
  return won;
}

// The world is stopped.
inline void clear_kept_bit(Object* object) {
  object->header_word().store(object->header().bits() & ~uint64_t{kKeptBit}, kRelaxed);
}

// Copies all but the header, which other workers may be reading.
[[gnu::always_inline]] inline void copy_body(const Object* from, Object* to, size_t size) {
  const auto copy = [&](size_t offset, size_t bytes) {
    std::memcpy(&to->field<char>(offset), &from->field<char>(offset), bytes);
  };
  if (size >= Header::kSize + 16) {
    if (size > 256) return copy(Header::kSize, size - Header::kSize);
    for (size_t offset = Header::kSize; offset + 16 < size; offset += 16) copy(offset, 16);
    copy(size - 16, 16);
  } else if (size > Header::kSize) {
    copy(Header::kSize, 8);
  }
}

}  // namespace winnow::gc
