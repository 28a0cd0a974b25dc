// The loaders that a piece of compiled code needs.
//
// Code dies with its method's loader, and with its *owner*, whose roots hold its constants and keep every other
// loader that it names alive. Code of a permanent loader is owned by the first mortal loader that its profile
// leads to: a library method that has inlined a plug-in's callback must not keep the plug-in loaded.
#pragma once

#include <vector>

#include "vm/compiler/ir/graph.h"
#include "vm/runtime/java_thread.h"
#include "vm/runtime/loader.h"

namespace winnow::vm::jit {

// The compiling thread is running whenever it calls these.
class Dependencies {
 public:
  Dependencies(JavaThread& thread, const Method& root) : thread_(thread), owner_(root.holder->loader) {}

  // Keeps the class loaded during the compilation, and for as long as the code lives.
  void add(const Class& type);
  void add_from_profile(const Class& type);

  // Gives a root cell to each object that the graph uses.
  void make_roots(Graph& graph);
  // Frees those cells, if there is to be no code.
  void release_roots();

  Loader& owner() const { return *owner_; }

 private:
  struct Mortal {
    const Loader* loader;
    Handle mirror;
  };

  gc::RootCell* add_root(Object* object);

  JavaThread& thread_;
  Loader* owner_;
  std::vector<Mortal> mortals_;
  std::vector<gc::RootCell*> cells_;
};

}  // namespace winnow::vm::jit
