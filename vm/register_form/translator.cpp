// Stack bytecode to register form, by abstract interpretation of each block once.
//
// A subroutine (jsr) is translated once for each caller: a block is named by its bci together with the return
// addresses that its locals and operands hold, so `ret` becomes a plain jump.
#include <algorithm>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "support/check.h"
#include "vm/classfile/bytecodes.h"
#include "vm/register_form/draft.h"
#include "vm/register_form/lock_balance.h"
#include "vm/register_form/operand_stack.h"
#include "vm/runtime/loader.h"

namespace winnow::vm {
namespace {

using enum BasicType;

// The order in which families of opcodes list their types.
constexpr BasicType kTypeOrder[] = {kInt, kLong, kFloat, kDouble, kReference, kByte, kChar, kShort};
constexpr size_t kMaxInstructions = size_t{1} << 21;
constexpr size_t kMaxRegisters = 60000;

// Where each return address is held: a local's slot, or kOnStack plus an operand's depth.
using ReturnAddresses = std::map<uint32_t, uint32_t>;
constexpr uint32_t kOnStack = 1U << 16;

class Translator {
 public:
  Translator(Method& method, bool checks_locks)
      : method_(method),
        checks_locks_(checks_locks),
        pool_(method.holder->constants),
        code_(method.code),
        marks_(code_.size()),
        locals_(method.max_locals, kImmediate) {}

  RegisterForm* run() {
    mark_targets();
    translate_prologue();
    for (uint32_t block = 1; block < starts_.size(); ++block) {
      translate_block(block);
      if (draft_.entries.size() > kMaxInstructions || draft_.register_count > kMaxRegisters ||
          draft_.catch_lists.size() > UINT16_MAX) {
        return nullptr;
      }
    }
    return draft_.finish(method_);
  }

 private:
  enum Mark : uint8_t { kTarget = 1, kLoopHeader = 2 };
  enum class Role : uint8_t { kCode, kHandler, kUnlockAndRethrow };

  struct BlockName {
    uint32_t bci;
    Role role;
    ReturnAddresses addresses;
    auto operator<=>(const BlockName&) const = default;
  };
  struct BlockStart {
    const BlockName* name;
    std::vector<Operand> operands;
  };

  void mark_targets() {
    for (uint32_t bci = 0; bci < code_.size(); bci += bytecode_length(code_, bci)) {
      const auto mark = [&](int32_t offset) { marks_[bci + offset] |= offset <= 0 ? kTarget | kLoopHeader : kTarget; };
      const uint8_t opcode = code_[bci];
      if ((opcode >= JVM_OPC_ifeq && opcode <= JVM_OPC_jsr) || opcode == JVM_OPC_ifnull ||
          opcode == JVM_OPC_ifnonnull) {
        mark(read_i16(&code_[bci + 1]));
      } else if (opcode == JVM_OPC_goto_w || opcode == JVM_OPC_jsr_w) {
        mark(read_i32(&code_[bci + 1]));
      } else if (opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch) {
        const SwitchOperands cases(code_, bci);
        mark(cases.default_offset());
        for (int32_t i = 0; i < cases.case_count(); ++i) mark(cases.offset(i));
      }
    }
    for (const ExceptionHandler& handler : method_.handlers) marks_[handler.handler_bci] |= kTarget;
  }

  void translate_prologue() {
    unsigned slot = 0;
    for_each_argument(method_, [&](Register, BasicType type) {
      local(slot);
      slot += is_wide(type) ? 2 : 1;
    });
    draft_.blocks.push_back({.order = 0});
    starts_.emplace_back();
    draft_.emit(Op::kEnter, kVoid);
    if (checks_locks_) {
      callers_locks_ = draft_.new_register();
      draft_.emit(Op::kCountLocks, kInt, callers_locks_);
    }
    if (method_.is_synchronized()) {
      lock_ = draft_.new_register();
      draft_.emit(method_.is_static() ? Op::kOwnMirror : Op::kMove, kReference, lock_);
      draft_.emit(Op::kLock, kReference, lock_);
    }
    if (method_.holder->super == nullptr && method_.is_constructor()) draft_.emit(Op::kConstructed, kReference);
    jump(0);
    draft_.blocks[0].end = draft_.entries.size();
  }

  Register local(unsigned slot) {
    if (locals_[slot] == kImmediate) locals_[slot] = draft_.new_register();
    return locals_[slot];
  }

  // Blocks.

  int32_t block_named(BlockName name, const std::vector<Operand>& operands) {
    const auto [found, is_new] = blocks_.try_emplace(std::move(name), static_cast<int32_t>(starts_.size()));
    if (is_new) {
      const BlockName& key = found->first;
      draft_.blocks.push_back({.order = 1 + 2 * key.bci + (key.role == Role::kCode ? 1 : 0)});
      starts_.push_back({&key, operands});
    }
    return found->second;
  }

  // The operand stack has been flushed.
  int32_t block_at(uint32_t bci) {
    BlockName name{bci, Role::kCode, addresses_};
    for (uint32_t depth = 0; depth < stack_.operands().size(); ++depth) {
      const Operand& operand = stack_.operands()[depth];
      if (operand.is_return_address()) name.addresses[kOnStack + depth] = operand.bits;
    }
    return block_named(std::move(name), stack_.operands());
  }

  void jump(uint32_t bci) {
    stack_.flush(0);
    draft_.emit(Op::kGoto, kVoid).x = block_at(bci);
    block_ended_ = true;
  }

  void translate_block(uint32_t block) {
    const BlockName& name = *starts_[block].name;
    draft_.blocks[block].first = draft_.entries.size();
    stack_.start_block(starts_[block].operands);
    addresses_ = name.addresses;
    addresses_.erase(addresses_.lower_bound(kOnStack), addresses_.end());
    block_ended_ = false;
    draft_.bci = name.role == Role::kUnlockAndRethrow ? 0 : name.bci;
    if (name.role == Role::kCode) {
      translate_code(name.bci);
    } else {
      const Register exception = stack_.push_result(kReference);
      draft_.emit(Op::kCatch, kReference, exception);
      if (name.role == Role::kHandler) {
        jump(name.bci);
      } else {
        release_locks();
        draft_.emit(Op::kThrow, kReference, exception);
      }
    }
    draft_.blocks[block].end = draft_.entries.size();
  }

  void translate_code(uint32_t bci) {
    if ((marks_[bci] & kLoopHeader) != 0) draft_.emit(Op::kLoop, kVoid);
    while (!block_ended_) {
      draft_.bci = bci;
      const size_t first = draft_.entries.size();
      translate_bytecode(&code_[bci]);
      const bool is_return = code_[bci] >= JVM_OPC_ireturn && code_[bci] <= JVM_OPC_return;
      for (size_t i = first; i < draft_.entries.size() && !is_return; ++i) {
        const Instruction& instruction = draft_.entries[i].instruction;
        if (instruction.op != Op::kArguments && instruction.can_throw()) draft_.entries[i].catch_list = catch_list(bci);
      }
      bci += bytecode_length(code_, bci);
      if (!block_ended_ && marks_[bci] != 0) jump(bci);
    }
  }

  uint16_t catch_list(uint32_t bci) {
    std::vector<CatchClause> clauses;
    const auto add = [&](uint16_t class_index, BlockName name) {
      if (!clauses.empty() && clauses.back().class_index == 0) return;
      clauses.push_back({class_index, static_cast<uint32_t>(block_named(std::move(name), {}))});
    };
    for (const ExceptionHandler& handler : method_.handlers) {
      if (bci >= handler.start_bci && bci < handler.end_bci) {
        add(handler.catch_index, {handler.handler_bci, Role::kHandler, addresses_});
      }
    }
    if (method_.is_synchronized() || checks_locks_)
      add(0, {static_cast<uint32_t>(code_.size()), Role::kUnlockAndRethrow, {}});
    if (clauses.empty()) return 0;
    const auto same = [](CatchClause a, CatchClause b) {
      return a.class_index == b.class_index && a.handler == b.handler;
    };
    if (!std::ranges::equal(clauses, draft_.catch_lists.back(), same)) draft_.catch_lists.push_back(std::move(clauses));
    return draft_.catch_lists.size() - 1;
  }

  // Families of bytecodes.

  template <class T>
  void push_constant(BasicType type, T value) {
    stack_.push({type, kImmediate, Value::of(value).bits});
  }

  void load_constant(uint16_t index) {
    switch (pool_.tag(index)) {
      case JVM_CONSTANT_Integer: return push_constant(kInt, pool_.number_bits(index));
      case JVM_CONSTANT_Float: return push_constant(kFloat, pool_.number_bits(index));
      case JVM_CONSTANT_Long: return push_constant(kLong, pool_.number_bits(index));
      case JVM_CONSTANT_Double: return push_constant(kDouble, pool_.number_bits(index));
      case JVM_CONSTANT_Dynamic: return produce(Op::kLoadConstant, basic_type(pool_.member(index).descriptor), 0);
      default: return produce(Op::kLoadConstant, kReference, 0);
    }
  }

  void store_local(unsigned slot) {
    if (stack_.peek().is_return_address()) {
      addresses_[slot] = stack_.pop().bits;
    } else {
      addresses_.erase(slot);
      stack_.store(local(slot));
    }
  }

  void increment(unsigned slot, int32_t amount) {
    stack_.release(local(slot));
    draft_.emit(Op::kAdd, kInt, local(slot), local(slot), kImmediate, amount);
  }

  // Pops `count` operands into b and c, and pushes a.
  void produce(Op op, BasicType type, size_t count, BasicType result = kVoid) {
    const Register b = count >= 1 ? stack_.load(count - 1) : 0;
    const Register c = count == 2 ? stack_.load() : 0;
    stack_.drop(count);
    draft_.emit(op, type, stack_.push_result(result != kVoid ? result : type), b, c);
  }

  // Pops a, and below it b and c.
  void consume(Op op, BasicType type, size_t count) {
    const Register b = count >= 2 ? stack_.load(count - 1) : 0;
    const Register c = count == 3 ? stack_.load(1) : 0;
    const Register a = stack_.load();
    stack_.drop(count);
    draft_.emit(op, type, a, b, c);
  }

  static int64_t integer_of(const Operand& constant) {
    return constant.type == kInt ? static_cast<int32_t>(constant.bits) : static_cast<int64_t>(constant.bits);
  }
  template <class Narrow>
  static bool is_small_integer(const Operand& operand) {
    return operand.is_constant() && operand.type != kFloat && operand.type != kDouble &&
           std::in_range<Narrow>(integer_of(operand));
  }

  void binary(Op op, BasicType type) {
    const bool commutes = op == Op::kAdd || (op >= Op::kMul && op <= Op::kXor);
    if (commutes && is_small_integer<int32_t>(stack_.peek(1))) std::swap(stack_.peek(), stack_.peek(1));
    int64_t right = integer_of(stack_.peek());
    // An immediate divisor is one that cannot trap.
    if (!is_small_integer<int32_t>(stack_.peek()) || (op >= Op::kDiv && (right == 0 || right == -1))) {
      return produce(op, type, 2);
    }
    if (op == Op::kSub && right != INT32_MIN) std::tie(op, right) = std::pair(Op::kAdd, -right);
    const Register left = stack_.load(1);
    stack_.drop(2);
    draft_.emit(op, type, stack_.push_result(type), left, kImmediate, static_cast<int32_t>(right));
  }

  void convert(BasicType from, BasicType to) {
    produce(Op::kConvert, to, 1);
    draft_.entries.back().instruction.c = static_cast<Register>(from);
  }

  void compare(BasicType type, int32_t if_unordered) {
    // A long comparison that feeds a branch is left for the branch to make.
    const uint32_t next = draft_.bci + 1;
    if (type == kLong && marks_[next] == 0 && code_[next] >= JVM_OPC_ifeq && code_[next] <= JVM_OPC_ifle) {
      comparing_longs_ = true;
      return;
    }
    produce(Op::kCompare, type, 2, kInt);
    draft_.entries.back().instruction.x = if_unordered;
  }

  // `relation` counts from kIfEq.
  void branch(unsigned relation, const uint8_t* bytecode) {
    const bool is_immediate = is_small_integer<int16_t>(stack_.peek());
    stack_.load(1);
    if (!is_immediate) stack_.load();
    stack_.flush(2);
    const Operand right = stack_.pop();
    const Operand left = stack_.pop();
    const auto op = static_cast<Op>(static_cast<unsigned>(Op::kIfEq) + relation);
    draft_.emit(op, left.type, left.where, right.where, static_cast<Register>(right.bits)).x =
        block_at(draft_.bci + read_i16(bytecode + 1));
  }

  void switch_on_top() {
    stack_.load();
    stack_.flush(1);
    const Register key = stack_.pop().where;
    const SwitchOperands cases(code_, draft_.bci);
    const auto count = static_cast<int32_t>(cases.case_count());
    void* memory = method_.holder->loader->allocate(sizeof(SwitchTable) + count * sizeof(SwitchTable::Case));
    auto* table = new (memory) SwitchTable{block_at(draft_.bci + cases.default_offset()), static_cast<uint32_t>(count),
                                           count > 0 && int64_t{cases.key(count - 1)} - cases.key(0) == count - 1};
    for (int32_t i = 0; i < count; ++i) table->cases()[i] = {cases.key(i), block_at(draft_.bci + cases.offset(i))};
    draft_.emit(Op::kSwitch, kInt, key).x = static_cast<int32_t>(low_address(table));
    block_ended_ = true;
  }

  void call_subroutine(int32_t offset) {
    stack_.push({kVoid, kImmediate, draft_.bci + bytecode_length(code_, draft_.bci)});
    jump(draft_.bci + offset);
  }

  void return_from_subroutine(unsigned slot) {
    const uint32_t bci = addresses_.at(slot);
    addresses_.erase(slot);
    jump(bci);
  }

  void unlock(Register object) {
    if (checks_locks_) draft_.emit(Op::kRequireLock, kReference, object, callers_locks_);
    draft_.emit(Op::kUnlock, kReference, object);
  }

  // On either way out of the method.
  void release_locks() {
    if (method_.is_synchronized()) unlock(lock_);
    if (checks_locks_) draft_.emit(Op::kDropLocks, kVoid, callers_locks_);
  }

  void return_from_method() {
    const Register result = method_.result_type != kVoid ? stack_.load() : 0;
    release_locks();
    draft_.emit(Op::kReturn, method_.result_type, result);
    block_ended_ = true;
  }

  void emit_with_arguments(Op op, BasicType result, size_t count) {
    Arguments arguments{.selector = 0,
                        .op = Op::kArguments,
                        .count = static_cast<uint8_t>(count),
                        .callee_offset = 0,
                        .inline_registers = {}};
    Register* registers = count <= Arguments::kInline ? arguments.inline_registers
                                                      : method_.holder->loader->allocate_array<Register>(count).data();
    for (size_t i = 0; i < count; ++i) registers[i] = stack_.load(count - 1 - i);
    if (count > Arguments::kInline) {
      std::copy_n(registers, 2, arguments.first_registers);
      arguments.all_registers = low_address(registers);
    }
    stack_.drop(count);
    draft_.emit(op, result, result != kVoid ? stack_.push_result(result) : 0);
    draft_.emit(Op::kArguments, kVoid) = std::bit_cast<Instruction>(arguments);
  }

  void invoke(Op op, uint16_t index) {
    const MemberReference callee = pool_.member(index);
    if (op == Op::kInvokeSpecial && callee.name == "<init>" && callee.descriptor == "()V" &&
        pool_.text(callee.class_index) == "java/lang/Object") {
      return consume(Op::kConstructed, kReference, 1);
    }
    size_t count = has_receiver(op) ? 1 : 0;
    const BasicType result = basic_type(for_each_parameter(callee.descriptor, [&](std::string_view) { ++count; }));
    emit_with_arguments(op, result, count);
  }

  void translate_wide(const uint8_t* bytecode) {
    const uint8_t opcode = bytecode[1];
    const unsigned slot = read_u16(bytecode + 2);
    if (opcode == JVM_OPC_iinc) return increment(slot, read_i16(bytecode + 4));
    if (opcode == JVM_OPC_ret) return return_from_subroutine(slot);
    if (opcode >= JVM_OPC_istore) return store_local(slot);
    stack_.push({kTypeOrder[opcode - JVM_OPC_iload], local(slot)});
  }

  void translate_bytecode(const uint8_t* bytecode) {
    const int opcode = *bytecode;
    const auto type_from = [&](int first) { return kTypeOrder[opcode - first]; };
    const auto field_type = [&] { return basic_type(pool_.member(read_u16(bytecode + 1)).descriptor); };
    switch (opcode) {
      case JVM_OPC_nop: return;
      case JVM_OPC_aconst_null: return push_constant(kReference, nullptr);
      case JVM_OPC_iconst_m1 ... JVM_OPC_iconst_5: return push_constant(kInt, opcode - JVM_OPC_iconst_0);
      case JVM_OPC_lconst_0 ... JVM_OPC_lconst_1: return push_constant<int64_t>(kLong, opcode - JVM_OPC_lconst_0);
      case JVM_OPC_fconst_0 ... JVM_OPC_fconst_2: return push_constant<float>(kFloat, opcode - JVM_OPC_fconst_0);
      case JVM_OPC_dconst_0 ... JVM_OPC_dconst_1: return push_constant<double>(kDouble, opcode - JVM_OPC_dconst_0);
      case JVM_OPC_bipush: return push_constant(kInt, static_cast<int8_t>(bytecode[1]));
      case JVM_OPC_sipush: return push_constant(kInt, read_i16(bytecode + 1));
      case JVM_OPC_ldc: return load_constant(bytecode[1]);
      case JVM_OPC_ldc_w:
      case JVM_OPC_ldc2_w: return load_constant(read_u16(bytecode + 1));

      case JVM_OPC_iload ... JVM_OPC_aload: return stack_.push({type_from(JVM_OPC_iload), local(bytecode[1])});
      case JVM_OPC_iload_0 ... JVM_OPC_aload_3:
        return stack_.push({kTypeOrder[(opcode - JVM_OPC_iload_0) / 4], local((opcode - JVM_OPC_iload_0) % 4)});
      case JVM_OPC_istore ... JVM_OPC_astore: return store_local(bytecode[1]);
      case JVM_OPC_istore_0 ... JVM_OPC_astore_3: return store_local((opcode - JVM_OPC_istore_0) % 4);
      case JVM_OPC_iinc: return increment(bytecode[1], static_cast<int8_t>(bytecode[2]));
      case JVM_OPC_wide: return translate_wide(bytecode);
      case JVM_OPC_iaload ... JVM_OPC_saload: return produce(Op::kArrayLoad, type_from(JVM_OPC_iaload), 2);
      case JVM_OPC_iastore ... JVM_OPC_sastore: return consume(Op::kArrayStore, type_from(JVM_OPC_iastore), 3);

      case JVM_OPC_pop ... JVM_OPC_pop2: return stack_.drop_slots(1 + opcode - JVM_OPC_pop);
      case JVM_OPC_dup ... JVM_OPC_dup2_x2:
        return stack_.duplicate(1 + (opcode - JVM_OPC_dup) / 3, (opcode - JVM_OPC_dup) % 3);
      case JVM_OPC_swap: return std::swap(stack_.peek(), stack_.peek(1));

      case JVM_OPC_iadd ... JVM_OPC_drem: {
        constexpr Op kOps[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem};
        return binary(kOps[(opcode - JVM_OPC_iadd) / 4], kTypeOrder[(opcode - JVM_OPC_iadd) % 4]);
      }
      case JVM_OPC_ishl ... JVM_OPC_lxor: {
        constexpr Op kOps[] = {Op::kShl, Op::kShr, Op::kUshr, Op::kAnd, Op::kOr, Op::kXor};
        return binary(kOps[(opcode - JVM_OPC_ishl) / 2], kTypeOrder[(opcode - JVM_OPC_ishl) % 2]);
      }
      case JVM_OPC_ineg ... JVM_OPC_dneg: return produce(Op::kNegate, type_from(JVM_OPC_ineg), 1);
      case JVM_OPC_i2l ... JVM_OPC_d2f: {
        // Each of the four types converts to the other three in turn.
        const int from = (opcode - JVM_OPC_i2l) / 3;
        const int to = (opcode - JVM_OPC_i2l) % 3;
        return convert(kTypeOrder[from], kTypeOrder[to < from ? to : to + 1]);
      }
      case JVM_OPC_i2b ... JVM_OPC_i2s: return convert(kInt, kTypeOrder[5 + opcode - JVM_OPC_i2b]);
      case JVM_OPC_lcmp: return compare(kLong, 0);
      case JVM_OPC_fcmpl: return compare(kFloat, -1);
      case JVM_OPC_fcmpg: return compare(kFloat, 1);
      case JVM_OPC_dcmpl: return compare(kDouble, -1);
      case JVM_OPC_dcmpg: return compare(kDouble, 1);

      case JVM_OPC_ifeq ... JVM_OPC_ifle:
        if (!std::exchange(comparing_longs_, false)) push_constant(kInt, 0);
        return branch(opcode - JVM_OPC_ifeq, bytecode);
      case JVM_OPC_if_icmpeq ... JVM_OPC_if_acmpne: return branch((opcode - JVM_OPC_if_icmpeq) % 6, bytecode);
      case JVM_OPC_ifnull ... JVM_OPC_ifnonnull:
        push_constant(kReference, nullptr);
        return branch(opcode - JVM_OPC_ifnull, bytecode);
      case JVM_OPC_goto: return jump(draft_.bci + read_i16(bytecode + 1));
      case JVM_OPC_goto_w: return jump(draft_.bci + read_i32(bytecode + 1));
      case JVM_OPC_jsr: return call_subroutine(read_i16(bytecode + 1));
      case JVM_OPC_jsr_w: return call_subroutine(read_i32(bytecode + 1));
      case JVM_OPC_ret: return return_from_subroutine(bytecode[1]);
      case JVM_OPC_tableswitch:
      case JVM_OPC_lookupswitch: return switch_on_top();
      case JVM_OPC_ireturn ... JVM_OPC_return: return return_from_method();
      case JVM_OPC_athrow: block_ended_ = true; return consume(Op::kThrow, kReference, 1);

      case JVM_OPC_getstatic: return produce(Op::kGetStatic, field_type(), 0);
      case JVM_OPC_putstatic: return consume(Op::kPutStatic, field_type(), 1);
      case JVM_OPC_getfield: return produce(Op::kGetField, field_type(), 1);
      case JVM_OPC_putfield: return consume(Op::kPutField, field_type(), 2);
      case JVM_OPC_invokevirtual: return invoke(Op::kInvokeVirtual, read_u16(bytecode + 1));
      case JVM_OPC_invokespecial: return invoke(Op::kInvokeSpecial, read_u16(bytecode + 1));
      case JVM_OPC_invokestatic: return invoke(Op::kInvokeStatic, read_u16(bytecode + 1));
      case JVM_OPC_invokeinterface: return invoke(Op::kInvokeInterface, read_u16(bytecode + 1));
      case JVM_OPC_invokedynamic: return invoke(Op::kInvokeDynamic, read_u16(bytecode + 1));

      case JVM_OPC_new: return produce(Op::kNew, kReference, 0);
      case JVM_OPC_newarray:
      case JVM_OPC_anewarray: return produce(Op::kNewArray, kReference, 1);
      case JVM_OPC_multianewarray: return emit_with_arguments(Op::kNewMultiArray, kReference, bytecode[3]);
      case JVM_OPC_arraylength: return produce(Op::kArrayLength, kInt, 1);
      case JVM_OPC_checkcast: draft_.emit(Op::kCheckCast, kReference, stack_.load()); return;
      case JVM_OPC_instanceof: return produce(Op::kInstanceOf, kInt, 1);
      case JVM_OPC_monitorenter: return consume(Op::kLock, kReference, 1);
      case JVM_OPC_monitorexit: unlock(stack_.load()); return stack_.drop(1);
      default: WINNOW_FATAL("{} has the unknown opcode {}", method_.qualified_name(), opcode);
    }
  }

  Method& method_;
  const bool checks_locks_;  // at run time, since they may not balance
  const ConstantPool& pool_;
  Bytes code_;
  std::vector<uint8_t> marks_;    // by bci
  std::vector<Register> locals_;  // by slot
  Register lock_ = 0;             // what a synchronized method has locked
  Register callers_locks_ = 0;    // how many locks were held on entry

  Draft draft_;
  std::map<BlockName, int32_t> blocks_;
  std::vector<BlockStart> starts_;

  OperandStack stack_{draft_};
  ReturnAddresses addresses_;
  bool block_ended_ = false;
  bool comparing_longs_ = false;
};

}  // namespace

RegisterForm* translate(Method& method) {
  RegisterForm* form = Translator(method, false).run();
  return form == nullptr || has_balanced_locks(*form) ? form : Translator(method, true).run();
}

}  // namespace winnow::vm
