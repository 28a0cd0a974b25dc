#include "tests/unit/gc/random_mutator.h"

#include <cstring>
#include <thread>

#include "support/check.h"
#include "threads/locking.h"

namespace winnow::gc::test {
namespace {

using Id = uint32_t;
constexpr Id kNull = 0;
constexpr Id kEmpty = 1;  // all empty objects
constexpr size_t kCells = 200;
constexpr size_t kSharedSlots = 8;
// Register 0 holds a table, whose entries live long enough to grow old. The last register is scratch.
constexpr size_t kTableLength = 20000;
constexpr size_t kScratch = 15;

struct Shadow {
  const Shape* shape = nullptr;
  std::vector<Id> slots{};
  uint32_t byte_count = 0;
  int32_t hash = 0;
};

class RandomMutator : public Mutator {
 public:
  RandomMutator(MockHost& host, uint64_t seed, RootCell* shared)
      : host_(host), shapes_(host.shapes), seed_(seed), random_(seed), shared_(shared) {
    RootSet* strong = host.create_set(RootSet::Kind::kStrong);
    RootSet* weak = host.create_set(RootSet::Kind::kWeak);
    for (size_t index = 0; index < kCells; ++index) {
      strong_cells_[index] = strong->allocate();
      weak_cells_[index] = weak->allocate();
    }
  }

  void run(size_t steps) {
    for (size_t step = 0; step < steps; ++step) {
      poll();
      if (registers[0] == nullptr) allocate(0, shapes_.array, kTableLength);
      if (registers[0] != nullptr) act();
      if (step % 50000 == 49999) check_all();
    }
    check_all();
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  size_t any_register() { return 1 + below(kScratch - 1); }

  void require(bool condition, const char* what) const {
    if (!condition) WINNOW_FATAL("{} (mutator seed {})", what, seed_);
  }
  Id id(const Object* object) const {
    return object == nullptr ? kNull : &object->shape() == shapes_.empty ? kEmpty : id_of(object);
  }
  void set(size_t index, Object* object, Id expected) {
    require(id(object) == expected, "a load found the wrong object");
    registers[index] = object;
    ids_[index] = expected;
  }
  size_t offset(Id holder, size_t index) const {
    return (shadows_[holder].shape == shapes_.extended ? kFirstExtraSlot : kFirstSlot) + index * sizeof(Slot);
  }
  bool is_weak(Id holder, size_t index) const { return index == 0 && shadows_[holder].shape == shapes_.weak; }

  void act() {
    const size_t choice = below(1000);
    if (choice < 350) return allocate_any();
    if (choice < 650) return write();
    if (choice < 880) return read();
    if (choice < 950) return use_cell();
    if (choice < 965) return copy_range();
    if (choice < 980) return trade();
    if (choice < 990) return hash_and_lock();
    if (choice < 992) return pin();
    if (choice < 993 && below(20) == 0) return load_class();
    if (Object* reference = take_pending_reference(*this)) {
      require(&reference->shape() == shapes_.weak, "the pending queue holds something else");
      require(peek_weak(*this, reference, kReferent) == nullptr, "a pending reference was not cleared");
    }
  }

  void allocate_any() {
    const size_t kind = below(10000);
    const size_t target = any_register();
    if (kind < 6000) return allocate(target, shapes_.node, 0);
    if (kind < 6500) return allocate(target, shapes_.empty, 0);
    if (kind < 7000) return allocate(target, shapes_.weak, 0);
    if (kind < 7100) return allocate(target, shapes_.wide, 0);
    if (kind < 7400) return allocate(target, shapes_.extended, below(40));
    if (kind < 8700) return allocate(target, shapes_.array, below(20));
    if (kind < 9950) return allocate(target, shapes_.bytes, below(200));
    const bool references = below(2) == 0;
    const size_t bytes = kind < 9996 ? below(8 * kKiB) : below(400 * kKiB);
    allocate(target, references ? shapes_.array : shapes_.bytes, references ? bytes / sizeof(Slot) : bytes);
  }

  void allocate(size_t target, const Shape* shape, uint32_t length) {
    const Id fresh = shadows_.size();
    Object* object = make(shape, fresh, length);
    if (object == nullptr) return drop_all();
    if (shape == shapes_.empty) return set(target, object, kEmpty);
    Shadow& shadow = shadows_.emplace_back(Shadow{shape});
    if (shape == shapes_.bytes) {
      shadow.byte_count = length;
      std::memset(&object->field<char>(kFirstSlot), static_cast<char>(fresh), length);
    } else {
      shadow.slots.resize(shape->kind == ShapeKind::kInstance ? (shape->base_size - kFirstSlot) / sizeof(Slot)
                          : shape == shapes_.weak             ? 3
                                                              : length);
    }
    if (const size_t referent = any_register(); shape == shapes_.weak && ids_[referent] != kEmpty) {
      store(*this, object, kReferent, registers[referent]);
      shadow.slots[0] = ids_[referent];
    }
    set(target, object, fresh);
  }

  void drop_all() {
    check_all();
    for (size_t index = 0; index < kScratch; ++index) set(index, nullptr, kNull);
    for (RootCell* cell : strong_cells_) store_root(*this, cell, nullptr);
    strong_ids_.fill(kNull);
  }

  // An object whose class nothing else keeps alive.
  void load_class() {
    RootSet* set = host_.create_set(RootSet::Kind::kConditional);
    allocate(any_register(), host_.node_owned_by(set), 0);
    set->drop();
  }

  void write() {
    const size_t holder = below(8) == 0 ? 0 : any_register();
    std::vector<Id>& slots = shadows_[ids_[holder]].slots;
    if (slots.empty()) return;
    const size_t index = below(slots.size());
    if (is_weak(ids_[holder], index)) return;
    const size_t value = below(10) == 0 ? kScratch : any_register();
    const size_t at = offset(ids_[holder], index);
    const size_t way = below(10);
    if (way == 0) {
      require(id(exchange(*this, registers[holder], at, registers[value])) == slots[index], "exchange went wrong");
    } else if (way == 1) {
      Object* present = load(*this, registers[holder], at);
      Object* expected = below(2) == 0 ? present : registers[any_register()];
      require(compare_exchange(*this, registers[holder], at, expected, registers[value]) == present, "CAS went wrong");
      if (expected != present) return;
    } else {
      store(*this, registers[holder], at, registers[value]);
    }
    slots[index] = ids_[value];
  }

  void read() {
    const size_t holder = below(4) == 0 ? 0 : any_register();
    const Id holder_id = ids_[holder];
    const std::vector<Id>& slots = shadows_[holder_id].slots;
    if (slots.empty()) return;
    const size_t index = below(slots.size());
    if (!is_weak(holder_id, index)) {
      return set(any_register(), load(*this, registers[holder], offset(holder_id, index)), slots[index]);
    }
    if (Object* referent = load_weak(*this, registers[holder], kReferent)) set(any_register(), referent, slots[0]);
  }

  void use_cell() {
    const size_t cell = below(kCells);
    const size_t index = any_register();
    switch (below(4)) {
      case 0: return set(index, load_root(*this, strong_cells_[cell]), strong_ids_[cell]);
      case 1: strong_ids_[cell] = ids_[index]; return store_root(*this, strong_cells_[cell], registers[index]);
      case 2:
        if (Object* object = load_weak_root(*this, weak_cells_[cell])) set(index, object, weak_ids_[cell]);
        return;
      default: weak_ids_[cell] = ids_[index]; return store_root(*this, weak_cells_[cell], registers[index]);
    }
  }

  void copy_range() {
    const size_t from = below(kScratch);
    const size_t to = below(4) == 0 ? from : below(kScratch);
    Shadow& source = shadows_[ids_[from]];
    Shadow& target = shadows_[ids_[to]];
    if (source.shape != shapes_.array || target.shape != shapes_.array) return;
    const size_t count = below(std::min({source.slots.size(), target.slots.size(), size_t{600}}) + 1);
    const size_t first = below(source.slots.size() - count + 1);
    const size_t place = from == to && first > 0 && below(2) == 0 ? first - 1 : below(target.slots.size() - count + 1);
    copy(*this, registers[from], slot_offset(first), registers[to], slot_offset(place), count);
    if (count != 0) std::memmove(&target.slots[place], &source.slots[first], count * sizeof(Id));
  }

  // Threads race on a few shared slots, with pairs of nodes that vouch for each other.
  void trade() {
    const auto token = static_cast<Id>(random_());
    registers[kScratch] = make(shapes_.node, token);
    Object* outer = registers[kScratch] == nullptr ? nullptr : make(shapes_.node, ~token);
    Object* inner = std::exchange(registers[kScratch], nullptr);
    if (outer == nullptr) return drop_all();
    store(*this, outer, slot_offset(1), inner);
    const Object* taken = exchange(*this, load_root(*this, shared_), slot_offset(below(kSharedSlots)), outer);
    if (taken == nullptr) return;
    require(id_of(load(*this, const_cast<Object*>(taken), slot_offset(1))) == ~id_of(taken), "a traded pair is broken");
  }

  void hash_and_lock() {
    const size_t index = any_register();
    if (ids_[index] <= kEmpty) return;
    const bool locks = below(2) == 0;
    if (locks) lock(*this, registers[index]);
    if (below(2) == 0) {
      const int32_t hash = identity_hash(*this, registers[index]);
      const int32_t before = std::exchange(shadows_[ids_[index]].hash, hash);
      require(before == 0 || before == hash, "an identity hash changed");
    }
    make(shapes_.bytes, 0, 1000);
    if (locks) require(unlock(*this, registers[index]), "a lock was lost");
  }

  void pin() {
    const size_t index = any_register();
    Object* object = registers[index];
    if (object == nullptr || !try_pin(*this, object)) return;
    make(shapes_.bytes, 0, 4000);
    require(registers[index] == object, "a pinned object moved");
    unpin(*this, object);
  }

  // Walks all that is strongly reachable, with no safepoint.
  void check_all() {
    std::vector<Object*> found(shadows_.size());
    std::vector<Id> queue;
    const auto reach = [&](Object* object, Id expected) {
      require(id(object) == expected, "the heap differs from its shadow");
      if (expected <= kEmpty) return;
      require(found[expected] == nullptr || found[expected] == object, "an object has two copies");
      if (std::exchange(found[expected], object) == nullptr) queue.push_back(expected);
    };
    for (size_t index = 0; index < kScratch; ++index) reach(registers[index], ids_[index]);
    for (size_t cell = 0; cell < kCells; ++cell) reach(load_root(*this, strong_cells_[cell]), strong_ids_[cell]);
    for (size_t position = 0; position < queue.size(); ++position) {
      const Id holder = queue[position];
      const Shadow& shadow = shadows_[holder];
      require(&found[holder]->shape() == shadow.shape && shadow.shape->base_size != 0, "an object's shape changed");
      const std::string_view bytes(&found[holder]->field<char>(kFirstSlot), shadow.byte_count);
      require(bytes.find_first_not_of(static_cast<char>(holder)) == std::string_view::npos, "an array's bytes changed");
      for (size_t index = is_weak(holder, 0) ? 1 : 0; index < shadow.slots.size(); ++index) {
        reach(load(*this, found[holder], offset(holder, index)), shadow.slots[index]);
      }
    }
    for (const Id holder : queue) {
      const Object* referent = is_weak(holder, 0) ? found[shadows_[holder].slots[0]] : nullptr;
      require(referent == nullptr || peek_weak(*this, found[holder], kReferent) == referent,
              "a live referent was lost");
    }
    for (size_t cell = 0; cell < kCells; ++cell) {
      const Object* object = found[weak_ids_[cell]];
      require(object == nullptr || load_weak_root(*this, weak_cells_[cell]) == object, "a live weak root was lost");
    }
  }

  MockHost& host_;
  const Shapes& shapes_;
  const uint64_t seed_;
  std::mt19937_64 random_;
  RootCell* const shared_;
  std::vector<Shadow> shadows_{2};
  std::array<Id, kScratch + 1> ids_{};
  std::array<RootCell*, kCells> strong_cells_{}, weak_cells_{};
  std::array<Id, kCells> strong_ids_{}, weak_ids_{};
};

}  // namespace

Trial stress_trial(uint64_t seed, FunctionRef<int(std::initializer_list<int>)> pick) {
  const unsigned threads = pick({1, 2, 4});
  const int workers = pick({1, 2, 8});
  return {.options = {fmt::format("MaxHeapSize={}m", pick({4, 8, 24})), "InitialHeapSize=3m",
                      fmt::format("ParallelGCThreads={}", workers),
                      fmt::format("ConcGCThreads={}", std::min(workers, pick({1, 3}))),
                      fmt::format("MaxTenuringThreshold={}", pick({0, 1, 15})),
                      fmt::format("HeapBaseMinAddress={}g", pick({2, 32})),
                      fmt::format("GCStress={}k", pick({64, 256})), fmt::format("GCStressSeed={}", seed)},
          .run = {.seed = seed, .threads = threads, .steps = 60000 / threads}};
}

Trial tight_heap_trial(uint64_t seed) {
  return {.options = {"MaxHeapSize=6m", "InitialHeapSize=6m", "ParallelGCThreads=3"},
          .run = {.seed = seed, .threads = 3, .steps = 300000}};
}

void run_random_mutators(MockHost& host, const RandomRun& run) {
  RootCell* shared = host.create_set(RootSet::Kind::kStrong)->allocate();
  {
    Mutator mutator;
    store_root(mutator, shared, mutator.make(host.shapes.array, 0, kSharedSlots));
  }
  std::vector<std::jthread> threads;
  threads.reserve(run.threads);
  for (unsigned index = 0; index < run.threads; ++index) {
    // Threads finish at different times, and so leave with entries in their buffers while others collect.
    threads.emplace_back(
        [&, index] { RandomMutator(host, run.seed + index, shared).run(run.steps * 4 / (4 + index)); });
  }
}

}  // namespace winnow::gc::test
