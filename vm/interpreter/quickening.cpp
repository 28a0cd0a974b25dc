#include "vm/interpreter/quickening.h"

#include "support/check.h"
#include "threads/mutex.h"
#include "vm/compiler/compiler.h"
#include "vm/interpreter/handler_table.h"
#include "vm/register_form/linking.h"
#include "vm/runtime/loading.h"

namespace winnow::vm {
namespace {

using enum BasicType;

// Floats move as their bits.
BasicType moved_as(BasicType type) { return type == kFloat ? kInt : type == kDouble ? kLong : type; }
// A boolean is narrowed when it is stored, and is read as a byte.
BasicType loaded_as(BasicType type) { return type == kBoolean ? kByte : moved_as(type); }
BasicType stored_as(BasicType type) { return type == kChar ? kShort : moved_as(type); }

Variant immediate_if(bool is_immediate) { return is_immediate ? Variant::kImmediate : Variant::kPlain; }

Variant conversion_from(BasicType type) {
  return type == kInt     ? Variant::kFromInt
         : type == kLong  ? Variant::kFromLong
         : type == kFloat ? Variant::kFromFloat
                          : Variant::kFromDouble;
}

int32_t first_handler(const Instruction& instruction) {
  const Op op = instruction.op;
  const BasicType type = instruction.type;
  if (needs_linking(op)) return handlers(Stub::kLink);
  if (is_binary(op)) return handlers(op, type, immediate_if(instruction.c == kImmediate));
  if (is_conditional(op)) return handlers(op, type == kInt ? kInt : kLong, immediate_if(instruction.b == kImmediate));
  switch (op) {
    case Op::kCompare:
    case Op::kNegate: return handlers(op, type);
    case Op::kConvert: return handlers(op, type, conversion_from(static_cast<BasicType>(instruction.c)));
    case Op::kArrayLoad: return handlers(op, loaded_as(type));
    case Op::kArrayStore: return handlers(op, stored_as(type));
    case Op::kReturn: return handlers(op, type == kVoid || register_type(type) != type ? type : kLong);
    case Op::kLoop: return handlers(op, kVoid, is_compiler_enabled() ? Variant::kCounting : Variant::kPlain);
    case Op::kGoto:
      if (instruction.target()->op != Op::kLoop) return handlers(op);
      return handlers(op, kVoid, is_compiler_enabled() ? Variant::kCounting : Variant::kBackEdge);
    case Op::kSwitch:
      return handlers(op, kVoid,
                      from_low_address<SwitchTable>(instruction.x)->is_dense ? Variant::kDense : Variant::kPlain);
    default: return handlers(op);
  }
}

Atomic<int32_t>& handler_of(const Instruction& instruction) {
  return atomic_at<int32_t>(reinterpret_cast<uintptr_t>(&instruction.handler));
}

// Gives the instruction before this one a handler that runs both, if there is one for the pair.
void fuse_with_previous(const Instruction* pc, int32_t handler) {
  if (pc[-1].op == Op::kArguments) return;
  const int32_t previous = handler_of(pc[-1]).load(kAcquire);
  const int32_t fused = handlers.fused({previous, handler});
  if (fused != previous) handler_of(pc[-1]).store(fused, kRelease);
}

void choose_handlers(RegisterForm& form) {
  for (Instruction& instruction : form.instructions) {
    if (instruction.op == Op::kArguments) continue;
    if (instruction.op == Op::kEnter) instruction.x = calls_before_compiling();
    if (instruction.op == Op::kLoop) instruction.x = iterations_before_compiling();
    if (has_arguments(instruction.op))
      instruction.arguments().callee_offset = form.register_count + FrameHeader::kValues;
    instruction.handler = first_handler(instruction);
    WINNOW_CHECK(instruction.handler != HandlerTable::kMissing);
    if (instruction.op != Op::kEnter) fuse_with_previous(&instruction, instruction.handler);
  }
}

void fill(uint32_t& operand, uint32_t value) {
  static Mutex mutex;
  const Locked locked(mutex);
  if (operand != value) operand = value;
}

int32_t quicken_field(Instruction& instruction, const Field& field) {
  const bool is_store = instruction.op == Op::kPutField || instruction.op == Op::kPutStatic;
  if (field.is_static()) fill(instruction.low, low_address(field.holder->mirror_cell));
  fill(instruction.high, field.offset);
  const bool is_special = is_store ? field.is_volatile() : field.is_referent;
  return handlers(instruction.op, is_store ? stored_as(field.type) : loaded_as(field.type),
                  is_special ? Variant::kSpecial : Variant::kPlain);
}

int32_t quicken_call(Instruction& call, const CallLink& link) {
  fill(call.arguments().selector, low_address(link.method));
  if (link.dispatch != CallLink::kDirect) {
    return handlers(link.dispatch == CallLink::kVirtual ? Stub::kCallVirtual : Stub::kCallInterface);
  }
  fill(call.low, low_address(link.appendix));
  if (link.appendix != nullptr) return handlers(Stub::kCallWithAppendix);
  return handlers(has_receiver(call.op) ? Stub::kCallDirect : Stub::kCallStatic);
}

int32_t quicken_linked(const RegisterForm& form, Instruction& instruction) {
  const Op op = instruction.op;
  if (op >= Op::kGetField && op <= Op::kPutStatic)
    return quicken_field(instruction, *linked<Field>(form, &instruction));
  if (op >= Op::kInvokeStatic) return quicken_call(instruction, *linked<CallLink>(form, &instruction));
  fill(instruction.high, low_address(linked<void>(form, &instruction)));
  return handlers(op, op == Op::kLoadConstant && instruction.type != kReference ? kLong : kVoid);
}

bool is_dead(const Class& type) { return type.loader->roots().is_dead(); }

}  // namespace

void record_call(const Instruction* call, const Class& receiver, Method& target) {
  const CallCache seen = CallCache::of(call);
  CallCache now{low_address(&receiver), &target};
  if (!seen.is_empty() && seen.receiver != now.receiver) {
    now = {CallCache::kManyClasses, seen.target == &target ? &target : nullptr};
  }
  uint64_t expected = std::bit_cast<uint64_t>(seen);
  CallCache::word(call).compare_exchange(expected, std::bit_cast<uint64_t>(now), kRelaxed);
}

void clear_dead_call_caches() {
  for_each_class([](Class& type) {
    for (const Method& method : type.methods) {
      const RegisterForm* form = method.form.load(kRelaxed);
      if (form == nullptr) continue;
      for (const Instruction& call : form->instructions) {
        if (call.op != Op::kInvokeVirtual && call.op != Op::kInvokeInterface) continue;
        const CallCache cache = CallCache::of(&call);
        if (!cache.has_one_target()) continue;
        if (is_dead(cache.has_one_class() ? *from_low_address<Class>(cache.receiver) : *cache.target->holder)) {
          CallCache::word(&call).store(0, kRelaxed);
        }
      }
    }
  });
}

const Instruction* first_entry(const Method& method) {
  if (method.linker != Linker::kNone) return handlers.entry(Stub::kLinker);
  return handlers.entry(method.is_abstract() ? Stub::kAbstract : method.is_native() ? Stub::kNative : Stub::kTranslate);
}

const Instruction* interpreted_entry(const RegisterForm& form) {
  return &form.instructions[is_compiler_enabled() ? 0 : 1];
}

const Instruction* compiled_entry_stub() { return handlers.entry(Stub::kCompiled); }

RegisterForm* form_of(Method& method) {
  RegisterForm* known = method.form.load(kAcquire);
  if (known != nullptr) return known;
  RegisterForm* made = translate(method);
  if (made == nullptr) return nullptr;
  choose_handlers(*made);
  return method.form.compare_exchange(known, made, kAcqRel) ? made : known;
}

int32_t quicken(JavaThread& thread, RegisterForm& form, const Instruction* pc) {
  if (!link_site(thread, form, pc)) return 0;
  Class* needed = class_to_initialize(form, pc);
  if (needed != nullptr) {
    const HandleScope scope(thread);
    if (!initialize(thread, *needed)) return 0;
  }
  Instruction& instruction = form.instructions[form.index_of(pc)];
  const int32_t handler = quicken_linked(form, instruction);
  WINNOW_CHECK(handler != HandlerTable::kMissing);
  if (needed == nullptr || needed->is_initialized()) {
    handler_of(instruction).store(handler, kRelease);
    fuse_with_previous(pc, handler);
    if (!has_arguments(pc->op) && !needs_linking(pc[1].op)) fuse_with_previous(pc + 1, first_handler(pc[1]));
  }
  return handler;
}

}  // namespace winnow::vm
