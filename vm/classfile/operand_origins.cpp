#include "vm/classfile/operand_origins.h"

#include <algorithm>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/instruction_facts.h"

namespace winnow::vm {
namespace {

constexpr unsigned kTrackedLocals = 64;

struct WordCounts {
  size_t popped, pushed;
};

size_t words_of(std::string_view descriptor) {
  if (descriptor.empty() || descriptor[0] == 'V') return 0;
  return is_wide(basic_type(descriptor)) ? 2 : 1;
}

WordCounts member_word_counts(uint8_t opcode, std::string_view descriptor) {
  switch (opcode) {
    case JVM_OPC_getstatic: return {0, words_of(descriptor)};
    case JVM_OPC_putstatic: return {words_of(descriptor), 0};
    case JVM_OPC_getfield: return {1, words_of(descriptor)};
    case JVM_OPC_putfield: return {1 + words_of(descriptor), 0};
    default: break;
  }
  size_t popped = opcode == JVM_OPC_invokestatic || opcode == JVM_OPC_invokedynamic ? 0 : 1;
  const std::string_view result =
      for_each_parameter(descriptor, [&](std::string_view parameter) { popped += words_of(parameter); });
  return {popped, words_of(result)};
}

// For any instruction that neither rearranges the stack nor ends the method.
WordCounts word_counts(const ConstantPool& constants, const uint8_t* instruction) {
  const uint8_t opcode = *instruction;
  if (const std::string_view effect = primitive_stack_effect(opcode); !effect.empty()) {
    size_t popped = 0;
    size_t at = 0;
    for (; effect[at] != ':'; ++at) popped += words_of(effect.substr(at));
    return {popped, words_of(effect.substr(at + 1))};
  }
  if (const auto local = local_access(instruction)) {
    const size_t words = is_wide(local->type) ? 2 : 1;
    if (local->is_increment) return {0, 0};
    return local->is_store ? WordCounts{words, 0} : WordCounts{0, words};
  }
  if (const auto element = element_access(opcode)) {
    const size_t words = is_wide(element->type) ? 2 : 1;
    return element->is_store ? WordCounts{2 + words, 0} : WordCounts{2, words};
  }
  if (is_between(opcode, JVM_OPC_getstatic, JVM_OPC_invokedynamic)) {
    return member_word_counts(opcode, constants.member(read_u16(instruction + 1)).descriptor);
  }
  switch (opcode) {
    case JVM_OPC_aconst_null:
    case JVM_OPC_ldc:
    case JVM_OPC_ldc_w:
    case JVM_OPC_new:
    case JVM_OPC_jsr:
    case JVM_OPC_jsr_w: return {0, 1};
    case JVM_OPC_ldc2_w: return {0, 2};
    case JVM_OPC_pop:
    case JVM_OPC_ifnull:
    case JVM_OPC_ifnonnull:
    case JVM_OPC_monitorenter:
    case JVM_OPC_monitorexit: return {1, 0};
    case JVM_OPC_pop2:
    case JVM_OPC_if_acmpeq:
    case JVM_OPC_if_acmpne: return {2, 0};
    case JVM_OPC_newarray:
    case JVM_OPC_anewarray:
    case JVM_OPC_arraylength:
    case JVM_OPC_instanceof: return {1, 1};
    case JVM_OPC_multianewarray: return {instruction[3], 1};
    default: return {0, 0};  // checkcast leaves its operand as it found it
  }
}

}  // namespace

OperandOrigins::OperandOrigins(const ConstantPool& constants, Bytes code, std::span<const uint32_t> handler_bcis)
    : constants_(constants), code_(code), states_(code.size()) {
  for (const uint32_t handler : handler_bcis) flow_to(handler, {{kUnknown}});
  flow_to(0, {});
  while (!pending_.empty()) {
    const uint32_t bci = pending_.back();
    pending_.pop_back();
    follow(bci);
  }
}

std::optional<uint32_t> OperandOrigins::origin(uint32_t bci, size_t depth) const {
  if (!states_[bci] || depth >= states_[bci]->stack.size()) return std::nullopt;
  const uint32_t found = states_[bci]->stack.rbegin()[static_cast<ptrdiff_t>(depth)];
  return found != kUnknown ? std::optional(found) : std::nullopt;
}

bool OperandOrigins::may_be_assigned(uint32_t bci, unsigned local) const {
  return local >= kTrackedLocals || (states_[bci]->assigned >> local & 1) != 0;
}

void OperandOrigins::flow_to(uint32_t bci, const State& state) {
  std::optional<State>& known = states_[bci];
  bool has_changed = !known || (state.assigned & ~known->assigned) != 0;
  if (!known) known = state;
  known->assigned |= state.assigned;
  for (size_t i = 0; i < std::min(state.stack.size(), known->stack.size()); ++i) {
    if (known->stack[i] == state.stack[i] || known->stack[i] == kUnknown) continue;
    known->stack[i] = kUnknown;
    has_changed = true;
  }
  if (has_changed) pending_.push_back(bci);
}

// The code after a jsr is reached only through a ret, and so is left without origins.
void OperandOrigins::follow(uint32_t bci) {
  const uint8_t opcode = code_[bci];
  const bool is_ret = (opcode == JVM_OPC_wide ? code_[bci + 1] : opcode) == JVM_OPC_ret;
  if (is_ret || opcode == JVM_OPC_athrow || is_between(opcode, JVM_OPC_ireturn, JVM_OPC_return)) return;
  State state = *states_[bci];
  execute(bci, state);

  if (opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch) {
    const SwitchOperands cases(code_, bci);
    for (int32_t i = 0; i < cases.case_count(); ++i) flow_to(bci + cases.offset(i), state);
    return flow_to(bci + cases.default_offset(), state);
  }
  if (opcode == JVM_OPC_goto_w || opcode == JVM_OPC_jsr_w) return flow_to(bci + read_i32(&code_[bci + 1]), state);
  if (is_between(opcode, JVM_OPC_ifeq, JVM_OPC_jsr) || opcode == JVM_OPC_ifnull || opcode == JVM_OPC_ifnonnull) {
    flow_to(bci + read_i16(&code_[bci + 1]), state);
  }
  if (opcode != JVM_OPC_goto && opcode != JVM_OPC_jsr) flow_to(bci + bytecode_length(code_, bci), state);
}

void OperandOrigins::execute(uint32_t bci, State& state) const {
  std::vector<uint32_t>& stack = state.stack;
  const uint8_t opcode = code_[bci];
  if (opcode == JVM_OPC_swap) return std::iter_swap(stack.end() - 1, stack.end() - 2);
  if (is_between(opcode, JVM_OPC_dup, JVM_OPC_dup2_x2)) {
    const auto [count, skipped] = duplication(opcode);
    const std::vector<uint32_t> copy(stack.end() - count, stack.end());
    stack.insert(stack.end() - count - skipped, copy.begin(), copy.end());
    return;
  }
  if (const auto local = local_access(&code_[bci]); local && local->is_store && local->index < kTrackedLocals) {
    state.assigned |= uint64_t{is_wide(local->type) ? 3U : 1U} << local->index;
  }
  const auto [popped, pushed] = word_counts(constants_, &code_[bci]);
  stack.resize(stack.size() - popped);
  stack.insert(stack.end(), pushed, bci);
}

}  // namespace winnow::vm
