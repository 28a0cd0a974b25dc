#include "vm/runtime/exceptions.h"

#include <cstdio>
#include <cstdlib>

#include "support/check.h"
#include "support/options.h"
#include "vm/classfile/names.h"
#include "vm/jdk/boot_names.h"
#include "vm/jdk/stack_traces.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/access_control.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/loading.h"
#include "vm/runtime/module.h"

namespace winnow::vm {
namespace {

Option<bool> exit_on_out_of_memory{"ExitOnOutOfMemoryError", false, "Exit with status 3 at the first OutOfMemoryError"};

BootClass out_of_memory_class{"java/lang/OutOfMemoryError"};
BootClass stack_overflow_class{"java/lang/StackOverflowError"};
BootField detail_message{"java/lang/Throwable", "detailMessage"};
BootMethod init_cause{"java/lang/Throwable", "initCause", "(Ljava/lang/Throwable;)Ljava/lang/Throwable;"};

// The first few failures on a full heap get an error of their own, with a backtrace. Later ones share one.
constexpr uint32_t kSpareCount = 4;
gc::RootCell* spare_errors[kSpareCount];
Atomic<uint32_t> spares_taken;
gc::RootCell* shared_out_of_memory = nullptr;
gc::RootCell* shared_stack_overflow = nullptr;

// An exception that cannot be made for want of a class would otherwise recurse until the native stack ran out.
[[gnu::tls_model("initial-exec")]] thread_local unsigned nested_raises = 0;
constexpr unsigned kMaxNestedRaises = 32;

Object* construct(JavaThread& thread, std::string_view class_name, Handle message) {
  Class* type = load_class(thread, Loader::boot(), class_name);
  if (type == nullptr || !initialize(thread, *type)) return nullptr;
  Method* constructor = type->find_method("<init>", message ? "(Ljava/lang/String;)V" : "()V");
  if (constructor == nullptr) WINNOW_FATAL("{} lacks the constructor that the VM calls", class_name);
  const Handle exception = thread.handle(new_instance(thread, *type));
  if (!exception) return nullptr;
  message ? call(thread, *constructor, exception, message) : call(thread, *constructor, exception);
  return exception.get();
}

// If making the exception fails, that failure is left pending in its place.
void raise_new(JavaThread& thread, std::string_view class_name, const std::string_view* text, Handle cause) {
  if (++nested_raises > kMaxNestedRaises) WINNOW_FATAL("cannot make a {}: {}", class_name, text ? *text : "");
  const HandleScope scope(thread);
  thread.take_exception();
  const Handle message = thread.handle(text != nullptr ? new_string(thread, *text) : nullptr);
  const Handle exception = thread.handle(thread.has_exception() ? nullptr : construct(thread, class_name, message));
  if (cause && !thread.has_exception()) init_cause.call_virtual(thread, exception, cause);
  if (!thread.has_exception()) thread.exception = exception.get();
  --nested_raises;
}

// Runs no constructor. Null if the heap is full.
Object* try_new_error(JavaThread& thread, const Class& type, Handle message) {
  const Handle error = thread.handle(try_allocate_object(thread, type, type.base_size));
  if (!error) return nullptr;
  detail_message.store(thread, error.get(), message.get());
  fill_in_backtrace(thread, error);
  return error.get();
}

Object* take_spare_error(JavaThread& thread) {
  if (spares_taken.load(kRelaxed) >= kSpareCount) return nullptr;
  const uint32_t index = spares_taken.fetch_add(1, kRelaxed);
  if (index >= kSpareCount) return nullptr;
  Object* error = gc::load_root(thread, spare_errors[index]);
  // Its backtrace must not keep classes alive for ever.
  gc::store_root(thread, spare_errors[index], nullptr);
  fill_in_reserved_backtrace(thread, error);
  return error;
}

}  // namespace

void raise(JavaThread& thread, std::string_view class_name) { raise_new(thread, class_name, nullptr, {}); }

void raise_with_message(JavaThread& thread, std::string_view class_name, std::string_view message, Handle cause) {
  raise_new(thread, class_name, &message, cause);
}

void raise_null_pointer(JavaThread& thread) { raise(thread, "java/lang/NullPointerException"); }

void raise_array_index(JavaThread& thread, int32_t index, int32_t length) {
  raise(thread, "java/lang/ArrayIndexOutOfBoundsException", "Index {} out of bounds for length {}", index, length);
}

void raise_class_cast(JavaThread& thread, const Class& actual, const Class& target) {
  const HandleScope scope(thread);
  thread.handle(mirror_of(thread, actual));
  raise(thread, "java/lang/ClassCastException", "class {} cannot be cast to class {} ({})", actual.external_name(),
        target.external_name(), describe_locations(thread, actual, target));
}

void raise_abstract_method(JavaThread& thread, const Class* receiver, const Method& method) {
  const Class& holder = *method.holder;
  const std::string subject = receiver != nullptr
                                  ? fmt::format("Receiver class {} does not define or inherit an implementation of the",
                                                receiver->external_name())
                                  : "Missing implementation of";
  raise(thread, "java/lang/AbstractMethodError", "{} resolved method '{}{} {}({})' of {} {}.", subject,
        method.is_abstract() ? "abstract " : "", source_type(result_descriptor(method.descriptor)), method.name,
        source_parameters(method.descriptor), kind_of(holder.access_flags), holder.external_name());
}

void raise_stack_overflow(JavaThread& thread) {
  if (shared_stack_overflow == nullptr) exit_with_error("The stack is too small to start the VM: raise -Xss");
  const HandleScope scope(thread);
  thread.take_exception();
  Object* error = try_new_error(thread, *stack_overflow_class.peek(), {});
  thread.exception = error != nullptr ? error : gc::load_root(thread, shared_stack_overflow);
}

void raise_out_of_memory(JavaThread& thread, std::string_view message) {
  if (shared_out_of_memory == nullptr) exit_with_error(fmt::format("Too little memory to start the VM: {}", message));
  if (*exit_on_out_of_memory) {
    fmt::print("Terminating due to java.lang.OutOfMemoryError: {}\n", message);
    std::fflush(nullptr);
    std::_Exit(3);
  }
  const HandleScope scope(thread);
  thread.take_exception();
  Object* error = message == kHeapIsFull ? take_spare_error(thread) : nullptr;
  if (error == nullptr) {
    // If there is no room for another message, the error that this raises is just as true.
    const Handle text =
        thread.handle(message == kHeapIsFull ? detail_message.load(thread, gc::load_root(thread, shared_out_of_memory))
                                             : new_string(thread, message));
    RETURN_IF_EXCEPTION(thread);
    error = try_new_error(thread, *out_of_memory_class.peek(), text);
  }
  thread.exception = error != nullptr ? error : gc::load_root(thread, shared_out_of_memory);
}

void preallocate_errors(JavaThread& thread) {
  const HandleScope scope(thread);
  const Handle message = thread.handle(new_string(thread, kHeapIsFull));
  const auto make = [&](BootClass& type, Handle text, bool has_backtrace) {
    const Handle error = thread.handle(type.new_instance(thread));
    WINNOW_CHECK(!thread.has_exception());
    detail_message.store(thread, error.get(), text.get());
    if (has_backtrace) reserve_backtrace(thread, error);
    return Loader::boot().add_root(thread, error.get());
  };
  for (gc::RootCell*& spare : spare_errors) spare = make(out_of_memory_class, message, true);
  shared_stack_overflow = make(stack_overflow_class, {}, false);
  shared_out_of_memory = make(out_of_memory_class, message, false);
}

bool pending_exception_is(JavaThread& thread, std::string_view class_name) {
  if (!thread.has_exception()) return false;
  for (const Class* type = &class_of(thread.exception); type != nullptr; type = type->super) {
    if (type->name == class_name && type->loader == &Loader::boot()) return true;
  }
  return false;
}

}  // namespace winnow::vm
