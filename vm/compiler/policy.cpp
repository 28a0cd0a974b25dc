// Which methods are compiled, and the thread that compiles them.
//
// A method is compiled when it has been called often or has looped long, and compiled again when its code keeps
// taking side exits. Each version must exit twice as often as the last, so that costs little whatever the cause.
// Replaced code stays until its loader dies, since a frame may still be running it.
//
// `mutex` guards the queue and every CompilationState. The list of all code is written only by the compiler thread
// while it runs, or with the world stopped. Release stores of the entry points publish code to other threads.
#include "vm/compiler/policy.h"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include "gc/api/measurement.h"
#include "support/check.h"
#include "support/clock.h"
#include "support/counter.h"
#include "support/log.h"
#include "support/options.h"
#include "threads/mutex.h"
#include "vm/compiler/backend.h"
#include "vm/compiler/code/code_cache.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/pipeline.h"
#include "vm/interpreter/quickening.h"
#include "vm/register_form/linking.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {

// One way into a method: its start, or one of its loops.
struct CompilationState {
  const Instruction* loop;
  Atomic<CompilationState*> next;
  Atomic<jit::CompiledCode*> code;
  Atomic<bool> is_queued;
  Atomic<uint32_t> urgency;  // how often it has been asked for while queued
  bool has_failed;
  uint8_t versions;
};

namespace {

Option<std::string> execution_mode{"ExecutionMode", "mixed", "interpreted (-Xint), mixed or compiled (-Xcomp)"};
Option<int64_t> compile_threshold{"CompileThreshold", 200,
                                  "Calls before a method is compiled; loops take ten times as many iterations"};
Option<bool> background_compilation{"BackgroundCompilation", true, "Go on interpreting while a method is compiled"};
Option<std::string> compile_only{"CompileOnly", "", "Compile only the methods whose qualified name contains this text"};
Option<bool> perf_map{"DumpPerfMapAtExit", false, "Name compiled code for perf, in /tmp/perf-PID.map"};
LogChannel compilation_log{"jit,compilation"};
LogChannel exit_log{"jit,exit"};
Counter methods_compiled{"compiler.methods"};
Counter compile_time{"compiler.cpu_time_ns"};
Counter side_exits{"compiler.side_exits"};

constexpr int32_t kIterationsPerCall = 10;
constexpr int32_t kExitsBeforeRecompiling = 16;
constexpr uint8_t kMostDoublings = 24;
constexpr size_t kCompilerStackSize = 4 * kMiB;

enum class Mode : uint8_t { kInterpreted, kMixed, kCompiled };
Mode mode = Mode::kInterpreted;

struct Request {
  Loader& loader() const { return *form->method->holder->loader; }

  RegisterForm* form;
  CompilationState* state;
};

struct Broker {
  BlockingMutex mutex;
  std::vector<Request> queue;
  bool has_thread = false;
  std::vector<std::unique_ptr<jit::CompiledCode>> all_code;
};
// Null until compiling starts. Never destroyed: its thread outlives main.
Atomic<Broker*> broker;

Atomic<int32_t>& counter_of(const Instruction* pc) { return atomic_at<int32_t>(reinterpret_cast<uintptr_t>(&pc->x)); }

CompilationState* find_state(const RegisterForm& form, const Instruction* loop) {
  CompilationState* state = form.compilation.load(kAcquire);
  while (state != nullptr && state->loop != loop) state = state->next.load(kAcquire);
  return state;
}

void describe(const jit::CompiledCode& code, const CompilationState& state, Nanoseconds time) {
  if (!compilation_log.enabled() && !*perf_map) return;
  const RegisterForm& form = *code.scopes[0].form;
  std::string name = form.method->qualified_name();
  if (code.loop != nullptr) name += fmt::format(" @ {}", form.site(code.loop).bci);
  compilation_log.write(fmt::format("{} version {}: {} inlined, {} bytes, {} us", name, state.versions,
                                    code.scopes.size() - 1, code.instructions.size(), time / 1000));
  static FILE* const map = *perf_map ? std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "we") : nullptr;
  if (map == nullptr) return;
  fmt::print(map, "{:x} {:x} {}\n", low_address(code.instructions.data()), code.instructions.size(), name);
  std::fflush(map);
}

void set_entries(Method& method, const void* compiled, const Instruction* interpreted) {
  method.compiled_entry.store(compiled, kRelease);
  method.interpreter_entry.store(interpreted, kRelease);
}

void serve(JavaThread& thread, Broker& self, Request request) {
  const HandleScope scope(thread);
  CompilationState& state = *request.state;
  const Nanoseconds began_at = monotonic_time();
  const Nanoseconds start = thread_cpu_time();
  std::unique_ptr<jit::CompiledCode> code = jit::compile(thread, *request.form, state.loop);
  const Nanoseconds time = thread_cpu_time() - start;
  compile_time.add(time);
  if (gc::is_tracing()) gc::trace_slice("compiler", request.form->method->qualified_name(), began_at);

  const Locked locked(self.mutex);
  state.has_failed = code == nullptr;
  if (code != nullptr) {
    methods_compiled.add();
    code->exits_left.store((mode == Mode::kCompiled ? 1 : kExitsBeforeRecompiling) << state.versions, kRelaxed);
    if (state.versions < kMostDoublings) ++state.versions;
    describe(*code, state, time);
    state.code.store(code.get(), kRelease);
    if (state.loop == nullptr) set_entries(*request.form->method, code->instructions.data(), compiled_entry_stub());
    self.all_code.push_back(std::move(code));
  }
  state.is_queued.store(false, kRelease);
  self.mutex.notify_all();
  request.loader().roots().drop();
}

void* run_compiler_thread(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Winnow compiler");
  JavaThread thread;
  thread.start(kCompilerStackSize);
  gc::become_compiler_thread();
  jit::catch_implicit_null_checks();
  Broker& self = *broker.load(kAcquire);
  for (;;) {
    self.mutex.lock();
    while (self.queue.empty()) self.mutex.wait();
    const auto most_urgent = std::ranges::max_element(
        self.queue, {}, [](const Request& each) { return each.state->urgency.load(kRelaxed); });
    const Request request = *most_urgent;
    self.queue.erase(most_urgent);
    // Not before now: a long queue must not keep classes from being unloaded.
    request.loader().roots().retain();
    self.mutex.unlock();
    serve(thread, self, request);
  }
}

bool start_compiler_thread() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kCompilerStackSize);
  pthread_t id{};
  const bool has_started = pthread_create(&id, &attributes, run_compiler_thread, nullptr) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

// Asks for a successor to `replaced`, which is null for a first version.
void request(JavaThread& thread, RegisterForm& form, const Instruction* loop, const jit::CompiledCode* replaced) {
  Broker* self = broker.load(kAcquire);
  if (self == nullptr) return;
  if (!(*compile_only).empty() && !form.method->qualified_name().contains(*compile_only)) return;
  // What has not run by now is compiled too, where that is harmless, rather than left to yet more exits.
  const CompilationState* known = find_state(form, loop);
  if (mode == Mode::kCompiled || (replaced != nullptr && known->versions > 1)) link_ahead(thread, form);

  const Locked locked(self->mutex);
  Loader& loader = *form.method->holder->loader;
  CompilationState* state = find_state(form, loop);
  if (state == nullptr) {
    state = loader.create<CompilationState>();
    state->loop = loop;
    state->next.store(form.compilation.load(kRelaxed), kRelaxed);
    form.compilation.store(state, kRelease);
  }
  if (!self->has_thread) self->has_thread = start_compiler_thread();
  if (!state->is_queued.load(kRelaxed) && !state->has_failed && state->code.load(kRelaxed) == replaced &&
      self->has_thread) {
    state->is_queued.store(true, kRelaxed);
    state->urgency.store(0, kRelaxed);
    self->queue.push_back({&form, state});
    self->mutex.notify_all();
  }
  while (!*background_compilation && state->is_queued.load(kRelaxed)) self->mutex.wait();
}

// Moves a request up the queue. False if there is none.
bool urge(CompilationState* state) {
  if (state == nullptr || !state->is_queued.load(kAcquire)) return false;
  state->urgency.fetch_add(1, kRelaxed);
  return true;
}

}  // namespace

void initialize_compiler() {
  if (*execution_mode != "interpreted" && *execution_mode != "mixed" && *execution_mode != "compiled") {
    execution_mode.reject("it must be interpreted, mixed or compiled");
  }
  if (*compile_threshold < 0 || *compile_threshold > 100'000'000)
    compile_threshold.reject("it must be from 0 to 100000000");
  if (!jit::processor_is_supported()) {
    if (*execution_mode == "compiled")
      execution_mode.reject("the compiler needs an x86-64 processor with AVX2, BMI2 and FMA");
    execution_mode.set("interpreted");
  }
  if (*execution_mode == "interpreted") return;
  mode = *execution_mode == "mixed" ? Mode::kMixed : Mode::kCompiled;
  if (mode == Mode::kCompiled) {
    compile_threshold.set(0);
    background_compilation.set(false);
  }
  jit::generate_stubs();
}

void start_compiler() {
  if (is_compiler_enabled()) broker.store(new Broker, kRelease);
}

bool is_compiler_enabled() { return mode != Mode::kInterpreted; }
int32_t calls_before_compiling() { return static_cast<int32_t>(*compile_threshold); }
int32_t iterations_before_compiling() { return kIterationsPerCall * std::max(calls_before_compiling(), 1); }

const void* uncompiled_entry(const Method& method) {
  return method.is_native() ? jit::stubs.to_native : jit::stubs.to_interpreter;
}

void note_hot_method(JavaThread& thread, RegisterForm& form) {
  counter_of(form.instructions.data()).store(calls_before_compiling(), kRelaxed);
  if (!urge(find_state(form, nullptr))) request(thread, form, nullptr, nullptr);
}

const void* note_hot_loop(JavaThread& thread, RegisterForm& form, const Instruction* loop) {
  CompilationState* state = find_state(form, loop);
  if (const jit::CompiledCode* code = state != nullptr ? state->code.load(kAcquire) : nullptr)
    return code->instructions.data();

  // A method that is called again and again may well finish its loop before code for that is ready.
  CompilationState* whole = find_state(form, nullptr);
  const bool is_called_often = counter_of(form.instructions.data()).load(kRelaxed) < calls_before_compiling() - 1;
  if (!urge(state) && !urge(whole))
    request(thread, form, whole == nullptr && is_called_often ? nullptr : loop, nullptr);
  counter_of(loop).store(iterations_before_compiling() / (find_state(form, loop) != nullptr ? kIterationsPerCall : 1),
                         kRelaxed);
  return nullptr;
}

void jit::note_side_exit(JavaThread& thread, CompiledCode& code, RegisterForm& form, const Instruction* pc) {
  side_exits.add();
  if (pc->op == Op::kArrayStore) mark(form, pc);
  if (pc[-1].op == Op::kLoop) mark(form, pc - 1);
  const int32_t exits_left = code.exits_left.fetch_sub(1, kRelaxed);
  if (exits_left < 0) urge(find_state(*code.scopes[0].form, code.loop));
  if (exits_left != 0) return;
  if (exit_log.enabled()) {
    exit_log.write(fmt::format("{} keeps leaving at {} @ {}", code.method().qualified_name(),
                               form.method->qualified_name(), form.site(pc).bci));
  }
  request(thread, *code.scopes[0].form, code.loop, &code);
}

void discard_dead_code() {
  Broker* self = broker.load(kAcquire);
  if (self == nullptr) return;
  // Whoever holds the mutex reaches no safepoint in the midst of changing the queue.
  std::erase_if(self->queue, [](const Request& request) { return request.loader().is_dead(); });
  std::erase_if(self->all_code, [](const std::unique_ptr<jit::CompiledCode>& code) {
    if (!code->owner->is_dead()) return false;
    RegisterForm& form = *code->scopes[0].form;
    CompilationState& state = *find_state(form, code->loop);
    if (state.code.load(kRelaxed) == code.get()) {
      state.code.store(nullptr, kRelaxed);
      state.versions = 0;
      if (code->loop == nullptr) set_entries(*form.method, uncompiled_entry(*form.method), interpreted_entry(form));
    }
    jit::free_code(code->instructions);
    return true;
  });
}

}  // namespace winnow::vm
