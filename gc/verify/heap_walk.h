// A serial, breadth-first walk of all that is reachable, however weakly. It shares no tracing code with the
// collectors, so that it can judge them.
#pragma once

#include <string>

#include "gc/kit/bitmap.h"
#include "gc/kit/collector.h"

namespace winnow::gc {

// A reference: in a slot, in a root cell, or else held by a thread or the pending queue.
struct Edge {
  Object* read() const;
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(slot) | reinterpret_cast<uintptr_t>(cell); }

  Object* holder = nullptr;
  Slot* slot = nullptr;
  RootCell* cell = nullptr;
  Object* plain = nullptr;
  const char* root_name = nullptr;  // unless it is in a slot
  // It is strong, and so is a path to it: no collection may change which object it leads to.
  bool is_stable = false;
};

// Such as "java.util.HashMap.table" or "a weak root cell".
std::string describe(const Edge& edge, const Host& host);

class HeapWalk {
 public:
  explicit HeapWalk(const Environment& environment) : host_(environment.host), seen_(environment.heap) {}

  // Calls `follow` once for each edge that is not null. It returns the object to go on into, or null. The stable
  // edges come first, in an order that does not depend on addresses; `note_null` gets the null slots among them.
  void run(
      const StoppedWorld& world, FunctionRef<Object*(const Edge&)> follow,
      FunctionRef<void(const Edge&)> note_null = [](const Edge& /*edge*/) {});
  bool has_seen(const Object* object) const { return seen_.test(object->address()); }

 private:
  Host& host_;
  Bitmap<kObjectAlignmentShift> seen_;
};

}  // namespace winnow::gc
