// References that live across a safepoint.
//
// The rule: a function that may reach a safepoint (it allocates, throws, blocks, loads a class or calls Java)
// takes its references as Handles and returns a bare Object*. A function that takes an Object* does not reach one
// while it still needs it. A bare pointer does not convert to a Handle, so a forgotten one does not compile.
#pragma once

#include <cstddef>

#include "memory/object.h"
#include "support/function_ref.h"

namespace winnow::vm {

// A pointer to a root that its thread scans. The default one is null and needs no root.
class Handle {
 public:
  Handle() = default;
  explicit Handle(Object** root) : root_(root) {}

  Object* get() const { return root_ != nullptr ? *root_ : nullptr; }
  Object* operator->() const { return *root_; }
  explicit operator bool() const { return get() != nullptr; }
  void set(Object* object) const { *root_ = object; }
  Object** root() const { return root_; }

 private:
  Object** root_ = nullptr;
};

// A thread's stack of roots. JNI's local references live here too.
class HandleArea {
 public:
  struct Mark {
    Object** top;
    Object** limit;
  };

  HandleArea() = default;
  HandleArea(const HandleArea&) = delete;
  HandleArea& operator=(const HandleArea&) = delete;
  ~HandleArea();

  Handle push(Object* object) {
    if (now_.top == now_.limit) [[unlikely]] {
      grow();
    }
    *now_.top = object;
    return Handle(now_.top++);
  }
  Mark mark() const { return now_; }
  void release(Mark mark) { now_ = mark; }
  void for_each(FunctionRef<void(Object**)> visit);

 private:
  struct Chunk;
  void grow();

  Mark now_{};
  Chunk* first_ = nullptr;
};

}  // namespace winnow::vm
