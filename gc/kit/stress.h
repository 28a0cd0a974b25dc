// -XX:GCStress: frequent collections, which also take their rare paths at random.
#pragma once

#include <cstddef>
#include <cstdint>

namespace winnow::gc {

void start_stress();

// The bytes of allocation between forced collections; zero without stress.
size_t stress_interval();
// Counts allocated bytes, and is true when a collection is due.
bool stress_collection_due(size_t bytes);
// True about once in `period` calls under stress, and never otherwise. The sequence follows -XX:GCStressSeed.
bool stress_chance(unsigned period);
int64_t stress_seed();

}  // namespace winnow::gc
