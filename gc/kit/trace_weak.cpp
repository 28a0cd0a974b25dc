// What a trace holds weakly. The closure *discovers* each reference object whose referent might die, and leaves
// the referent alone. Afterwards the references are processed from the strongest to the weakest.
#include <utility>

#include "gc/kit/pending_references.h"
#include "gc/kit/slots.h"
#include "gc/kit/trace.h"
#include "gc/telemetry/phase.h"
#include "threads/locking.h"

namespace winnow::gc {
namespace {

constexpr size_t kReferencesPerTask = 256;

}  // namespace

void TraceWorker::discover(Object* reference, Strength strength) {
  const ReferenceLayout& layout = trace_.layout_;
  Slot* slot = reference->slot(layout.referent);
  const Object* referent = read_slot(slot);
  if (referent == nullptr) return;
  bool is_strong = strength == Strength::kStrong || !trace_.may_die(referent);
  if (strength == Strength::kFinal) is_strong = is_strong || read_slot(reference->slot(layout.next)) != nullptr;
  if (strength == Strength::kSoft) {
    const int64_t last_use = atomic_at<int64_t>(reference->address() + layout.timestamp).load(kRelaxed);
    is_strong = is_strong || std::max<int64_t>(trace_.soft_clock_ms_ - last_use, 0) <= trace_.rules_.soft_lifetime_ms;
  }
  if (is_strong) return trace_slot(slot);
  discovered_[std::to_underlying(strength)].push_back(reference);
}

void Trace::preclean_references(const Atomic<bool>& interrupt) {
  for (const auto& worker : workers_) {
    for (std::vector<Object*>& references : worker->discovered_) {
      for (size_t index = references.size(); index-- > 0 && !interrupt.load(kRelaxed);) {
        Object* referent = read_slot(references[index]->slot(layout_.referent));
        if (referent != nullptr && survivor(referent) == nullptr) continue;
        references[index] = references.back();
        references.pop_back();
      }
    }
  }
}

std::span<Object*> Trace::judge(TraceWorker& worker, std::span<Object*> references, Strength strength) {
  for (const Object* reference : references) __builtin_prefetch(reference->slot(layout_.referent));
  for (const Object* reference : references) __builtin_prefetch(read_slot(reference->slot(layout_.referent)));
  size_t dead = 0;
  for (Object* reference : references) {
    Slot* slot = reference->slot(layout_.referent);
    Object* referent = read_slot(slot);
    if (referent == nullptr) continue;  // a mutator cleared it during a concurrent trace
    if (Object* alive = survivor(referent)) {
      worker.update_weak_slot(slot, alive);
      continue;
    }
    if (strength != Strength::kFinal) write_slot(slot, nullptr);
    references[dead++] = reference;
  }
  pending_references().add(references.first(dead));
  return references.first(dead);
}

bool Trace::process_references(Strength strength) {
  std::vector<std::vector<Object*>> lists;
  std::vector<std::span<Object*>> pieces;
  for (const auto& worker : workers_) {
    lists.push_back(std::exchange(worker->discovered_[std::to_underlying(strength)], {}));
    const Slices<Object*> slices(lists.back(), kReferencesPerTask);
    for (size_t index = 0; index < slices.size(); ++index) pieces.push_back(slices[index]);
  }
  if (pieces.empty()) return false;

  const auto judge_piece = [&](TraceWorker& worker, size_t index) {
    pieces[index] = judge(worker, pieces[index], strength);
  };
  run(std::array{Tasks{pieces.size(), judge_piece}});

  // Only now, so that an object that only another finalizable object reaches is finalized too.
  const auto resurrect = [&](TraceWorker& worker, size_t index) {
    for (Object* reference : pieces[index]) {
      write_slot(reference->slot(layout_.next), reference);
      worker.trace_slot(reference->slot(layout_.referent));
    }
  };
  if (strength == Strength::kFinal) run(std::array{Tasks{pieces.size(), resurrect}});
  return true;
}

void Trace::clear_weak_roots() {
  const auto to_survivor = [this](Object* object) { return survivor(object); };
  const Slices<RootChunk*> chunks(weak_chunks_, 4);
  const auto clear = [&](TraceWorker& /*worker*/, size_t index) {
    for (RootChunk* chunk : chunks[index]) update_chunk(*chunk, to_survivor);
  };
  run(std::array{Tasks{chunks.size(), clear}});
}

void Trace::trace_weak() {
  {
    const Phase phase("references");
    // Resurrection can discover more references of every strength.
    do {
      process_references(Strength::kSoft);
      process_references(Strength::kWeak);
    } while (process_references(Strength::kFinal));
    process_references(Strength::kPhantom);
  }
  const Phase phase("weak_roots");
  clear_weak_roots();
  drop_dead_monitors_and_classes();
}

bool Trace::may_finalize() const {
  return std::ranges::any_of(
      workers_, [](const auto& worker) { return !worker->discovered_[std::to_underlying(Strength::kFinal)].empty(); });
}

// A mutator writes a dead referent only to clear it, so neither store needs to be atomic with its load.
bool Trace::clear_weak_concurrently(FunctionRef<Object*(Object*)> locate, const Atomic<bool>& interrupt) {
  for (const auto& worker : workers_) {
    for (const Strength strength : {Strength::kSoft, Strength::kWeak, Strength::kPhantom}) {
      std::vector<Object*>& references = worker->discovered_[std::to_underlying(strength)];
      while (!references.empty()) {
        if (interrupt.load(kRelaxed)) return false;
        const std::span<Object*> piece = std::span(references).last(std::min(references.size(), kReferencesPerTask));
        for (const Object* reference : piece) __builtin_prefetch(reference);
        for (Object*& reference : piece) reference = locate(reference);
        judge(*worker, piece, strength);
        references.resize(references.size() - piece.size());
      }
    }
  }
  for (; !weak_chunks_.empty() && !interrupt.load(kRelaxed); weak_chunks_.pop_back()) {
    weak_chunks_.back()->swap_cells([this](Object* object) { return survivor(object); });
  }
  return weak_chunks_.empty();
}

void Trace::drop_dead_monitors_and_classes() {
  sweep_monitors([this](Object* object) { return survivor(object); });
  if (!unloads_classes()) return;
  for (RootStorage* set : all_root_sets()) {
    if (set->kind() == RootSet::Kind::kConditional && !set->is_reached()) set->kill();
  }
}

}  // namespace winnow::gc
