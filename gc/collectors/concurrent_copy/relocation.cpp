#include "gc/collectors/concurrent_copy/relocation.h"

#include <array>
#include <span>

#include "gc/kit/forwarding.h"
#include "gc/kit/root_storage.h"
#include "gc/kit/slots.h"
#include "gc/kit/stress.h"
#include "gc/kit/thread_roots.h"
#include "gc/telemetry/pause_record.h"
#include "support/counter.h"
#include "threads/locking.h"

namespace winnow::gc {
namespace {

Counter evacuated_blocks{"concurrent_copy.evacuated_blocks"};
Counter kept_blocks{"concurrent_copy.kept_blocks"};

constexpr size_t kBufferSize = 8 * kKiB;
// A larger object that does not fit gets memory of its own, so that little of a buffer is ever thrown away.
constexpr size_t kLargestRefillingObject = 512;

// Another thread may keep the object in place and start to write it. This copy then loses, and is never read.
[[gnu::no_sanitize_thread]] void copy_speculatively(const Object* from, Object* to, size_t size) {
  for (size_t offset = Header::kSize; offset < size; offset += sizeof(uint64_t)) {
    *reinterpret_cast<uint64_t*>(reinterpret_cast<char*>(to) + offset) =
        *reinterpret_cast<const volatile uint64_t*>(reinterpret_cast<const char*>(from) + offset);
  }
}

// The address from now on of an object that has been claimed.
Object* moved(Object* object) {
  const Header header(object->header_word().load(kAcquire));
  return header.is_forwarded() ? forwardee(header) : object;
}

// Objects are visited in address order, but too sparsely for the processor to see it.
void prefetch_beyond(const Object* object) { __builtin_prefetch(&object->field<char>(kKiB), 1); }

// Heals slots, by the time that it is destroyed. It does so in batches, because each old header is a cache miss, and
// a compare-and-swap would keep the next from overlapping with it.
class SlotHealer {
 public:
  SlotHealer(BlockKinds kinds, const Host& host) : kinds_(kinds), referent_offset_(host.reference_layout().referent) {}
  ~SlotHealer() { heal(); }

  [[gnu::always_inline]] void add_slots(const Object* object, const Shape& shape) {
    for_each_slot(object, shape, referent_offset_, [this](const Slot* slot) {
      Object* target = Slot::decode_not_null(slot_bits(slot).load(kAcquire));
      batch_[count_] = {slot, target};
      count_ += is_condemned(kinds_[target]) ? 1 : 0;
      if (count_ == batch_.size()) heal();
    });
  }

 private:
  // A failed swap means that a mutator has written the slot, and so has healed it.
  void heal() {
    const auto stale = std::span(batch_).first(std::exchange(count_, 0));
    for (const auto& [slot, target] : stale) __builtin_prefetch(target);
    for (const auto& [slot, target] : stale) {
      Slot::Bits bits = Slot::encode_not_null(target);
      slot_bits(slot).compare_exchange(bits, Slot::encode_not_null(moved(target)), kRelease);
    }
  }

  const BlockKinds kinds_;
  const uint32_t referent_offset_;
  std::array<std::pair<const Slot*, Object*>, 128> batch_;
  size_t count_ = 0;
};

}  // namespace

void Relocation::condemn(std::vector<uintptr_t> from_blocks) {
  from_blocks_ = std::move(from_blocks);
  for (const uintptr_t block : from_blocks_) blocks_.set_kind(block_at(block), BlockKind::kFromOld);
}

void Relocation::pardon() {
  for (const uintptr_t block : std::exchange(from_blocks_, {})) blocks_.set_kind(block_at(block), BlockKind::kOld);
}

// The to-space is young while it fills, so that a weak load never takes a copy that is not yet marked for dead.
void Relocation::reserve_to_space(size_t live_bytes) {
  for (size_t bytes = 0; bytes < live_bytes + live_bytes / 16; bytes += kBlockSize) {
    const Span block = blocks_.allocate(kBlockSize, BlockKind::kYoung);
    if (block.empty()) break;
    const Locked locked(mutex_);
    spare_blocks_.push_back(block.start);
  }
}

Span Relocation::acquire(size_t least, size_t most) {
  if (least > kLargestSmallObject || stress_chance(64)) return {};
  const Locked locked(mutex_);
  if (open_.size() < least) {
    const Span block =
        spare_blocks_.empty() ? blocks_.allocate(kBlockSize, BlockKind::kYoung) : block_at(spare_blocks_.back());
    if (block.empty()) return {};
    if (!spare_blocks_.empty()) spare_blocks_.pop_back();
    to_blocks_.push_back(block.start);
    open_ = block;
  }
  return open_.take(std::min(most, open_.size()));
}

Object* Relocation::forward_condemned(Object* object, Span& buffer) {
  Header header(object->header_word().load(kAcquire));
  if (!is_claimed(header) && is_copying_.load(kRelaxed)) {
    const size_t size = object->size(shape_of(header));
    Span own;
    Span& free = size <= std::max(buffer.size(), kLargestRefillingObject) ? buffer : own;
    if (size > free.size()) free = acquire(size, &free == &own ? size : kBufferSize);
    Object* copy = free.empty() || blocks_.is_pinned(block_of(object->address())) ? nullptr : Object::at(free.start);
    if (copy != nullptr) {
      copy->header_word().store(header.bits(), kRelaxed);
      copy_speculatively(object, copy, size);
    }
    if (try_claim(object, header, copy, false, kAcqRel)) {
      if (copy == nullptr) {
        has_kept_[object->address()].store(true, kRelaxed);
        return object;
      }
      map_.mark(free.take(size).start, size, false);
      return copy;
    }
  }
  return header.is_forwarded() ? forwardee(header) : object;
}

void Relocation::flip(const StoppedWorld& world) {
  is_copying_.store(true, kRelaxed);
  for (Worker& worker : workers_) worker.buffer = {};
  world.for_each_thread([](Thread& thread) { buffer_of(thread) = {}; });
  sweep_monitors([this](Object* object) { return forward(object); });
}

void Relocation::forward_roots(Thread& thread) {
  update_thread_roots(host_, thread, [&](Object* object) { return forward(object, buffer_of(thread)); });
}

void Relocation::evacuate(uintptr_t from_block, unsigned worker) {
  Span& buffer = workers_[worker].buffer;
  map_.for_each_object(from_block, [&](Object* object, const Shape& /*shape*/) {
    prefetch_beyond(object);
    forward_condemned(object, buffer);
  });
}

std::vector<uintptr_t> Relocation::close_to_space() {
  is_copying_.store(false, kRelaxed);
  const Locked locked(mutex_);
  for (const uintptr_t block : std::exchange(spare_blocks_, {})) blocks_.release(block_at(block));
  open_ = {};
  for (const uintptr_t block : to_blocks_) {
    count_copied_bytes(map_.live_bytes(block));
    blocks_.set_kind(block_at(block), BlockKind::kOld);
  }
  return std::exchange(to_blocks_, {});
}

void Relocation::update_block(uintptr_t block) const {
  if (is_condemned(blocks_.kinds()[block]) && !has_kept_[block].load(kRelaxed)) return;
  SlotHealer healer(blocks_.kinds(), host_);
  map_.for_each_object(block, [&](const Object* object, const Shape& shape) {
    prefetch_beyond(object);
    if (!object->header().is_forwarded()) healer.add_slots(object, shape);
  });
}

void Relocation::update_span(Span span) const {
  SlotHealer healer(blocks_.kinds(), host_);
  while (!span.empty() && Object::at(span.start)->header().bits() != 0) {
    const Object* object = Object::at(span.start);
    const Shape& shape = shape_of(object->header());
    span.start += object->size(shape);
    healer.add_slots(object, shape);
  }
}

void Relocation::update_root_cells() const {
  const auto update = [this](Object* object) { return is_condemned(blocks_.kinds()[object]) ? moved(object) : object; };
  for (const RootStorage* set : all_root_sets())
    set->for_each_chunk([&](RootChunk& chunk) { chunk.swap_cells(update); });
}

void Relocation::finish() {
  for (const uintptr_t block : std::exchange(from_blocks_, {})) {
    const bool has_kept = has_kept_[block].exchange(false, kRelaxed);
    if (has_kept) {
      map_.for_each_object(block, [](Object* object, const Shape& /*shape*/) {
        // Atomically, since mutators may be locking or hashing it.
        if (!object->header().is_forwarded()) object->status_word().fetch_and(~kKeptBit, kRelaxed);
      });
    }
    // A large object, or one that a compaction has left across two blocks, may reach into it.
    const Span overhang = map_.overhang(block);
    if (has_kept || (!overhang.empty() && !Object::at(overhang.start)->header().is_forwarded())) {
      blocks_.set_kind(block_at(block), BlockKind::kOld);
      kept_blocks.add();
    } else {
      blocks_.release(block_at(block));
      evacuated_blocks.add();
    }
  }
}

}  // namespace winnow::gc
