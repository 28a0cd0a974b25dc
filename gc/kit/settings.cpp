#include "gc/kit/settings.h"

#include <algorithm>

#include "memory/address_space.h"
#include "memory/heap_limit.h"
#include "memory/slot.h"
#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

Option<size_t> max_heap_size{"MaxHeapSize", 0, "Largest heap (-Xmx); by default a quarter of memory"};
Option<size_t> initial_heap_size{"InitialHeapSize", 0, "First and least heap size (-Xms); by default 1/64 of memory"};
Option<size_t> heap_base_min_address{"HeapBaseMinAddress", 2 * kGiB,
                                     "Lowest address for a zero-based heap; 32g forces a base that is not zero"};
Option<bool> always_pre_touch{"AlwaysPreTouch", false, "Touch every page of the heap when it is committed"};
Option<bool> use_huge_pages{"UseTransparentHugePages", true, "Ask the kernel to back the heap with huge pages"};
Option<size_t> new_size{"NewSize", 0, "Least size of the young generation (-Xmn), while the heap has room"};
Option<size_t> max_new_size{"MaxNewSize", 0, "Largest size of the young generation (-Xmn)"};
Option<int64_t> new_ratio{"NewRatio", 2, "Size of the old generation over that of the young one"};
Option<int64_t> survivor_ratio{"SurvivorRatio", 8, "Size of eden over that of one survivor space"};
Option<int64_t> max_tenuring_threshold{"MaxTenuringThreshold", 15, "Most collections that an object stays young for"};
Option<int64_t> parallel_gc_threads{"ParallelGCThreads", 0, "Workers in a pause; by default one for each processor"};
Option<int64_t> soft_ref_policy{"SoftRefLRUPolicyMSPerMB", 1000,
                                "Milliseconds that an unused soft reference is kept for each free megabyte"};
Option<bool> disable_explicit_gc{"DisableExplicitGC", false, "Ignore System.gc()"};
Option<bool> verify_heap{"VerifyHeap", false, "Check the heap before and after each collection"};

constexpr size_t kSmallestHeap = 2 * kMiB;
constexpr size_t kHeapAlignment = kMiB;

std::vector<std::string_view> idle_options{"NewSize",
                                           "MaxNewSize",
                                           "NewRatio",
                                           "SurvivorRatio",
                                           "MaxTenuringThreshold",
                                           "ConcGCThreads",
                                           "ExplicitGCInvokesConcurrent",
                                           "MaxGCPauseMillis",
                                           "StickyMarks"};

int64_t within(const Option<int64_t>& option, int64_t least, int64_t most) {
  if (*option < least || *option > most) option.reject(fmt::format("it must be between {} and {}", least, most));
  return *option;
}

void read_heap_sizes(Settings& settings) {
  size_t initial = initial_heap_size.is_given() ? *initial_heap_size : 0;
  size_t max = *max_heap_size;
  if (!max_heap_size.is_given()) max = std::max(initial, std::clamp(available_memory() / 4, 8 * kMiB, 28 * kGiB));
  if (max < kSmallestHeap) exit_with_error("Too small maximum heap");
  if (initial > max) exit_with_error("Initial heap size set to a larger value than the maximum heap size");
  if (initial != 0 && initial < kHeapAlignment) exit_with_error("Too small initial heap");
  if (max > largest_heap()) {
    exit_with_error(fmt::format("Could not reserve enough space for {}KB object heap: this VM addresses {}MB. {}",
                                max / kKiB, largest_heap() / kMiB, kWideReferences ? "" : kWideReferencesRemedy));
  }
  if (initial == 0) {
    const size_t for_young = new_size.is_given() ? std::min(*new_size, max) * 3 / 2 : 0;
    initial = std::min(max, std::max({available_memory() / 64, 8 * kMiB, for_young}));
  }
  settings.max_heap = align_up(max, kHeapAlignment);
  settings.initial_heap = align_up(std::max(initial, kSmallestHeap), kHeapAlignment);
  max_heap_size.set(settings.max_heap);
  initial_heap_size.set(settings.initial_heap);
}

void read_young_sizes(Settings& settings) {
  settings.new_ratio = within(new_ratio, 1, 1000);
  settings.survivor_ratio = within(survivor_ratio, 1, 1000000);
  settings.max_tenuring_threshold = within(max_tenuring_threshold, 0, 15);
  const size_t least = new_size.is_given() ? *new_size : 0;
  const size_t most = max_new_size.is_given() ? *max_new_size : 0;
  if (least > settings.max_heap) new_size.reject("the young generation cannot be larger than the heap");
  if (most != 0 && least > most) new_size.reject("it is larger than MaxNewSize");
  settings.least_young = least;
  settings.most_young =
      most != 0 ? std::min(most, settings.max_heap) : std::max(least, settings.max_heap / (settings.new_ratio + 1));
  if (!max_new_size.is_given()) max_new_size.set(settings.most_young);
  if (!new_size.is_given()) {
    new_size.set(std::min(settings.most_young, settings.initial_heap / (settings.new_ratio + 1)));
  }
}

}  // namespace

Settings read_settings() {
  Settings settings;
  read_heap_sizes(settings);
  read_young_sizes(settings);
  if (*heap_base_min_address < 2 * kGiB) heap_base_min_address.reject("addresses below 2g hold the VM's metadata");
  settings.lowest_address = *heap_base_min_address;
  settings.pre_touch = *always_pre_touch;
  settings.huge_pages = *use_huge_pages;
  if (!parallel_gc_threads.is_given()) parallel_gc_threads.set(std::min(available_processors(), 256U));
  settings.parallel_threads = within(parallel_gc_threads, 1, 256);
  settings.soft_ms_per_free_mib = within(soft_ref_policy, 0, int64_t{1} << 40);
  settings.ignore_explicit = *disable_explicit_gc;
  settings.verify = *verify_heap;
  return settings;
}

void obey_options(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) std::erase(idle_options, name);
}

void warn_of_idle_options(std::string_view collector) {
  for (const std::string_view name : idle_options) {
    if (find_option(name)->is_given())
      fmt::print(stderr, "Warning: the {} collector has no use for {}\n", collector, name);
  }
}

}  // namespace winnow::gc
