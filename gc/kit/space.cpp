#include "gc/kit/space.h"

#include <algorithm>

namespace winnow::gc {
namespace {

// Less than this is not worth remembering.
constexpr size_t kSmallestOpenSpan = 512;

}  // namespace

Span BumpSpace::acquire(size_t least, size_t most, unsigned /*worker*/) {
  const unsigned own = current_numa_node();
  Span buffer;
  for (size_t distance = 0; distance < nodes_.size() && buffer.empty(); ++distance) {
    Node& node = nodes_[(own + distance) % nodes_.size()];
    const Locked locked(node.mutex);
    if ((!node.open.empty() && node.open.back().size() >= least) || (distance == 0 && open_block(node))) {
      buffer = node.take(most);
    }
  }
  return buffer;
}

bool BumpSpace::open_block(Node& node) {
  if (budget_.fetch_sub(1, kRelaxed) <= 0) return false;
  const Span block = blocks_.allocate(kBlockSize, kind_);
  if (block.empty()) {
    budget_.fetch_add(1, kRelaxed);
    return false;
  }
  if (listed_) node.taken.push_back(block.start);
  node.add(block);
  return true;
}

void BumpSpace::Node::add(Span span) {
  open.push_back(span);
  add_to_own(available, span.size());
}

Span BumpSpace::Node::take(size_t most) {
  const Span buffer = open.back().take(std::min(most, open.back().size()));
  add_to_own(available, -buffer.size());
  if (open.back().size() < kSmallestOpenSpan) {
    add_to_own(available, -open.back().size());
    open.pop_back();
  }
  return buffer;
}

void BumpSpace::give_back(Span unused, unsigned /*worker*/) {
  if (unused.size() < kSmallestOpenSpan) return;
  Node& node = nodes_[blocks_.stripes().node_of(unused.start)];
  const Locked locked(node.mutex);
  node.add(unused);
}

void BumpSpace::reset() {
  for (Node& node : nodes_) {
    node.open.clear();
    node.available.store(0, kRelaxed);
  }
}

size_t BumpSpace::available() const {
  size_t bytes = 0;
  for (const Node& node : nodes_) bytes += node.available.load(kRelaxed);
  return bytes;
}

std::vector<uintptr_t> BumpSpace::take_blocks() {
  std::vector<uintptr_t> taken;
  for (Node& node : nodes_) {
    taken.append_range(node.taken);
    node.taken.clear();
  }
  return taken;
}

}  // namespace winnow::gc
