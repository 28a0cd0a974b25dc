#include "gc/telemetry/timeline.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "gc/telemetry/activity.h"
#include "gc/telemetry/json_text.h"
#include "support/bits.h"
#include "support/check.h"
#include "support/options.h"
#include "threads/mutex.h"

namespace winnow::gc {
namespace {

Option<std::string> trace_file{"TraceFile", "", "Write a timeline for Perfetto to this file; gzip if it ends in .gz"};

constexpr size_t kFlushSize = 64 * kKiB;

struct Timeline {
  const int process_id = getpid();
  Mutex file_mutex;  // taken first
  gzFile file = nullptr;
  Mutex text_mutex;
  std::string text;
};

Timeline& timeline() {
  static auto* const only = new Timeline;  // threads may outlive static destructors
  return *only;
}

Atomic<bool> tracing;  // changed under the text's mutex

int own_thread_id() {
  thread_local const int id = gettid();
  return id;
}

[[noreturn]] void fail_to_write() {
  exit_with_error(fmt::format("Could not write {}: {}", *trace_file, std::generic_category().message(errno)));
}

// The caller holds the file's mutex.
void write_out(const std::string& text) {
  if (gzfwrite(text.data(), 1, text.size(), timeline().file) != text.size()) fail_to_write();
}

std::string take_text(size_t least) {
  const Locked locked(timeline().text_mutex);
  return timeline().text.size() >= least ? std::exchange(timeline().text, {}) : "";
}

// `fields` are those that this kind of event adds, each with a comma after it.
void add_event(char kind, int thread_id, std::string_view name, Nanoseconds time, std::string_view fields,
               std::string_view arguments) {
  const std::string event = fmt::format(R"({}{{"ph":"{}","pid":{},"tid":{},"name":{},"ts":{},{}"args":{{{}}}}})", ",\n",
                                        kind, timeline().process_id, thread_id, json_string(name),
                                        json_microseconds(uptime_at(time)), fields, arguments);
  const Locked locked(timeline().text_mutex);
  if (is_tracing()) timeline().text += event;
}

void add_slice(int thread_id, std::string_view category, std::string_view name, Nanoseconds start, Nanoseconds end,
               std::string_view arguments) {
  add_event('X', thread_id, name, start,
            fmt::format(R"("dur":{},"cat":"{}",)", json_microseconds(end - start), category), arguments);
  if (current_activity() != Activity::kPause) flush_timeline();
}

}  // namespace

bool is_tracing() { return tracing.load(kRelaxed); }

void open_timeline() {
  if ((*trace_file).empty()) return;
  // A worker of an earlier heap may be ending its lane.
  const Locked file_locked(timeline().file_mutex);
  const Locked text_locked(timeline().text_mutex);
  // To zlib, 1 is the fastest level, T is no compression at all, and e is close-on-exec.
  timeline().file = gzopen((*trace_file).c_str(), (*trace_file).ends_with(".gz") ? "w1e" : "wTe");
  if (timeline().file == nullptr) trace_file.reject(std::generic_category().message(errno));
  timeline().text =
      fmt::format(R"({{"traceEvents":[{}{{"ph":"M","pid":{},"name":"process_name","args":{{"name":"Winnow"}}}})", '\n',
                  timeline().process_id);
  tracing.store(true, kRelaxed);
}

void flush_timeline() {
  if (!is_tracing() || !timeline().file_mutex.try_lock()) return;
  if (const std::string text = take_text(kFlushSize); !text.empty()) write_out(text);
  timeline().file_mutex.unlock();
}

void close_timeline() {
  if (!is_tracing()) return;
  const Locked locked(timeline().file_mutex);
  {
    const Locked no_more_events(timeline().text_mutex);
    tracing.store(false, kRelaxed);
  }
  write_out(take_text(0) + "\n]}\n");
  if (gzclose(std::exchange(timeline().file, nullptr)) != Z_OK) fail_to_write();
}

void trace_slice(std::string_view category, std::string_view name, Nanoseconds start, Nanoseconds end,
                 std::string_view arguments) {
  if (is_tracing()) add_slice(own_thread_id(), category, name, start, end, arguments);
}

void trace_slice(std::string_view category, std::string_view name, Nanoseconds start) {
  trace_slice(category, name, start, monotonic_time());
}

void trace_instant(std::string_view name) {
  if (is_tracing()) add_event('i', own_thread_id(), name, monotonic_time(), R"("s":"p",)", "");
}

void trace_counter(std::string_view name, Nanoseconds time, std::string_view arguments) {
  if (is_tracing()) add_event('C', own_thread_id(), name, time, "", arguments);
}

void trace_thread(int thread_id, std::string_view name, Nanoseconds start) {
  add_event('M', thread_id, "thread_name", start, "", R"("name":)" + json_string(name));
  add_slice(thread_id, "thread", name, start, monotonic_time(), "");
}

}  // namespace winnow::gc
