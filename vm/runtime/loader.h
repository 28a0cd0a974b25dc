// The VM's side of a class loader. It owns the metadata, roots and compiled code of the classes that it defines,
// and all of them go when it is unloaded.
#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gc/api/roots.h"
#include "support/function_ref.h"
#include "threads/mutex.h"
#include "vm/runtime/class.h"
#include "vm/runtime/handle.h"

namespace winnow::vm {

struct ClassTable;

class Loader {
 public:
  static Loader& boot();
  // Makes it on first use; null gives the boot loader. No safepoint.
  static Loader& of(JavaThread& thread, Object* class_loader);

  // Its java.lang.ClassLoader; null for the boot loader. No safepoint.
  Object* java_object(JavaThread& thread) const;

  // A Loader for one hidden class, which sees the same names as this one. Its roots start retained.
  Loader& make_hidden_holder();
  // The Loader that stands for the Java loader: itself, unless it only holds a hidden class.
  Loader& principal() const { return *principal_; }
  bool is_boot() const { return java_object_ == nullptr; }
  // The boot and platform loaders are trusted with the VM's annotations and with packages under java.
  bool is_privileged() const { return is_privileged_; }
  // As error messages give it: 'app'. No safepoint.
  std::string description(JavaThread& thread) const;

  // The boot, platform and application loaders are never unloaded.
  bool is_permanent() const { return is_permanent_; }
  bool is_dead() const { return !is_permanent_ && roots_->is_dead(); }
  gc::RootSet& roots() const { return *roots_; }
  // A new cell in its roots.
  gc::RootCell* add_root(JavaThread& thread, Object* object);

  // Zeroed metadata in the low space, from any thread, with no safepoint. It does not fail: limits are enforced
  // when a class is defined. No destructor is run.
  void* allocate(size_t bytes, size_t alignment = 8);
  template <class T>
  std::span<T> allocate_array(size_t count) {
    T* elements = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
    for (size_t i = 0; i < count; ++i) new (elements + i) T();
    return {elements, count};
  }
  template <class T>
  T* create() {
    return allocate_array<T>(1).data();
  }

  // A class that it has defined or initiated, or null. No safepoint.
  Class* find_loaded(std::string_view name) const;

  // For class loading.
  ClassTable& table() const { return *table_; }
  void keep_class_file(std::vector<uint8_t> bytes);
  void add_class(Class& type);

 private:
  friend void for_each_class(FunctionRef<void(Class&)> visit);
  friend void unload_dead_loaders();
  struct Chunk;
  struct ClassFileCopy;

  Loader(Loader* principal, bool is_permanent);
  ~Loader();
  void charge(size_t bytes);
  void enlist();

  Loader* principal_;
  ClassTable* table_;
  gc::RootSet* roots_;
  gc::RootCell* java_object_ = nullptr;
  bool is_permanent_;
  bool is_privileged_ = false;

  // Guarded by the lock on the list of loaders.
  Loader* next_ = nullptr;
  Class* classes_ = nullptr;

  Mutex arena_mutex_;
  Chunk* chunks_ = nullptr;
  ClassFileCopy* class_files_ = nullptr;
  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
  size_t chunk_bytes_ = 0;
  size_t charged_bytes_ = 0;
};

// Every class of every loader, arrays and hidden classes included. `visit` must not reach a safepoint.
void for_each_class(FunctionRef<void(Class&)> visit);

// Frees the loaders whose roots are dead, after calling forget_dead_classes (calls.h). The world is stopped.
void unload_dead_loaders();

// For the management beans. Arrays and primitive types are not counted as classes.
struct LoadingTotals {
  int64_t loaded_classes;  // ever
  int64_t unloaded_classes;
  size_t metadata_bytes;
  size_t max_metadata_bytes;  // SIZE_MAX if there is no limit
};
LoadingTotals loading_totals();

}  // namespace winnow::vm
