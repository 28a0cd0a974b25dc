#pragma once

#include <cstdint>

namespace winnow {

// Where a new thread's sequence of hashes starts. It depends only on -XX:HashSeed and on how many came before.
uint64_t next_hash_seed();

}  // namespace winnow
