// What a collector needs from the runtime whose heap it manages.
#pragma once

#include <cstdint>
#include <string>

#include "gc/api/roots.h"
#include "memory/object.h"
#include "threads/safepoint.h"

namespace winnow::gc {

class ThreadRootVisitor {
 public:
  // A plain, possibly null pointer on the thread's stack or among its handles. Each is visited once.
  virtual void visit(Object** root) = 0;
  // A conditional set whose code the thread is running.
  virtual void reach(RootSet& set) = 0;

 protected:
  ~ThreadRootVisitor() = default;
};

// Offsets in objects of ShapeKind::kReference.
struct ReferenceLayout {
  uint32_t referent = 0;
  // A slot in the reference map. A final reference whose `next` is not null is inactive and holds its referent
  // strongly; the collector points `next` at the reference itself when it makes it pending.
  uint32_t next = 0;
  // In soft references: the 64-bit value that the soft clock had at the last use.
  uint32_t timestamp = 0;
};

class Host {
 public:
  // Visits the thread's frames and handles, but not its locks. The thread is stopped; workers may scan different
  // threads at once.
  virtual void scan_thread(Thread& thread, ThreadRootVisitor& visitor) = 0;

  // Valid once any reference object exists.
  virtual ReferenceLayout reference_layout() const = 0;
  virtual int64_t soft_clock_ms() const = 0;

  // Called at the end of each pause that collects, with the world stopped and the heap consistent. The host frees
  // what dead root sets owned, advances the soft clock, and wakes whoever handles pending references. Once a set
  // is dead, the collector reads no shape that it owned.
  virtual void after_collection(const StoppedWorld& world) = 0;

  // For the verifier's reports. `is_shape` accepts any address.
  virtual bool is_shape(const Shape* shape) const = 0;
  virtual std::string shape_name(const Shape& shape) const = 0;
  virtual std::string field_name(const Object& holder, uint32_t offset) const = 0;

 protected:
  ~Host() = default;
};

}  // namespace winnow::gc
