// The message of a NullPointerException that the VM raised (JEP 358): what could not be done, and which expression
// was null. It is worked out from the bytecode, and only when the program asks for it.
#include <fmt/core.h>

#include <array>

#include "support/options.h"
#include "vm/classfile/attributes.h"
#include "vm/classfile/instruction_facts.h"
#include "vm/classfile/names.h"
#include "vm/classfile/operand_origins.h"
#include "vm/jdk/stack_traces.h"
#include "vm/jdk/strings.h"
#include "vm/jni/jni_entry.h"

namespace winnow::vm {
namespace {

Option<bool> show_code_details{"ShowCodeDetailsInExceptionMessages", true,
                               "Say in a NullPointerException's message which expression was null"};

constexpr int kMaxExpressionDepth = 5;

bool is_call(uint8_t opcode) { return is_between(opcode, JVM_OPC_invokevirtual, JVM_OPC_invokeinterface); }

std::string_view abbreviated(std::string_view name) {
  constexpr std::string_view kPackage = "java.lang.";
  return name == "java.lang.Object" || name == "java.lang.String" ? name.substr(kPackage.size()) : name;
}

std::vector<uint32_t> handler_bcis(const Method& method) {
  std::vector<uint32_t> bcis;
  for (const ExceptionHandler& handler : method.handlers) bcis.push_back(handler.handler_bci);
  return bcis;
}

class NullPointerMessage {
 public:
  explicit NullPointerMessage(const Method& method)
      : method_(method),
        constants_(method.holder->constants),
        origins_(constants_, method.code, handler_bcis(method)) {}

  // Empty if the instruction uses no reference, as when the program made the exception itself.
  std::string at(uint32_t bci) const {
    const auto [action, depth] = failed_action(bci);
    const std::string cause = action.empty() ? "" : expression(bci, depth, kMaxExpressionDepth);
    if (cause.empty()) return action;
    const bool is_result = is_call(method_.code[*origins_.origin(bci, depth)]);
    return fmt::format("{} because {}\"{}\" is null", action, is_result ? "the return value of " : "", cause);
  }

 private:
  struct Action {
    std::string text;
    size_t depth = 0;  // of the null reference in the operand stack
  };

  MemberReference member_at(uint32_t bci) const { return constants_.member(read_u16(&method_.code[bci + 1])); }

  std::string holder_name(const MemberReference& member) const {
    const Class& own = *method_.holder;
    const bool is_own = member.class_index == own.this_index;
    return std::string(abbreviated(is_own ? own.external_name() : dotted(constants_.text(member.class_index))));
  }

  std::string method_name(const MemberReference& callee) const {
    std::string parameters;
    for_each_parameter(callee.descriptor, [&](std::string_view parameter) {
      const std::string type = source_type(parameter);
      // HotSpot goes by the prefix here, so StringBuilder loses its package too.
      const bool is_familiar = type.starts_with("java.lang.Object") || type.starts_with("java.lang.String");
      parameters += (parameters.empty() ? "" : ", ") + (is_familiar ? type.substr(type.find('.', 5) + 1) : type);
    });
    return fmt::format("{}.{}({})", holder_name(callee), callee.name, parameters);
  }

  Action failed_action(uint32_t bci) const {
    const uint8_t opcode = method_.code[bci];
    if (const auto element = element_access(opcode)) {
      const char letter = static_cast<char>(element->type);
      const std::string kind = letter == 'L' ? "object" : letter == 'B' ? "byte/boolean" : source_type({&letter, 1});
      if (!element->is_store) return {fmt::format("Cannot load from {} array", kind), 1};
      return {fmt::format("Cannot store to {} array", kind), is_wide(element->type) ? 3U : 2U};
    }
    switch (opcode) {
      case JVM_OPC_arraylength: return {"Cannot read the array length"};
      case JVM_OPC_athrow: return {"Cannot throw exception"};
      case JVM_OPC_monitorenter: return {"Cannot enter synchronized block"};
      case JVM_OPC_monitorexit: return {"Cannot exit synchronized block"};
      case JVM_OPC_getfield: return {fmt::format("Cannot read field \"{}\"", member_at(bci).name)};
      case JVM_OPC_putfield:
        return {fmt::format("Cannot assign field \"{}\"", member_at(bci).name),
                is_wide(basic_type(member_at(bci).descriptor)) ? 2U : 1U};
      case JVM_OPC_invokevirtual:
      case JVM_OPC_invokespecial:
      case JVM_OPC_invokeinterface: {
        const MemberReference callee = member_at(bci);
        if (callee.name == "<init>") return {};
        return {fmt::format("Cannot invoke \"{}\"", method_name(callee)),
                static_cast<size_t>(parameter_slots(callee.descriptor))};
      }
      default: return {};
    }
  }

  // Source text for an operand of the instruction at `user`; empty if there is none to give.
  std::string expression(uint32_t user, size_t depth, int levels_left) const {
    const std::optional<uint32_t> origin = origins_.origin(user, depth);
    if (!origin || levels_left == 0) return {};
    const uint32_t bci = *origin;
    const uint8_t* instruction = &method_.code[bci];
    const uint8_t opcode = *instruction;
    if (const auto local = local_access(instruction)) {
      return local_name(bci, local->index, !origins_.may_be_assigned(user, local->index));
    }
    if (is_between(opcode, JVM_OPC_iconst_m1, JVM_OPC_iconst_5)) return std::to_string(opcode - JVM_OPC_iconst_0);
    if (is_call(opcode)) return method_name(member_at(bci));
    switch (opcode) {
      case JVM_OPC_aconst_null: return "null";
      case JVM_OPC_bipush: return std::to_string(static_cast<int8_t>(instruction[1]));
      case JVM_OPC_sipush: return std::to_string(read_i16(instruction + 1));
      case JVM_OPC_iaload:
      case JVM_OPC_aaload: {
        const std::string array = expression(bci, 1, levels_left - 1);
        const std::string index = expression(bci, 0, levels_left);
        return fmt::format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      case JVM_OPC_getstatic: return fmt::format("{}.{}", holder_name(member_at(bci)), member_at(bci).name);
      case JVM_OPC_getfield: {
        const std::string holder = expression(bci, 0, levels_left - 1);
        return fmt::format("{}{}{}", holder, holder.empty() ? "" : ".", member_at(bci).name);
      }
      default: return {};
    }
  }

  std::string local_name(uint32_t bci, unsigned slot, bool holds_argument) const {
    std::string name;
    for_each_attribute(constants_, method_.code_attributes, "LocalVariableTable", [&](Bytes table) {
      for (size_t at = 2; at < table.size() && name.empty(); at += 10) {
        const uint32_t start = read_u16(&table[at]);
        if (read_u16(&table[at + 8]) != slot || bci < start || bci > start + read_u16(&table[at + 2])) continue;
        name = constants_.utf8(read_u16(&table[at + 4]));
      }
      return name.empty();
    });
    if (!name.empty()) return name;
    if (holds_argument && slot == 0 && !method_.is_static()) return "this";

    unsigned next_slot = method_.is_static() ? 0 : 1;
    unsigned position = 0;
    for_each_parameter(method_.descriptor, [&](std::string_view parameter) {
      ++position;
      if (holds_argument && next_slot == slot) name = fmt::format("<parameter{}>", position);
      next_slot += is_wide(basic_type(parameter)) ? 2 : 1;
    });
    return name.empty() ? fmt::format("<local{}>", slot) : name;
  }

  const Method& method_;
  const ConstantPool& constants_;
  OperandOrigins origins_;
};

}  // namespace

JVM_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable exception) {
  JniEntry entry(env);
  const std::optional<StackFrame> frame = throwing_frame(entry.thread, entry.object(exception));
  if (!*show_code_details || !frame || frame->method->code.empty()) return nullptr;
  const std::string message = NullPointerMessage(*frame->method).at(frame->bci);
  return message.empty() ? nullptr : entry.local<jstring>(new_string(entry.thread, message));
}

}  // namespace winnow::vm
