// A mutator that makes every kind of access at random, and checks the heap against a shadow graph of ids.
#pragma once

#include <random>

#include "tests/unit/gc/mock_host.h"

namespace winnow::gc::test {

struct RandomRun {
  uint64_t seed = 1;
  unsigned threads = 1;
  size_t steps = 0;  // for each thread
};

// A run, and the options of the heap that it is meant for.
struct Trial {
  std::vector<std::string> options;
  RandomRun run;
};
// `pick` chooses each setting from a list.
Trial stress_trial(uint64_t seed, FunctionRef<int(std::initializer_list<int>)> pick);
Trial tight_heap_trial(uint64_t seed);

// Ends the process, naming the seed, at the first difference.
void run_random_mutators(MockHost& host, const RandomRun& run);

}  // namespace winnow::gc::test
