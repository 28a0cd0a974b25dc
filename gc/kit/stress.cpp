#include "gc/kit/stress.h"

#include <fmt/core.h>

#include <random>

#include "support/options.h"
#include "threads/mutex.h"

namespace winnow::gc {
namespace {

Option<size_t> gc_stress{"GCStress", 0, "Start a collection after this many bytes of allocation; 0 is off"};
Option<int64_t> gc_stress_seed{"GCStressSeed", 1, "Seeds the choice of rare paths under GCStress"};

Atomic<size_t> allocated;
Mutex generator_mutex;

std::mt19937_64& generator() {
  static std::mt19937_64 instance(*gc_stress_seed);
  return instance;
}

}  // namespace

void start_stress() {
  allocated.store(0, kRelaxed);
  if (*gc_stress == 0) return;
  generator().seed(*gc_stress_seed);
  if (!gc_stress_seed.is_given()) fmt::print(stderr, "GC stress follows -XX:GCStressSeed={}\n", *gc_stress_seed);
}

size_t stress_interval() { return *gc_stress; }

bool stress_collection_due(size_t bytes) {
  if (*gc_stress == 0) return false;
  const size_t before = allocated.fetch_add(bytes, kRelaxed);
  return before / *gc_stress != (before + bytes) / *gc_stress;
}

bool stress_chance(unsigned period) {
  if (*gc_stress == 0) return false;
  const Locked locked(generator_mutex);
  return generator()() % period == 0;
}

int64_t stress_seed() { return *gc_stress_seed; }

}  // namespace winnow::gc
