// The options that every collector shares, checked and with their defaults worked out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace winnow::gc {

struct Settings {
  size_t initial_heap = 0;
  size_t max_heap = 0;
  uintptr_t lowest_address = 0;
  bool pre_touch = false;
  bool huge_pages = false;

  size_t least_young = 0;
  size_t most_young = 0;
  size_t new_ratio = 0;
  size_t survivor_ratio = 0;
  unsigned max_tenuring_threshold = 0;

  unsigned parallel_threads = 0;
  int64_t soft_ms_per_free_mib = 0;
  bool ignore_explicit = false;
  bool verify = false;
};

// An impossible option ends the run.
Settings read_settings();

// Some options mean something only to some collectors. A collector's constructor names those that it obeys, and the
// user is told of any other that was given.
void obey_options(std::initializer_list<std::string_view> names);
void warn_of_idle_options(std::string_view collector);

}  // namespace winnow::gc
