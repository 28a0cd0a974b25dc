// The layout follows that of HotSpot's dumps, which people and tools already read.

#include "vm/jdk/thread_dump.h"

#include <fmt/core.h>

#include <cstdio>

#include "gc/api/heap.h"
#include "vm/jdk/class_attributes.h"
#include "vm/jdk/properties.h"
#include "vm/jdk/thread_snapshot.h"

namespace winnow::vm {
namespace {

std::string_view describe(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kRunnable: return "RUNNABLE";
    case ThreadStatus::kSleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::kWaiting: return "WAITING (on object monitor)";
    case ThreadStatus::kTimedWaiting: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::kParked: return "WAITING (parking)";
    case ThreadStatus::kTimedParked: return "TIMED_WAITING (parking)";
    case ThreadStatus::kBlocked: return "BLOCKED (on object monitor)";
    default: return "TERMINATED";
  }
}

// No safepoint falls while the text is made, so an address names the same object throughout.
std::string describe(Handle object) {
  return fmt::format("<{:#018x}> (a {})", object->address(), class_of(object.get()).external_name());
}

std::string describe(const StackFrame& frame) {
  const Method& method = *frame.method;
  const int line = method.line_number(frame.bci);
  std::string place(method.is_native() ? "Native Method"
                                       : text_attribute(*method.holder, method.holder->attributes, "SourceFile"));
  if (place.empty()) place = "Unknown Source";
  if (line >= 0) place += fmt::format(":{}", line);
  return fmt::format("\tat {}.{}({})\n", method.holder->external_name(), method.name, place);
}

std::string describe_wait(JavaThread& thread, const ThreadSnapshot& snapshot) {
  if (!snapshot.blocker) return "";
  const char* verb = snapshot.status == ThreadStatus::kBlocked ? "waiting to lock"
                     : snapshot.is_parked()                    ? "parking to wait for"
                                                               : "waiting on";
  const std::string owner =
      snapshot.owner ? fmt::format(" owned by \"{}\"", thread_name(thread, snapshot.owner.get())) : "";
  return fmt::format("\t- {} {}{}\n", verb, describe(snapshot.blocker), owner);
}

std::string describe(JavaThread& thread, const ThreadSnapshot& snapshot) {
  std::string text =
      fmt::format("\"{}\" #{} {}prio={} cpu={:.2f}ms nid={:#x}\n   java.lang.Thread.State: {}\n",
                  thread_name(thread, snapshot.object.get()), snapshot.id, snapshot.is_daemon ? "daemon " : "",
                  thread_priority.in<int32_t>(snapshot.object.get()), static_cast<double>(snapshot.cpu_time) / 1e6,
                  snapshot.kernel_id, describe(snapshot.status));
  for (const StackFrame& frame : snapshot.frames) {
    text += describe(frame);
    if (&frame == snapshot.frames.data()) text += describe_wait(thread, snapshot);
  }
  for (const Handle monitor : snapshot.monitors) text += fmt::format("\t- locked {}\n", describe(monitor));
  return text + "\n";
}

}  // namespace

void print_thread_dump(JavaThread& thread) {
  constexpr size_t kMostFrames = 1024;
  const std::vector<ThreadSnapshot> threads = snapshot_all_threads(thread, kMostFrames);
  std::string text = fmt::format("Full thread dump {}:\n\n", vm_description());
  for (const ThreadSnapshot& snapshot : threads) text += describe(thread, snapshot);
  for (const Deadlock& deadlock : find_deadlocks(threads, false)) {
    text += "Found one Java-level deadlock:\n=============================\n";
    for (const ThreadSnapshot* member : deadlock) {
      text += fmt::format("\"{}\":\n{}", thread_name(thread, member->object.get()), describe_wait(thread, *member));
    }
    text += "\n";
  }
  text += "Heap\n";
  for (const gc::PoolReport& pool : gc::pool_reports()) {
    text += fmt::format(" {:<16} total {}K, used {}K\n", pool.name, pool.now.committed / kKiB, pool.now.used / kKiB);
  }

  const SafeScope safe(thread);
  std::puts(text.c_str());
  std::fflush(stdout);
}

}  // namespace winnow::vm
