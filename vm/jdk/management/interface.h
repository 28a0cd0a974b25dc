// The table of functions through which libmanagement and libmanagement_ext serve java.lang.management. The JDK
// installs no header for it, so the slots and codes here are as those libraries use them in JDK 17.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "vm/jni/jni_entry.h"

namespace winnow::vm::management {

// A slot's place in the table.
enum class Function : uint8_t {
  kVersion = 2,
  kOptionalSupport = 3,
  kThreadInfo = 4,
  kPools = 5,
  kManagers = 6,
  kPoolUsage = 7,
  kPoolPeakUsage = 8,
  kThreadAllocatedBytes = 9,
  kThreadsAllocatedBytes = 10,
  kMemoryUsage = 11,
  kNumber = 12,
  kSwitch = 13,
  kSetSwitch = 14,
  kMonitorDeadlocks = 16,
  kOptionNames = 18,
  kOptions = 19,
  kResetStatistic = 21,
  kPoolCollectionUsage = 24,
  kCollectionAttributes = 25,
  kLastCollection = 26,
  kThreadTime = 27,
  kThreadsTime = 28,
  kDumpHeap = 29,
  kDeadlocks = 30,
  kTotalAllocatedBytes = 32,
  kDumpThreads = 33,
  kEnableCollectionNotifications = 34,
  kCount = 40,
};

struct Interface {
  template <class Signature>
  void set(Function slot, Signature* function) {
    slots[std::to_underlying(slot)] = reinterpret_cast<void*>(function);
  }
  std::array<void*, static_cast<size_t>(Function::kCount)> slots;
};

void add_memory_functions(Interface& table);
void add_thread_functions(Interface& table);
void add_option_functions(Interface& table);

// The value of one of the VM's counters, or zero if this build lacks it.
int64_t counter_value(std::string_view name);

}  // namespace winnow::vm::management
