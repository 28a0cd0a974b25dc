#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace winnow {

// std::memmove, without a cliff that arrays meet often, since large ones start at the same offset in a page. From just
// over 2 KiB, glibc uses the processor's string copy, which on AMD's is 17 times slower if the target lies 1 to 31
// bytes further into its page than the source.
inline void move_bytes(void* to, const void* from, size_t count) {
  constexpr size_t kPiece = 2048;
  const uintptr_t distance = reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
  // A target that starts inside the source is copied backwards, and never in that way.
  const bool is_slow = count > kPiece && (distance - 1) % 4096 < 31 && distance >= count;
  if (!is_slow) return void(std::memmove(to, from, count));
  for (size_t done = 0; done < count; done += kPiece) {
    std::memmove(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, std::min(kPiece, count - done));
  }
}

}  // namespace winnow
