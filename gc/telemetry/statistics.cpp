// A snapshot is a JSON tree of running totals, so the figures of a period are one snapshot less another. Until it
// is printed, a field whose name ends in "_ms" holds whole nanoseconds.
#include "gc/telemetry/statistics.h"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "gc/telemetry/handshakes.h"
#include "gc/telemetry/json_text.h"
#include "gc/telemetry/mutator_costs.h"
#include "gc/telemetry/native_memory.h"
#include "gc/telemetry/telemetry.h"
#include "support/check.h"
#include "support/counter.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

using Json = nlohmann::json;

constexpr int kSchema = 1;
Option<std::string> stats_file{"StatsFile", "", "Write statistics to this file at exit, as JSON"};
Option<bool> print_mmtk{"PrintMMTkStatistics", false, "Print the measured period's totals at exit, as MMTk does"};

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void subtract(Json& later, const Json& earlier) {
  if (later.is_number()) {
    later = later.get<int64_t>() - earlier.get<int64_t>();
  } else if (later.is_array()) {
    for (size_t index = 0; index < earlier.size(); ++index) subtract(later[index], earlier[index]);
  } else if (later.is_object()) {
    for (const auto& [key, value] : earlier.items()) subtract(later[key], value);
  }
}

void convert_times(Json& tree) {
  for (const auto& [key, value] : tree.items()) {
    if (value.is_structured()) {
      convert_times(value);
    } else if (key.ends_with("_ms")) {
      value = milliseconds(value.get<Nanoseconds>());
    }
  }
}

Json work_json(const Work& work) {
  return {{"work_ms", work.total()}, {"serial_ms", work.serial}, {"critical_path_ms", work.critical_path()}};
}

Json phases_json(const std::vector<PhaseTotal>& phases) {
  Json all = Json::object();
  for (const PhaseTotal& phase : phases) {
    Json& one = all[std::string(phase.name)] = work_json(phase.work);
    one["count"] = phase.count;
    one["total_ms"] = phase.time;
  }
  return all;
}

void add_activities(Json& root) {
  const ActivityCosts costs = activity_costs();
  root["cpu"]["process_ms"] = process_cpu_time();
  const std::vector<PerfEvent> events = perf_events();
  for (size_t activity = 0; activity < costs.size(); ++activity) {
    root["cpu"][fmt::format("{}_ms", kActivityNames[activity])] = costs[activity].cpu;
    for (size_t event = 0; event < events.size(); ++event) {
      Json& counts = root["perf_events"][events[event].name];
      counts[kActivityNames[activity]] = costs[activity].events[event];
      counts["counts_kernel"] = events[event].counts_kernel;
    }
  }
}

void add_mutator_costs(Json& gc) {
  const MutatorCosts costs = mutator_costs();
  gc["allocated_bytes"] = costs.allocated_bytes;
  gc["stall_count"] = costs.stalls;
  gc["stall_total_ms"] = costs.stall_time;
  gc["assist_count"] = costs.assists;
  gc["assist_total_ms"] = costs.assist_time;
  gc["barriers"] = {{"slow_path_calls", costs.slow_path_calls}, {"logged_entries", costs.logged_entries}};
}

Json describe_handshakes(std::vector<Nanoseconds> times) {
  std::ranges::sort(times);
  const auto percentile = [&](size_t percent) { return times.empty() ? 0 : times[(times.size() * percent - 1) / 100]; };
  return {{"handshake_count", times.size()},
          {"handshake_total_ms", std::reduce(times.begin(), times.end())},
          {"handshake_p99_ms", percentile(99)},
          {"handshake_max_ms", percentile(100)}};
}

void add_counters(Json& root) {
  for (const Counter* counter : all_counters()) {
    std::string path = "/" + std::string(counter->name());
    std::ranges::replace(path, '.', '/');
    Json& total = root[Json::json_pointer(path)];
    total = counter->value() + (total.is_null() ? 0 : total.get<int64_t>());
  }
}

// MMTk splits everything in two: "stw" is the pauses, and "other" is the rest.
void print_mmtk_block(const Json& period) {
  const double time = period["elapsed_ms"];
  const double paused = period["gc"]["pause_total_ms"];
  std::string names = "GC\ttime.other\ttime.stw";
  std::string values = fmt::format("{}\t{:.2f}\t{:.2f}", period["gc"]["count"].get<int64_t>(), time - paused, paused);
  for (const PerfEvent& event : perf_events()) {
    const auto count = [&](const char* activity) { return period["perf_events"][event.name][activity].get<int64_t>(); };
    names += fmt::format("\t{0}.other\t{0}.stw", event.name);
    values += fmt::format("\t{}\t{}", count("mutator") + count("concurrent") + count("compiler"), count("pause"));
  }
  fmt::print(
      "{0:=<28} MMTk Statistics Totals {0:=<28}\n{1}\n{2}\nTotal time: {3:.2f} ms\n"
      "{0:-<30} End MMTk Statistics {0:-<29}\n",
      "", names, values, time);
  std::fflush(stdout);
}

}  // namespace

std::string json_string(std::string_view text) {
  const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  return std::ranges::all_of(text, is_plain) ? fmt::format(R"("{}")", text) : dump(Json(text), -1);
}

std::string json_microseconds(Nanoseconds time) {
  return fmt::format("{}{}.{:03}", time < 0 ? "-" : "", std::abs(time) / 1000, std::abs(time) % 1000);
}

std::string json_milliseconds(Nanoseconds time) {
  return fmt::format("{}{}.{:06}", time < 0 ? "-" : "", std::abs(time) / 1'000'000, std::abs(time) % 1'000'000);
}

class Statistics::State {
 public:
  // A point in the run. The extremes are those since the mark before.
  struct Mark {
    Json totals = Json::object();
    size_t pauses = 0;
    size_t handshakes = 0;
    Nanoseconds longest_stall = 0;
    std::optional<size_t> last_live{};
    std::optional<size_t> peak_live{};
  };

  Mark mark() {
    Json root{{"elapsed_ms", uptime()}};
    add_activities(root);
    Json& gc = root["gc"] = {{"concurrent_phases", phases_json(concurrent_phase_totals())}};
    add_mutator_costs(gc);
    for (const WorkerTally& worker : worker_totals()) {
      gc["workers"].push_back({{"work_ms", worker.work}, {"idle_ms", worker.idle}, {"steals", worker.steals}});
    }
    add_counters(root);
    Mark now{std::move(root),      pauses.size(), handshake_count(),
             take_longest_stall(), last_live,     std::exchange(peak_live, {})};
    longest_stall_ever = std::max(longest_stall_ever, now.longest_stall);
    peak_live_ever = std::max(peak_live_ever, now.peak_live);
    return now;
  }

  Json describe(const Mark& from, const Mark& to) const {
    Json period = to.totals;
    subtract(period, from.totals);
    Json& gc = period["gc"];
    gc.update(describe_pauses(from.pauses, to.pauses));
    gc.update(describe_handshakes(handshake_times(from.handshakes, to.handshakes)));
    gc["stall_max_ms"] = to.longest_stall;
    gc["live_bytes"] = to.peak_live ? Json(*to.last_live) : Json();
    gc["peak_live_bytes"] = to.peak_live ? Json(*to.peak_live) : Json();
    convert_times(period);
    return period;
  }

  Json describe_pauses(size_t first, size_t end) const {
    Nanoseconds total = 0, longest = 0, to_safepoint = 0, longest_to_safepoint = 0;
    Work work;
    std::vector<PhaseTotal> phases, by_cycle;
    for (const std::string_view name : cycles) by_cycle.push_back({.name = name});
    for (size_t index = first; index < end; ++index) {
      const PauseRecord& pause = pauses[index];
      total += pause.duration;
      longest = std::max(longest, pause.duration);
      to_safepoint += pause.time_to_safepoint;
      longest_to_safepoint = std::max(longest_to_safepoint, pause.time_to_safepoint);
      work = work + pause.work;
      if (pause.cycle != PauseRecord::kNoCycle)
        add_phase(by_cycle, {cycles[pause.cycle], 1, pause.duration, pause.work});
      for (const PhaseTotal& phase : pause.phases) add_phase(phases, phase);
    }
    Json gc = work_json(work);
    gc.update({{"count", end - first},
               {"pause_total_ms", total},
               {"pause_max_ms", longest},
               {"time_to_safepoint_total_ms", to_safepoint},
               {"time_to_safepoint_max_ms", longest_to_safepoint},
               {"cycles", phases_json(by_cycle)},
               {"phases", phases_json(phases)}});
    return gc;
  }

  // The pauses come last, one to a line.
  void write_file(const Json& root) const {
    const auto put = [this](const std::string& text) { std::fwrite(text.data(), 1, text.size(), file); };
    const std::string text = dump(root, 2);
    put(text.substr(0, text.rfind('\n')) + ",\n  \"pauses\": [");
    for (size_t index = 0; index < pauses.size(); ++index) {
      put(fmt::format("{}\n    {{{}}}", index == 0 ? "" : ",", pauses[index].json_fields()));
    }
    put("\n  ]\n}\n");
    const bool has_failed = std::ferror(file) != 0;
    if (std::fclose(file) != 0 || has_failed) {
      exit_with_error(fmt::format("Could not write {}: {}", *stats_file, std::generic_category().message(errno)));
    }
  }

  std::string_view collector;
  std::vector<std::string_view> cycles;
  std::FILE* file = nullptr;

  Mutex mutex;
  bool is_written = false;
  std::deque<PauseRecord> pauses;
  std::set<std::string> names;  // that the pauses refer to
  std::optional<size_t> last_live, peak_live, peak_live_ever;
  Nanoseconds longest_stall_ever = 0;
  std::optional<Mark> begin, end;
};

Statistics::Statistics(std::string_view collector, std::vector<std::string_view> cycles)
    : state_(std::make_unique<State>()) {
  state_->collector = collector;
  state_->cycles = std::move(cycles);
  if ((*stats_file).empty()) return;
  state_->file = std::fopen((*stats_file).c_str(), "we");
  if (state_->file == nullptr) stats_file.reject(std::generic_category().message(errno));
}

Statistics::~Statistics() = default;

// Counts with nowhere else to go are printed, so that asking for them is never in vain.
bool Statistics::is_wanted() const { return state_->file != nullptr || *print_mmtk || !perf_events().empty(); }

void Statistics::add_pause(PauseRecord pause) {
  const Locked locked(state_->mutex);
  pause.name = *state_->names.emplace(pause.name).first;
  pause.cause = *state_->names.emplace(pause.cause).first;
  state_->pauses.push_back(std::move(pause));
}

void Statistics::add_live_bytes(size_t bytes) {
  const Locked locked(state_->mutex);
  state_->last_live = bytes;
  state_->peak_live = std::max(state_->peak_live, state_->last_live);
}

void Statistics::begin_measurement() {
  const Locked locked(state_->mutex);
  state_->begin = state_->mark();
  state_->end.reset();
}

void Statistics::end_measurement() {
  const Locked locked(state_->mutex);
  if (state_->begin && !state_->end) state_->end = state_->mark();
}

void Statistics::write(size_t peak_used_bytes) {
  State& state = *state_;
  const Locked locked(state.mutex);
  if (std::exchange(state.is_written, true)) return;
  State::Mark last = state.mark();
  if (!state.end) state.end = last;
  last.longest_stall = state.longest_stall_ever;
  last.peak_live = state.peak_live_ever;

  Json root = state.describe({}, last);
  if (state.begin) {
    Json& measured = root["measured"] = state.describe(*state.begin, *state.end);
    measured.erase("memory");
    measured["start_ms"] = milliseconds(state.begin->totals["elapsed_ms"]);
    measured["first_pause"] = state.begin->pauses;
  }
  if (*print_mmtk || state.file == nullptr) print_mmtk_block(state.begin ? root["measured"] : root);
  if (state.file == nullptr) return;

  root["schema"] = kSchema;
  root["uptime_origin_ns"] = -uptime_at(0);
  root["gc"]["collector"] = state.collector;
  root["gc"]["peak_used_bytes"] = peak_used_bytes;
  for (const auto& [path, bytes] : native_memory()) root[Json::json_pointer(path)] = bytes;
  for (const OptionBase* option : all_options()) {
    std::visit([&](const auto& value) { root["options"][std::string(option->name())] = value; }, option->value());
  }
  state.write_file(root);
}

}  // namespace winnow::gc
