// The parts of class loading that loading.cpp and defining.cpp share.
#pragma once

#include "vm/jdk/boot_class_path.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {

// If another thread defines the class first, this gives that thread's.
Class* define_boot_class(JavaThread& thread, std::string_view name, BootClassFile file);

// Records that `loader` gives this class for its name, and returns it; or the class that was recorded first; or null,
// if a loading constraint forbids it.
Class* record_class(JavaThread& thread, Loader& loader, Class& type);

// Lists a class that has become visible to other threads.
void announce_class(JavaThread& thread, Class& type);

// Holds the lock of a Java loader that is not parallel capable, as it expects of the VM.
class LoaderLock {
 public:
  LoaderLock(JavaThread& thread, Loader& loader);
  ~LoaderLock();
  LoaderLock(const LoaderLock&) = delete;
  LoaderLock& operator=(const LoaderLock&) = delete;

 private:
  JavaThread& thread_;
  Handle locked_;
};

}  // namespace winnow::vm
