#include "gc/verify/verifier.h"

#include <unordered_map>
#include <unordered_set>

#include "gc/kit/root_storage.h"
#include "gc/kit/stress.h"
#include "gc/telemetry/phase.h"
#include "gc/telemetry/telemetry.h"
#include "gc/verify/heap_walk.h"
#include "support/check.h"

namespace winnow::gc {
namespace {

constexpr size_t kMostReportedFaults = 10;
constexpr size_t kLongestReportedPath = 20;

class Verifier {
 public:
  Verifier(const Environment& environment, const Collector& collector)
      : environment_(environment), host_(environment.host), collector_(collector) {}

  // Returns the number of faults. Paths cost much memory, so they are worked out only for a report.
  size_t run(const StoppedWorld& world, std::string* report) {
    size_t faults = 0;
    HeapWalk walk(environment_);
    walk.run(world, [&](const Edge& edge) -> Object* {
      Object* target = edge.read();
      const bool in_heap = environment_.heap.contains(target->address()) && target->address() % kObjectAlignment == 0;
      std::string_view problem = !in_heap ? "dangling reference: it is no address of an object in the heap"
                                 : walk.has_seen(target) ? ""
                                                         : check_object(target);
      const bool sound = problem.empty();
      if (sound && edge.slot != nullptr) problem = collector_.check_edge(edge.slot, target);
      if (sound && edge.cell != nullptr) problem = collector_.check_root(edge.cell, target);
      if (report != nullptr && sound) parents_.try_emplace(target, edge);
      if (!problem.empty() && ++faults <= kMostReportedFaults && report != nullptr) {
        *report += explain(edge, problem, sound);
      }
      return sound ? target : nullptr;
    });
    return faults;
  }

 private:
  std::string_view check_object(const Object* object) {
    if (!collector_.is_allocated(object->address()))
      return "dangling reference: the collector takes its target for dead";
    const Header header = object->header();
    if (header.is_forwarded()) return "stale reference: its target has moved";
    const Shape* shape = &shape_of(header);
    if (!shapes_.contains(shape)) {
      if (shape != &object->shape() || !host_.is_shape(shape))
        return "dangling reference: its target has no valid shape";
      const auto* owner = static_cast<const RootStorage*>(static_cast<void*>(shape->owner));
      if (owner != nullptr && owner->is_dead()) return "its target's class has been unloaded";
      shapes_.insert(shape);
    }
    const size_t size = object->size(*shape);
    if (size < Header::kSize || size % kObjectAlignment != 0 || size > environment_.heap.end - object->address() ||
        !collector_.is_allocated(object->address() + size - kObjectAlignment)) {
      return "corrupt object: its size is impossible";
    }
    return {};
  }

  std::string explain(const Edge& edge, std::string_view problem, bool sound) const {
    const Object* target = edge.read();
    std::string text = fmt::format("\n  {}\n    {} holds {:#x}", problem, describe(edge, host_), target->address());
    if (sound) text += ", a " + host_.shape_name(target->shape());
    size_t length = 0;
    for (const Object* object = edge.holder; object != nullptr; ++length) {
      const Edge& parent = parents_.at(object);
      if (length < kLongestReportedPath || parent.holder == nullptr) {
        text += fmt::format("\n      {:#x} is in {}", object->address(), describe(parent, host_));
      } else if (length == kLongestReportedPath) {
        text += "\n      ...";
      }
      object = parent.holder;
    }
    return text;
  }

  const Environment& environment_;
  const Host& host_;
  const Collector& collector_;
  std::unordered_set<const Shape*> shapes_;
  std::unordered_map<const Object*, Edge> parents_;
};

}  // namespace

void verify_heap(const Environment& environment, const Collector& collector, const StoppedWorld& world,
                 std::string_view when) {
  const Phase phase("verify");
  Verifier verifier(environment, collector);
  if (verifier.run(world, nullptr) == 0) return;
  std::string report;
  const size_t faults = verifier.run(world, &report);
  if (stress_interval() != 0) report += fmt::format("\n  The run had -XX:GCStressSeed={}", stress_seed());
  WINNOW_FATAL("the heap has {} fault(s) {} GC({}):{}", faults, when, pause_number(), report);
}

}  // namespace winnow::gc
