#include "vm/jdk/boot.h"

#include <array>

#include "gc/api/heap.h"
#include "memory/heap_limit.h"
#include "support/machine.h"
#include "support/options.h"
#include "threads/locking.h"
#include "vm/jdk/arguments.h"
#include "vm/jdk/crash_report.h"
#include "vm/jdk/heap_host.h"
#include "vm/jdk/shutdown.h"
#include "vm/jdk/signals.h"
#include "vm/jdk/stack_traces.h"
#include "vm/jdk/strings.h"
#include "vm/jdk/thread_lifecycle.h"
#include "vm/jni/native_lookup.h"
#include "vm/jni/references.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

Option<bool> print_flags_final{"PrintFlagsFinal", false, "Print every option with its effective value"};
// Libraries read these two to estimate the sizes of objects.
Option<bool> use_compressed_references{"UseCompressedOops", !kWideReferences,
                                       "Whether references take 32 bits; the launcher picks the VM by it"};
Option<int64_t> object_alignment{"ObjectAlignmentInBytes", kObjectAlignment, "Alignment of objects; fixed"};

BootMethod init_phase_1{"java/lang/System", "initPhase1", "()V"};
BootMethod init_phase_2{"java/lang/System", "initPhase2", "(ZZ)I"};
BootMethod init_phase_3{"java/lang/System", "initPhase3", "()V"};
BootMethod system_class_loader{"java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};
BootField detail_message{"java/lang/Throwable", "detailMessage"};
BootField throwable_cause{"java/lang/Throwable", "cause"};

Nanoseconds booted_at = 0;

[[noreturn]] void fail(std::string_view reason) {
  fmt::print("Error occurred during initialization of VM\n{}\n", reason);
  halt(1);
}

// Describes the exception without running Java code, which may not work yet.
void check(JavaThread& thread) {
  if (!thread.has_exception()) return;
  std::string reason;
  for (Object* exception = thread.take_exception(); exception != nullptr;) {
    reason += class_of(exception).external_name();
    if (Object* message = detail_message.load(thread, exception)) reason += ": " + string_text(thread, message);
    if (const std::optional<StackFrame> frame = throwing_frame(thread, exception)) {
      reason +=
          fmt::format("\n\tat {}, line {}", frame->method->qualified_name(), frame->method->line_number(frame->bci));
    }
    Object* cause = throwable_cause.load(thread, exception);
    exception = cause != exception ? cause : nullptr;
    if (exception != nullptr) reason += "\nCaused by: ";
  }
  fail(reason);
}

Class& initialize_class(JavaThread& thread, std::string_view name) {
  const HandleScope scope(thread);
  Class* type = load_class(thread, Loader::boot(), name);
  if (type != nullptr) initialize(thread, *type);
  check(thread);
  return *type;
}

void initialize_classes(JavaThread& thread, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) initialize_class(thread, name);
}

// Its initialiser stores zeros, for the VM to replace before Unsafe reads them.
void describe_machine_to_unsafe(JavaThread& thread) {
  const Class& type = initialize_class(thread, "jdk/internal/misc/UnsafeConstants");
  const Object* statics = mirror_of(thread, type);
  statics->field<int32_t>(type.find_field("ADDRESS_SIZE0", "I")->offset) = sizeof(void*);
  statics->field<int32_t>(type.find_field("PAGE_SIZE", "I")->offset) = static_cast<int32_t>(page_size());
  statics->field<bool>(type.find_field("UNALIGNED_ACCESS", "Z")->offset) = true;
}

void check_fixed_options() {
  if (*use_compressed_references == kWideReferences) {
    use_compressed_references.reject(
        kWideReferences ? "this VM has 64-bit references, for a heap of 32 GiB or more or by WINNOW_WIDE_REFS"
                        : fmt::format("this VM has 32-bit references. {}", kWideReferencesRemedy));
  }
  if (*object_alignment != kObjectAlignment) object_alignment.reject("objects are always aligned to 8 bytes");
}

void print_options() {
  constexpr std::array kTypeNames{"bool", "intx", "size_t", "double", "ccstr"};  // in OptionValue's order
  fmt::print("[Global flags]\n");
  for (const OptionBase* option : all_options()) {
    fmt::print("{:>9} {:<36} = {:<20} {:<14} {}\n", kTypeNames[option->value().index()], option->name(), option->text(),
               option->is_given() ? "{command line}" : "{default}", option->help());
  }
  std::fflush(stdout);
}

void start_management_agent(JavaThread& thread) {
  Loader& loader = Loader::of(thread, system_class_loader.call(thread).object());
  Class* agent = load_class(thread, loader, "jdk/internal/agent/Agent");
  if (agent != nullptr && initialize(thread, *agent)) call(thread, *agent->find_method("startAgent", "()V"));
  check(thread);
}

void start_class_library(ThreadPeer& main) {
  JavaThread& thread = main.thread;
  load_reference_classes(thread);
  check(thread);
  describe_machine_to_unsafe(thread);
  initialize_classes(thread, {"java/lang/String", "java/lang/System", "java/lang/Class"});
  create_main_thread_object(main);
  check(thread);
  // Finalizer starts the Reference Handler and Finalizer threads.
  initialize_classes(thread, {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"});

  init_phase_1.call(thread);  // properties and the standard streams
  check(thread);
  // The VM raises these where there may be no stack or heap left to initialise a class.
  initialize_classes(thread,
                     {"java/lang/OutOfMemoryError", "java/lang/NullPointerException", "java/lang/ClassCastException",
                      "java/lang/ArrayStoreException", "java/lang/ArithmeticException", "java/lang/StackOverflowError",
                      "java/lang/IllegalMonitorStateException", "java/lang/IllegalArgumentException"});
  preallocate_errors(thread);
  check(thread);
  start_signal_dispatcher(thread);
  check(thread);
  start_compiler();
  // In this order and on one thread, their initialisers cannot deadlock.
  initialize_classes(
      thread, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"});

  const auto status = init_phase_2.call(thread, false, false).as<int32_t>();  // the module system
  check(thread);
  if (status != 0) halt(1);  // it has printed the reason

  init_phase_3.call(thread);  // the security manager and the system class loader
  check(thread);
}

}  // namespace

ThreadPeer& boot() {
  check_fixed_options();
  install_crash_handlers();
  install_signal_handlers();
  initialize_locking();
  gc::create_heap(heap_host());
  create_global_references();

  ThreadPeer& main = attach_os_thread();
  const HandleScope scope(main.thread);
  initialize_execution(main.thread);
  if (*print_flags_final) print_options();
  open_java_library();
  load_core_classes(main.thread, arguments().appended_boot_path, arguments().patched_modules);
  check(main.thread);
  start_class_library(main);
  if (arguments().wants_management_agent) start_management_agent(main.thread);
  booted_at = uptime();
  return main;
}

Nanoseconds boot_duration() { return booted_at; }

}  // namespace winnow::vm
