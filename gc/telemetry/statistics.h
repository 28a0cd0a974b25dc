// -XX:StatsFile and -XX:+PrintMMTkStatistics, which report the whole run and its measured period.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "gc/telemetry/pause_record.h"

namespace winnow::gc {

// Any thread may call its methods.
class Statistics {
 public:
  // Ends the run if the file cannot be opened, so that a bad path does not cost a whole run.
  Statistics(std::string_view collector, std::vector<std::string_view> cycles);
  ~Statistics();
  Statistics(const Statistics&) = delete;
  Statistics& operator=(const Statistics&) = delete;

  bool is_wanted() const;
  void add_pause(PauseRecord pause);
  void add_live_bytes(size_t bytes);
  void begin_measurement();
  void end_measurement();
  // Only the first call writes.
  void write(size_t peak_used_bytes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace winnow::gc
