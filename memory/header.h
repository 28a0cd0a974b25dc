// The object header: 8 bytes, a status word and then a shape word.
//
//              shape word                     status word
//              63           40 39    33 32    31           9  8 7  6  5         0
//             +---------------+--------+--+  +--------------+----+--+-----------+
//   neutral   | shape         |   0    | 0|  | 0            | 00 | 0| collector |
//   biased    | shape         |   0    | 0|  | owner, epoch | 01 | 0| collector |
//   thin      | shape         |   0    | 0|  | owner        | 10 | 0| collector |
//   inflated  | shape         |   0    | 0|  | monitor      | 11 | 0| collector |
//   hashed    | shape         |   0    | 0|  | hash (25 bits)    | 1| collector |
//   forwarded | shape         | address| 1|  | address                          |
//             +---------------+--------+--+  +----------------------------------+
//
//   from \ event   lock                 last unlock   hash                  collector copies
//   neutral        biased, or thin      -             hashed                forwarded
//   biased         same owner: no write no write      revoke, then again    forwarded
//                  other: revoke
//   thin           same owner: no write thin, free    inflated              forwarded
//                  other: spin, inflate
//   thin, free     thin                 -             hashed                forwarded
//   hashed         inflated             -             no write              forwarded
//   inflated       no write             no write      kept in the monitor   forwarded
//
// A free thin lock has owner zero; unlike a neutral object, it is never biased again. Revocation leaves a thin
// lock, and an idle monitor deflates to a free one or to hashed. Recursion is counted on the owner's lock stack. A
// new object has a status of zero. A change to a live status word is a compare-and-swap that keeps the bits it does
// not own. There are two exceptions: a collector may use plain stores while the world is stopped, and if it writes at
// no other time, so may the holder of a thin lock to free it.
//
// A shape is aligned to 256 bytes in the low space, so the shape word is its address, and a class check is one
// compare. A mutator never sees a forwarded object. The forwarding address counts words from the heap base.
#pragma once

#include <cstdint>

namespace winnow {

namespace status {

constexpr uint32_t kCollectorMask = 0x3f;  // age, mark or log bits: the collector's to divide

constexpr uint32_t kHashedBit = 1U << 6;
constexpr unsigned kHashShift = 7;

constexpr uint32_t kStateMask = 7U << 6;
constexpr uint32_t kNeutral = 0U << 7;
constexpr uint32_t kBiased = 1U << 7;
constexpr uint32_t kThin = 2U << 7;
constexpr uint32_t kInflated = 3U << 7;
constexpr unsigned kPayloadShift = 9;

}  // namespace status

// A copy of both words.
class Header {
 public:
  static constexpr unsigned kStatusOffset = 0;
  static constexpr unsigned kShapeOffset = 4;
  static constexpr unsigned kSize = 8;

  constexpr explicit Header(uint64_t bits) : bits_(bits) {}
  constexpr Header(uint32_t shape_address, uint32_t status) : bits_(uint64_t{shape_address} << 32 | status) {}

  constexpr uint64_t bits() const { return bits_; }
  constexpr uint32_t status() const { return static_cast<uint32_t>(bits_); }
  constexpr uint32_t shape_address() const { return static_cast<uint32_t>((bits_ & kShapeMask) >> 32); }

  constexpr bool is_forwarded() const { return (bits_ & kForwardedBit) != 0; }
  constexpr uint64_t forwarding_index() const { return status() | ((bits_ >> 1) & kHighIndexMask); }
  constexpr Header forwarded_to(uint64_t index) const {
    return Header((bits_ & kShapeMask) | kForwardedBit | (index & kHighIndexMask) << 1 | static_cast<uint32_t>(index));
  }

 private:
  static constexpr uint64_t kShapeMask = ~uint64_t{0} << 40;
  static constexpr uint64_t kForwardedBit = uint64_t{1} << 32;
  static constexpr uint64_t kHighIndexMask = uint64_t{0x7f} << 32;

  uint64_t bits_;
};

}  // namespace winnow
