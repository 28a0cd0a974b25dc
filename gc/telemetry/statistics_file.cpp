// -XX:StatsFile: one JSON object, written at exit.
#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>
#include <system_error>

#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "support/check.h"
#include "support/counter.h"
#include "support/options.h"

namespace winnow::gc {
namespace {

using Json = nlohmann::json;

constexpr int kSchema = 1;
Option<std::string> stats_file{"StatsFile", "", "Write statistics to this file at exit, as JSON"};

void add_options_and_counters(Json& root) {
  for (const OptionBase* option : all_options()) {
    std::visit([&](const auto& value) { root["options"][std::string(option->name())] = value; }, option->value());
  }
  for (const Counter* counter : all_counters()) {
    std::string path = "/" + std::string(counter->name());
    std::ranges::replace(path, '.', '/');
    root[Json::json_pointer(path)] = counter->value();
  }
}

}  // namespace

// The file is opened at start-up, so that a bad path does not cost a whole run.
void Telemetry::open_statistics_file() {
  if ((*stats_file).empty()) return;
  statistics_file_ = std::fopen((*stats_file).c_str(), "we");
  if (statistics_file_ == nullptr) stats_file.reject(std::generic_category().message(errno));
}

void Telemetry::write_statistics() {
  sample_pools();
  const Locked locked(mutex_);
  std::FILE* file = std::exchange(statistics_file_, nullptr);
  if (file == nullptr) return;

  Json root{{"schema", kSchema}, {"uptime_ms", milliseconds(uptime())}};
  Json& gc = root["gc"];
  gc = {{"collector", collector_name_},
        {"count", pause_number()},
        {"pause_total_ms", milliseconds(pause_total_)},
        {"pause_max_ms", milliseconds(pause_max_)},
        {"time_to_safepoint_total_ms", milliseconds(time_to_safepoint_)},
        // A mutator that finds no memory stops the world and collects, so all of its wait is in a pause.
        {"stall_total_ms", 0.0},
        {"peak_used_bytes", peak_used_},
        {"cycles", Json::object()},
        {"phases", Json::object()}};
  for (const CycleReport& cycle : cycles_) {
    gc["cycles"][cycle.name] = {{"count", cycle.count}, {"total_ms", milliseconds(cycle.time)}};
  }
  for (const PhaseTotal& phase : phase_totals()) {
    gc["phases"][std::string(phase.name)] = {{"count", phase.count}, {"total_ms", milliseconds(phase.time)}};
  }
  add_options_and_counters(root);

  const std::string text = root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) != 0 || !written) {
    exit_with_error(fmt::format("Could not write {}: {}", *stats_file, std::generic_category().message(errno)));
  }
}

}  // namespace winnow::gc
