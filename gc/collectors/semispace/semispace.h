// The semispace collector (Fenichel and Yochelson, 1969), in parallel. Mutators fill half of the heap, and each
// collection copies all that is alive into the other half. Large objects stay in place.
#pragma once

#include "gc/kit/block_collector.h"

namespace winnow::gc {

class Semispace : public BlockCollector {
 public:
  explicit Semispace(const Environment& environment);

  void collect(Pause& pause, Effort effort, size_t wanted) override;
  std::vector<Pool> pools() const override;
  std::vector<std::string_view> cycles() const override { return {"Full"}; }
  bool writes_headers_concurrently() const override { return false; }
  size_t max_bytes() const override { return environment_.settings.max_heap / 2; }

 private:
  BumpSpace to_space_;
  // What the last collection left.
  std::vector<uintptr_t> small_blocks_;
  std::vector<LargeObject> large_objects_;
  Atomic<size_t> survived_;
};

}  // namespace winnow::gc
