// Classes, fields and methods of the class library that the VM knows by name. Declare one as a static object
// beside its use; it is looked up once, on first use.
//
//   BootField string_value{"java/lang/String", "value"};
//
// The VM adds these fields to the library's classes:
//   java/lang/Class              vmClass I (its Class), vmRoots I, vmExtension J, protectionDomain, signers
//   java/lang/ClassLoader        vmLoader J, vmRoots I
//   java/lang/Module             vmModule J
//   java/lang/invoke/MemberName  vmTarget I (the low address of its Method or Field; stable)
#pragma once

#include <string_view>

#include "gc/api/access.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/class.h"
#include "vm/runtime/java_thread.h"

namespace winnow::vm {

class BootClass {
 public:
  constexpr explicit BootClass(std::string_view name) : name_(name) {}

  // Null if it is not loaded yet. No safepoint.
  Class* peek() { return class_.load(kAcquire) != nullptr ? class_.load(kAcquire) : find(); }
  // Null if an exception is pending.
  Class* load(JavaThread& thread);
  Class* initialize(JavaThread& thread);
  // An instance whose constructor has not run.
  Object* new_instance(JavaThread& thread);
  // No safepoint.
  bool has_instance(const Object* object);

 private:
  Class* find();

  std::string_view name_;
  Atomic<Class*> class_;
};

// Its class must be loaded, as it is wherever an instance exists. No method reaches a safepoint. For a static
// field, the holder is the class's mirror.
class BootField {
 public:
  constexpr BootField(std::string_view class_name, std::string_view name) : class_name_(class_name), name_(name) {}

  Field& field() { return field_.load(kAcquire) != nullptr ? *field_.load(kAcquire) : find(); }
  uint32_t offset() { return field().offset; }

  template <class T>
  T& in(const Object* holder) {
    return holder->field<T>(offset());
  }
  Object* load(JavaThread& thread, Object* holder) { return gc::load(thread, holder, offset()); }
  void store(JavaThread& thread, Object* holder, Object* value) { gc::store(thread, holder, offset(), value); }

 private:
  Field& find();

  std::string_view class_name_;
  std::string_view name_;
  Atomic<Field*> field_;
};

// Arguments are primitives, Handles or nullptr: these may initialise the class before they read them.
class BootMethod {
 public:
  constexpr BootMethod(std::string_view class_name, std::string_view name, std::string_view descriptor)
      : class_(class_name), name_(name), descriptor_(descriptor) {}

  // Initialises its class. Null if an exception is pending.
  Method* resolve(JavaThread& thread);

  // A static method, a constructor, or this very instance method.
  template <class... Arguments>
  Value call(JavaThread& thread, Arguments... arguments) {
    static_assert((!std::is_same_v<Arguments, Object*> && ...), "pass a Handle");
    Method* method = resolve(thread);
    return method != nullptr ? vm::call(thread, *method, arguments...) : Value{};
  }

  template <class... Arguments>
  Value call_virtual(JavaThread& thread, Handle receiver, Arguments... arguments) {
    static_assert((!std::is_same_v<Arguments, Object*> && ...), "pass a Handle");
    Method* method = resolve(thread);
    if (method != nullptr) method = dispatch(thread, class_of(receiver.get()), *method);
    return method != nullptr ? vm::call(thread, *method, receiver, arguments...) : Value{};
  }

  // Allocates an instance and runs this constructor on it.
  template <class... Arguments>
  Object* construct(JavaThread& thread, Arguments... arguments) {
    const Handle object = thread.handle(class_.new_instance(thread));
    if (object) call(thread, object, arguments...);
    return thread.has_exception() ? nullptr : object.get();
  }

 private:
  BootClass class_;
  std::string_view name_;
  std::string_view descriptor_;
  Atomic<Method*> method_;
};

}  // namespace winnow::vm
