// gc_replay FIRST_SEED [COUNT]: the mock host's random mutators under the seeded scheduler, on the collector that
// WINNOW_TEST_GC names or else on each built-in one. A seed decides the options, the mutators' actions and the
// interleaving. Each runs in a process of its own, so it does not depend on the seeds before it.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <new>

#include "support/check.h"
#include "support/counter.h"
#include "tests/model/replay/scheduler.h"
#include "tests/unit/gc/random_mutator.h"

namespace winnow::gc::test {
namespace {

// Shared with the parent, which reads it however the run has ended.
struct Record {
  model::Schedule schedule;
  model::Digest events;  // each collection with its times and sizes, and the counters at the end
  uint64_t pauses = 0;
  unsigned mutators = 0;
};
Record* record = nullptr;

void note_collection(const CycleReport& cycle) {
  record->pauses++;
  record->events.add(cycle.name);
  record->events.add(cycle.last.start);
  record->events.add(cycle.last.end);
  for (const Usage& usage : cycle.last.before) record->events.add(usage.used);
  for (const Usage& usage : cycle.last.after) record->events.add(usage.used);
}

void run_seed(const std::string& collector, uint64_t seed) {
  model::start_scheduler(seed, record->schedule);
  std::mt19937_64 random(seed);
  const auto pick = [&](std::initializer_list<int> choices) { return choices.begin()[random() % choices.size()]; };
  // Without stress, concurrent cycles run to their ends.
  const Trial trial = seed % 4 == 0 ? tight_heap_trial(seed) : stress_trial(seed, pick);
  record->mutators = trial.run.threads;
  {
    MockHost host(with_collector(trial.options, collector));
    set_cycle_listener(note_collection);
    run_random_mutators(host, trial.run);
  }
  if (record->pauses < 4) WINNOW_FATAL("only {} collections happened", record->pauses);
  for (const Counter* counter : all_counters()) record->events.add(counter->value());
}

bool passes(const std::string& collector, uint64_t seed) {
  *record = {};
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    run_seed(collector, seed);
    std::_Exit(0);
  }
  int status = 0;
  WINNOW_CHECK(child > 0 && waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status)) fmt::print("{}\n", strsignal(WTERMSIG(status)));
  fmt::print("{} {} seed {}: {} mutators, {} pauses, {} steps, {} switches, schedule {:016x}, events {:016x}\n",
             status == 0 ? "ok" : "FAILED", collector, seed, record->mutators, record->pauses, record->schedule.steps,
             record->schedule.switches, record->schedule.digest.value(), record->events.value());
  return status == 0;
}

std::string for_shell(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return quoted + "'";
}

bool parse(std::string_view text, uint64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace
}  // namespace winnow::gc::test

int main(int count, char** arguments) {
  using namespace winnow::gc::test;
  uint64_t first = 0;
  uint64_t seeds = 1;
  if (count < 2 || count > 3 || !parse(arguments[1], first) || (count == 3 && !parse(arguments[2], seeds)) ||
      seeds == 0) {
    fmt::print(stderr, "Usage: [WINNOW_TEST_GC=NAME_OR_PATH] gc_replay FIRST_SEED [COUNT]\n");
    return 2;
  }
  record = new (mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Record;
  for (const std::string& collector : collectors_to_check()) {
    for (uint64_t seed = first; seed - first < seeds; seed++) {
      if (passes(collector, seed)) continue;
      fmt::print("To repeat it:\n  WINNOW_TEST_GC={} {} {}\n", for_shell(collector), for_shell(arguments[0]), seed);
      return 1;
    }
  }
  fmt::print("PASSED\n");
}
