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
  // With `before`, it compares the graph with that one. Otherwise it records it.
  Verifier(const Environment& environment, const Collector& collector, const StoppedWorld& world,
           const GraphRecord* before)
      : environment_(environment), host_(environment.host), collector_(collector), world_(world), before_(before) {}

  GraphRecord run() {
    const Phase phase("verify");
    walk();
    if (faults_ == 0) return std::move(record_);
    // Paths cost much memory, so they are worked out only for a report.
    explains_ = true;
    walk();
    if (stress_interval() != 0) report_ += fmt::format("\n  The run had -XX:GCStressSeed={}", stress_seed());
    WINNOW_FATAL("the heap has {} fault(s) {} GC({}):{}", faults_, before_ == nullptr ? "before" : "after",
                 pause_number(), report_);
  }

 private:
  void walk() {
    faults_ = position_ = 0;
    in_step_ = true;
    Fingerprinter fingerprint(environment_.heap);
    HeapWalk walk(environment_);
    const auto follow = [&](const Edge& edge) -> Object* {
      Object* target = edge.read();
      const bool in_heap = environment_.heap.contains(target->address()) && target->address() % kObjectAlignment == 0;
      const bool is_new = !in_heap || !walk.has_seen(target);
      std::string_view problem = !in_heap ? "dangling reference: it is no address of an object in the heap"
                                 : is_new ? check_object(target)
                                          : "";
      if (!problem.empty()) {
        in_step_ = false;
        add_fault(edge, problem, false);
        return nullptr;
      }
      if (explains_) parents_.try_emplace(target, edge);
      if (is_new) problem = collector_.check_object(target);
      if (problem.empty() && edge.slot != nullptr) problem = collector_.check_edge(edge.slot, target);
      if (problem.empty() && edge.cell != nullptr) problem = collector_.check_root(edge.cell, target);
      if (!problem.empty()) add_fault(edge, problem, true);
      if (edge.is_stable) record_or_compare(edge, fingerprint(target));
      return target;
    };
    walk.run(world_, follow, [&](const Edge& edge) { record_or_compare(edge, fingerprint(nullptr)); });
  }

  // After one difference, the two walks no longer meet the same edges.
  void record_or_compare(const Edge& edge, uint32_t fingerprint) {
    if (before_ == nullptr) return record_.push_back(fingerprint);
    const size_t position = position_++;
    if (!in_step_ || (position < before_->size() && (*before_)[position] == fingerprint)) return;
    in_step_ = false;
    add_fault(edge, "changed reference: it led to another object before the collection", edge.read() != nullptr);
  }

  void add_fault(const Edge& edge, std::string_view problem, bool sound) {
    if (++faults_ <= kMostReportedFaults && explains_) report_ += explain(edge, problem, sound);
  }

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
    std::string text =
        fmt::format("\n  {}\n    {} holds {:#x}", problem, describe(edge, host_), reinterpret_cast<uintptr_t>(target));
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
  const StoppedWorld& world_;
  std::unordered_set<const Shape*> shapes_;

  const GraphRecord* const before_;
  GraphRecord record_;
  size_t position_ = 0;  // in `before_`
  bool in_step_ = true;

  size_t faults_ = 0;
  bool explains_ = false;
  std::string report_;
  std::unordered_map<const Object*, Edge> parents_;
};

}  // namespace

GraphRecord verify_before_collection(const Environment& environment, const Collector& collector,
                                     const StoppedWorld& world) {
  return Verifier(environment, collector, world, nullptr).run();
}

void verify_after_collection(const Environment& environment, const Collector& collector, const StoppedWorld& world,
                             const GraphRecord& before) {
  Verifier(environment, collector, world, &before).run();
}

}  // namespace winnow::gc
