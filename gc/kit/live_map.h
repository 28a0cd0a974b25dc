// The result of marking: a bit for *every* word of each live object, not only its first. So a block's live bytes
// and an object's compacted address are counts of bits, and free space is a run of clear bits: none of them reads
// the heap.
#pragma once

#include "gc/kit/bitmap.h"
#include "gc/kit/blocks.h"

namespace winnow::gc {

class LiveMap : public Bitmap<kObjectAlignmentShift> {
 public:
  explicit LiveMap(const Environment& environment);

  // Marks an object that was not marked a moment ago. False if another worker has been faster. `alone` says that
  // no other thread is marking.
  [[gnu::always_inline]] bool mark(uintptr_t object, size_t size, bool alone) const {
    const size_t count = size / kBytesPerBit;
    const bool spills = index(object) + count > 64;
    const uint64_t mask = (spills ? ~uint64_t{0} : ~uint64_t{0} >> (64 - count)) << index(object);
    if ((add_bits(word(object), mask, alone) & bit(object)) != 0) return false;
    if (spills) [[unlikely]] {
      mark_rest({object, object + size}, alone);
    }
    return true;
  }

  size_t live_bytes(uintptr_t block) const;
  // The live object that starts in an earlier block and extends into this one, if there is one.
  Span overhang(uintptr_t block) const { return overhangs_[block]; }
  // The part of the block in which objects start.
  Span own_part(uintptr_t block) const {
    return {std::clamp(overhang(block).end, block, block + kBlockSize), block + kBlockSize};
  }

  // Calls `visit(object, shape)` for each live object that starts in the block.
  template <class Visit>
  [[gnu::always_inline]] void for_each_object(uintptr_t block, Visit visit) const {
    for (Span rest = own_part(block); (rest.start = next_set(rest)) < rest.end;) {
      // Within a run of live objects, finding the next does not wait for the bitmap.
      for (const uintptr_t run_end = next_clear(rest); rest.start < run_end;) {
        Object* object = Object::at(rest.start);
        const Shape& shape = shape_of(object->header());
        rest.start += object->size(shape);
        visit(object, shape);
      }
    }
  }

  void clear_block(uintptr_t block) const {
    clear(block_at(block));
    overhangs_[block] = {};
  }

 private:
  [[gnu::always_inline]] static uint64_t add_bits(Atomic<uint64_t>& word, uint64_t mask, bool alone) {
    if (!alone) return word.fetch_or(mask, kRelaxed);
    const uint64_t before = word.load(kRelaxed);
    word.store(before | mask, kRelaxed);
    return before;
  }
  void mark_rest(Span object, bool alone) const;

  SideTable<Span, kBlockShift> overhangs_;
};

}  // namespace winnow::gc
