// All that code outside the compiler's back end knows of particular processors. Both are only hints.
#pragma once

// Compiles a function for the widest common vectors too, and picks a version when the library is loaded.
#if defined(__x86_64__)
#define WINNOW_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define WINNOW_VECTORISED
#endif

namespace winnow {

// One turn of a busy wait: some tens of nanoseconds.
inline void spin_pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace winnow
