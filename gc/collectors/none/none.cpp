// Allocates until the heap is full, and never collects. It is the baseline that overheads are measured against.
#include <algorithm>

#include "gc/kit/barriers.h"
#include "gc/kit/collector.h"

namespace winnow::gc {
namespace {

class None final : public Collector {
 public:
  explicit None(const Environment& environment)
      : heap_(environment.heap), initial_(environment.settings.initial_heap), top_(heap_.start) {
    install_barriers(NoBarriers());
  }

  Span acquire(size_t least, size_t most) override {
    uintptr_t start = top_.load(kRelaxed);
    while (heap_.end - start >= least) {
      const uintptr_t end = start + std::min(most, heap_.end - start);
      if (top_.compare_exchange(start, end, kRelaxed)) return {start, end};
    }
    return {};
  }

  void collect(Pause& /*pause*/, Effort /*effort*/, size_t /*wanted*/) override {}
  bool try_pin(Object* /*object*/) override { return true; }

  std::vector<Pool> pools() const override {
    return {{"Heap", {.used = top_.load(kRelaxed) - heap_.start, .committed = initial_, .max = heap_.size()}}};
  }
  std::vector<std::string_view> cycles() const override { return {}; }
  bool writes_headers_concurrently() const override { return false; }
  size_t max_bytes() const override { return heap_.size(); }

 private:
  const Span heap_;
  const size_t initial_;
  Atomic<uintptr_t> top_;
};

const CollectorType type{"none", "Never collects", create<None>};

}  // namespace
}  // namespace winnow::gc
