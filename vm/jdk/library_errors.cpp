#include "vm/jdk/library_errors.h"

#include "vm/jdk/boot_names.h"
#include "vm/jdk/strings.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

constexpr std::string_view kThrowable = "java/lang/Throwable";
constexpr std::string_view kInitializerError = "java/lang/ExceptionInInitializerError";
BootClass error_class{"java/lang/Error"};
BootField throwable_message{kThrowable, "detailMessage"};
BootField throwable_cause{kThrowable, "cause"};
BootField throwable_stack_trace{kThrowable, "stackTrace"};
BootField throwable_backtrace{kThrowable, "backtrace"};
BootField thread_name{"java/lang/Thread", "name"};
BootMethod get_stack_trace{kThrowable, "getStackTrace", "()[Ljava/lang/StackTraceElement;"};
BootMethod wrap_in_initializer_error{kInitializerError, "<init>", "(Ljava/lang/Throwable;)V"};
BootMethod new_initializer_error{kInitializerError, "<init>", "(Ljava/lang/String;)V"};

Object* try_to_summarize(JavaThread& thread, Handle thrown) {
  std::string text = "Exception " + class_of(thrown.get()).external_name();
  if (Object* message = throwable_message.load(thread, thrown.get())) text += ": " + string_text(thread, message);
  Object* name = thread.java_object != nullptr ? thread_name.load(thread, thread.java_object) : nullptr;
  if (name != nullptr) text += " [in thread \"" + string_text(thread, name) + "\"]";

  const Handle message = thread.handle(new_string(thread, text));
  RETURN_IF_EXCEPTION(thread, nullptr);
  const Handle summary = thread.handle(new_initializer_error.construct(thread, message));
  RETURN_IF_EXCEPTION(thread, nullptr);
  Object* trace = get_stack_trace.call(thread, thrown).object();
  RETURN_IF_EXCEPTION(thread, nullptr);
  throwable_stack_trace.store(thread, summary.get(), trace);
  throwable_backtrace.store(thread, summary.get(), nullptr);
  return summary.get();
}

}  // namespace

void raise_again(JavaThread& thread, Object* earlier) {
  const Class& type = class_of(earlier);
  Object* message = throwable_message.load(thread, earlier);
  if (!type.loader->is_boot() || message == nullptr) {
    thread.exception = earlier;
    return;
  }
  const HandleScope scope(thread);
  Object* cause = throwable_cause.load(thread, earlier);
  raise_with_message(thread, type.name, string_text(thread, message),
                     thread.handle(cause != earlier ? cause : nullptr));
}

void raise_initialization_failure(JavaThread& thread, Handle thrown) {
  Object* error =
      error_class.has_instance(thrown.get()) ? thrown.get() : wrap_in_initializer_error.construct(thread, thrown);
  if (error != nullptr) thread.exception = error;
}

Object* summarize_initialization_failure(JavaThread& thread, Handle thrown) {
  Object* summary = try_to_summarize(thread, thrown);
  thread.take_exception();
  return summary;
}

}  // namespace winnow::vm
