#include "gc/kit/thread_roots.h"

#include "threads/locking.h"

namespace winnow::gc {
namespace {

class Updater final : public ThreadRootVisitor {
 public:
  Updater(FunctionRef<Object*(Object*)> update, FunctionRef<void(RootSet&)> reach) : update_(update), reach_(reach) {}

  void visit(Object** root) override {
    if (*root != nullptr) *root = update_(*root);
  }
  void reach(RootSet& set) override { reach_(set); }

 private:
  FunctionRef<Object*(Object*)> update_;
  FunctionRef<void(RootSet&)> reach_;
};

}  // namespace

void update_thread_roots(Host& host, Thread& thread, FunctionRef<Object*(Object*)> update,
                         FunctionRef<void(RootSet&)> reach) {
  Updater updater(update, reach);
  host.scan_thread(thread, updater);
  visit_lock_roots(thread, [&](Object** root) { updater.visit(root); });
}

}  // namespace winnow::gc
