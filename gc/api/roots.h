// References held outside the heap and outside threads.
#pragma once

#include <cstdint>

namespace winnow::gc {

// One root, at a fixed address in the low space. Read and write it through gc/api/access.h.
struct RootCell {
  uintptr_t bits;
};

// A set of roots. It registers itself, so collectors find it without the host's help. Any running thread may
// call its methods; none reaches a safepoint.
class RootSet {
 public:
  enum class Kind : uint8_t {
    kStrong,
    // A cell becomes null when its object dies, after finalization.
    kWeak,
    // The roots of a class loader that can be unloaded. They are strong once the set is *reached*: through a
    // shape (Shape::owner, Shape::owned_set_offset), from a thread, or while it is retained. A collection that
    // does not unload classes treats it as strong.
    kConditional,
  };

  // A set lives in the low space, so that a shape can name it. A conditional set starts retained once.
  static RootSet* create(Kind kind);
  static void destroy(RootSet* set);

  RootCell* allocate();  // holds null
  void release(RootCell* cell);

  void retain();
  void drop();
  // True once a collection has found a conditional set unreached. Its cells are then null for good.
  bool is_dead() const;
};

}  // namespace winnow::gc
