// What a collector implements. Built-in collectors use nothing that another could not.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gc/api/heap.h"
#include "gc/kit/settings.h"
#include "memory/address_space.h"

namespace winnow::gc {

class Pause;

// What a collector is given. It outlives the collector.
struct Environment {
  Host& host;
  Settings settings;
  Span heap;
};

// How hard a collection tries. A failed allocation goes through these in order.
enum class Effort : uint8_t {
  kUsual,      // whatever the collector thinks best
  kWholeHeap,  // find all garbage, and unload classes
  kLastDitch,  // also clear soft references, and leave no space wasted
};

struct Pool {
  std::string_view name;
  Usage usage;
};

// Thread::collector_words from this index on are the collector's. Those below it belong to the kit's parts.
constexpr size_t kFirstFreeThreadWord = 5;

// Its constructor calls `install_barriers`.
class Collector {
 public:
  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  // Between `least` and `most` bytes for new objects, not yet zeroed; or nothing, if a collection must come first.
  // Mutators call it at once, and it reaches no safepoint.
  virtual Span acquire(size_t least, size_t most) = 0;
  // What a mutator calls first. A concurrent collector may pace it here, or have it wait for a cycle.
  virtual Span acquire_patiently(size_t least, size_t most) { return acquire(least, most); }

  // Collects, so that `wanted` bytes can then be acquired. No thread has a TLAB.
  virtual void collect(Pause& pause, Effort effort, size_t wanted) = 0;

  // Runs a whole concurrent cycle and waits for it; or returns false.
  virtual bool collect_concurrently(std::string_view /*cause*/) { return false; }

  // Any thread may ask. The number and order of each never change. With no cycles, `collect` is never called.
  virtual std::vector<Pool> pools() const = 0;
  virtual std::vector<std::string_view> cycles() const = 0;
  virtual size_t max_bytes() const = 0;

  // Whether it, or a barrier, may write a live object's header outside a pause. If not, releasing a thin lock needs no
  // atomic instruction.
  virtual bool writes_headers_concurrently() const { return true; }

  virtual void attach(Thread& /*thread*/) {}
  virtual void detach(Thread& /*thread*/) {}
  virtual bool try_pin(Object* /*object*/) { return false; }
  virtual void unpin(Object* /*object*/) {}
  // Ends the collector's own threads. Collections must still work afterwards.
  virtual void stop() {}

  // These bracket each pause, outside verification. In between, slots and root cells hold plain references.
  virtual void enter_pause(const StoppedWorld& /*world*/) {}
  virtual void leave_pause(const StoppedWorld& /*world*/) {}
  // On the same thread, once the mutators run again.
  virtual void after_pause() {}

  // For the verifier: whether objects may lie at this address in the heap; and what is wrong, if anything, with a
  // sound object that is reachable, or with an edge to one.
  virtual bool is_allocated(uintptr_t /*address*/) const { return true; }
  virtual std::string_view check_object(Object* /*object*/) const { return {}; }
  virtual std::string_view check_edge(Slot* /*slot*/, Object* /*target*/) const { return {}; }
  virtual std::string_view check_root(RootCell* /*cell*/, Object* /*target*/) const { return {}; }
};

// A static object that makes a collector known to -XX:GC:
//
//   const CollectorType type{"semispace", "Copies between two halves of the heap", create<Semispace>};
struct CollectorType {
  using Factory = std::unique_ptr<Collector> (*)(const Environment&);
  CollectorType(std::string_view name, std::string_view summary, Factory factory);

  std::string_view name;
  std::string_view summary;
  Factory factory;
};

template <class T>
std::unique_ptr<Collector> create(const Environment& environment) {
  return std::make_unique<T>(environment);
}

// The one that -XX:GC names. Ends the run if that is `help`, or unknown.
const CollectorType& chosen_collector_type();

}  // namespace winnow::gc
