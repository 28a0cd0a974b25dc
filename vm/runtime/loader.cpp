#include "vm/runtime/loader.h"

#include <algorithm>

#include "support/check.h"
#include "support/counter.h"
#include "support/log.h"
#include "vm/jdk/library_loaders.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/class_table.h"
#include "vm/runtime/metaspace.h"

namespace winnow::vm {
namespace {

// Chunks grow with the loader, so one with a single class stays small and a large one wastes little.
constexpr size_t kSmallestChunk = 2 * kKiB;
constexpr size_t kLargestChunk = 256 * kKiB;
// What a loader's roots and tables take in the C++ heap, roughly.
constexpr size_t kLoaderOverhead = kKiB;

Counter loaded_classes{"classes.loaded"};
Counter unloaded_classes{"classes.unloaded"};
LogChannel unload_log{"class,unload"};

Mutex loaders_mutex;
Loader* all_loaders = nullptr;

bool is_counted(const Class& type) { return !type.is_array() && !type.is_primitive(); }

bool has_listed_module(const ClassTable& table) {
  return table.unnamed_module.is_listed || std::ranges::any_of(table.named_modules, &Module::is_listed);
}

void forget_dead_modules(ClassTable& table) {
  const auto is_dead = [](const Module* module) { return module->loader->is_dead(); };
  for (Module& module : table.named_modules) std::erase_if(module.reads, is_dead);
  for (auto& [name, package] : table.packages) std::erase_if(package.exported_to, is_dead);
}

}  // namespace

// At the end of its memory, which leaves the aligned start for a Class.
struct Loader::Chunk {
  Chunk* next;
  size_t size;
};

struct Loader::ClassFileCopy {
  ClassFileCopy* next;
  std::vector<uint8_t> bytes;
};

Loader::Loader(Loader* principal, bool is_permanent)
    : principal_(principal != nullptr ? principal : this),
      table_(principal != nullptr ? principal->table_ : new ClassTable),
      roots_(gc::RootSet::create(is_permanent ? gc::RootSet::Kind::kStrong : gc::RootSet::Kind::kConditional)),
      is_permanent_(is_permanent) {
  if (principal == nullptr) table_->unnamed_module.loader = this;
  charge(kLoaderOverhead);
}

Loader::~Loader() {
  for (ClassFileCopy* copy = class_files_; copy != nullptr;) delete std::exchange(copy, copy->next);
  while (chunks_ != nullptr) {
    const Chunk chunk = *chunks_;
    free_low(reinterpret_cast<std::byte*>(chunks_ + 1) - chunk.size, chunk.size);
    chunks_ = chunk.next;
  }
  if (principal_ == this) delete table_;
  gc::RootSet::destroy(roots_);
  refund_metadata(charged_bytes_);
}

void Loader::enlist() { next_ = std::exchange(all_loaders, this); }

void Loader::charge(size_t bytes) {
  charged_bytes_ += bytes;
  charge_metadata(bytes, is_permanent_);
}

Loader& Loader::boot() {
  static Loader* const loader = [] {
    auto* made = new Loader(nullptr, true);
    made->is_privileged_ = true;
    const Locked locked(loaders_mutex);
    made->enlist();
    return made;
  }();
  return *loader;
}

Loader& Loader::of(JavaThread& thread, Object* class_loader) {
  if (class_loader == nullptr) return boot();
  Atomic<Loader*>& link = loader_link(class_loader);
  if (Loader* known = link.load(kAcquire)) return *known;

  const LoaderKind kind = loader_kind(class_loader);
  const Locked locked(loaders_mutex);
  if (Loader* known = link.load(kAcquire)) return *known;
  auto* loader = new Loader(nullptr, kind == LoaderKind::kPlatform || kind == LoaderKind::kApplication);
  loader->is_privileged_ = kind == LoaderKind::kPlatform;
  loader->java_object_ = loader->add_root(thread, class_loader);
  if (!loader->is_permanent_) {
    set_loader_roots(class_loader, loader->roots());
    loader->roots().drop();
  }
  loader->enlist();
  link.store(loader, kRelease);
  return *loader;
}

Loader& Loader::make_hidden_holder() {
  auto* holder = new Loader(principal_, false);
  holder->is_privileged_ = is_privileged_;
  holder->java_object_ = java_object_;  // the hidden class's mirror keeps that loader alive
  const Locked locked(loaders_mutex);
  holder->enlist();
  return *holder;
}

Object* Loader::java_object(JavaThread& thread) const {
  return is_boot() ? nullptr : gc::load_root(thread, java_object_);
}

std::string Loader::description(JavaThread& thread) const {
  return is_boot() ? "'bootstrap'" : loader_name(thread, java_object(thread));
}

gc::RootCell* Loader::add_root(JavaThread& thread, Object* object) {
  gc::RootCell* cell = roots_->allocate();
  gc::store_root(thread, cell, object);
  return cell;
}

void* Loader::allocate(size_t bytes, size_t alignment) {
  const Locked locked(arena_mutex_);
  const uintptr_t aligned = align_up(top_, alignment);
  if (aligned + bytes < end_) {
    top_ = aligned + bytes;
    return reinterpret_cast<void*>(aligned);
  }

  const size_t usual = std::clamp(chunk_bytes_ / 2, kSmallestChunk, kLargestChunk);
  const size_t size = align_up(std::max(usual, bytes + sizeof(Chunk)), kLowAlignment);
  void* memory = allocate_low(size);
  if (memory == nullptr) WINNOW_FATAL("no room below 2 GiB for {} more bytes of class metadata", size);
  const uintptr_t start = low_address(memory);
  const uintptr_t end = start + size - sizeof(Chunk);
  chunks_ = new (reinterpret_cast<void*>(end)) Chunk{chunks_, size};
  chunk_bytes_ += size;
  charge(size);
  if (end - (start + bytes) > end_ - top_) {
    top_ = start + bytes;
    end_ = end;
  }
  return memory;
}

void Loader::keep_class_file(std::vector<uint8_t> bytes) {
  const Locked locked(arena_mutex_);
  charge(bytes.size());
  class_files_ = new ClassFileCopy{class_files_, std::move(bytes)};
}

void Loader::add_class(Class& type) {
  if (is_counted(type)) loaded_classes.add();
  const Locked locked(loaders_mutex);
  type.next_in_loader = std::exchange(classes_, &type);
}

Class* Loader::find_loaded(std::string_view name) const {
  const Locked locked(class_tables_mutex);
  return table_->find(name);
}

void for_each_class(FunctionRef<void(Class&)> visit) {
  const Locked locked(loaders_mutex);
  for (const Loader* loader = all_loaders; loader != nullptr; loader = loader->next_) {
    for (Class* type = loader->classes_; type != nullptr; type = type->next_in_loader) visit(*type);
  }
}

void unload_dead_loaders() {
  std::vector<Loader*> dead;
  {
    const Locked locked(loaders_mutex);
    for (Loader* loader = all_loaders; loader != nullptr; loader = loader->next_) {
      if (loader->is_dead()) dead.push_back(loader);
    }
  }
  if (dead.empty()) return;
  forget_dead_classes();

  const Locked list_locked(loaders_mutex);
  const Locked tables_locked(class_tables_mutex);
  bool modules_are_listed = false;
  for (const Loader* loader : dead) {
    if (loader->principal_ == loader) {
      loader->table_->leave_constraints();
      modules_are_listed |= has_listed_module(*loader->table_);
    }
    for (const Class* type = loader->classes_; type != nullptr; type = type->next_in_loader) {
      if (!is_counted(*type)) continue;
      unloaded_classes.add();
      if (!unload_log.enabled()) continue;
      unload_log.write(fmt::format("unloading class {} {:#018x}", type->external_name(), low_address(type)));
    }
  }
  for (Loader** link = &all_loaders; *link != nullptr;) {
    Loader& loader = **link;
    if (loader.is_dead()) {
      *link = loader.next_;
      continue;
    }
    if (modules_are_listed && loader.principal_ == &loader) forget_dead_modules(*loader.table_);
    link = &loader.next_;
  }
  for (const Loader* loader : dead) delete loader;
}

LoadingTotals loading_totals() {
  return {loaded_classes.value(), unloaded_classes.value(), metadata_in_use(), metadata_limit()};
}

}  // namespace winnow::vm
