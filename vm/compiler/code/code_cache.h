// Executable memory, in the low space so that any piece can reach any other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace winnow::vm::jit {

struct CompiledCode;

// Empty if the cache is full. `owner` is null for a stub.
std::span<uint8_t> allocate_code(size_t bytes, CompiledCode* owner);
void free_code(std::span<uint8_t> code);

// Null for an address in a stub, or outside the cache. Takes no lock, so a signal handler may call it.
CompiledCode* code_containing(uintptr_t address);

}  // namespace winnow::vm::jit
