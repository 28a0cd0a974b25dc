#include "vm/classfile/verifier/stack_map.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/classfile/bytecodes.h"

namespace winnow::vm::verifier {
namespace {

// The first frame_type of each form.
enum FrameType : uint8_t {
  kSame = 0,
  kOneOperand = 64,
  kReserved = 128,
  kOneOperandExtended = 247,
  kChop = 248,
  kSameExtended = 251,
  kFull = 255,
};

static_assert(int{Type::kNamed} == JVM_ITEM_Object && int{Type::kUninitialized} == JVM_ITEM_Uninitialized &&
                  int{Type::kDouble} == JVM_ITEM_Double,
              "kinds follow the tags of verification_type_info");

[[noreturn]] void reject_format(std::string_view what) {
  throw Rejection{fmt::format("StackMapTable format error: {}", what), {}, "java/lang/ClassFormatError"};
}

}  // namespace

StackMap::StackMap(TypeSystem& types, const ConstantPool& constants, const ParsedMethod& method,
                   const std::vector<bool>& starts, const Frame& initial)
    : types_(types), constants_(constants), method_(method), starts_(starts), rest_(method.stack_map) {
  if (rest_.empty()) return;
  uint32_t locals = 0;
  for (const Type type : initial.locals) locals = append(locals, type);
  int64_t bci = -1;
  for (unsigned count = read(2); count > 0; --count) {
    const Entry entry = read_entry(locals, bci);
    if (words_[entry.last_local].count > method.max_locals || words_[entry.last_operand].count > method.max_stack) {
      reject_format("bad type array size");
    }
    if (entry.bci >= starts.size() || !starts[entry.bci]) throw Rejection{"StackMapTable error: bad offset"};
    entries_.push_back(entry);
    locals = entry.last_local;
    bci = entry.bci;
  }
  if (!rest_.empty()) reject_format("wrong attribute size");
}

unsigned StackMap::read(size_t size) {
  if (rest_.size() < size) reject_format("access beyond the end of attribute");
  const unsigned value = size == 1 ? rest_[0] : read_u16(rest_.data());
  rest_ = rest_.subspan(size);
  return value;
}

StackMap::Entry StackMap::read_entry(uint32_t locals, int64_t previous_bci) {
  const unsigned form = read(1);
  if (form >= kReserved && form < kOneOperandExtended) reject_format("reserved frame type");
  const unsigned delta = form < kReserved ? form % kOneOperand : read(2);
  Entry entry{static_cast<uint32_t>(previous_bci + 1 + delta), locals, 0};
  if (form == kFull) {
    entry.last_local = read_types(0, read(2));
    entry.last_operand = read_types(0, read(2));
  } else if (form >= kSameExtended) {
    entry.last_local = read_types(locals, form - kSameExtended);
  } else if (form >= kChop) {
    for (unsigned count = kSameExtended - form; count > 0; --count) {
      if (entry.last_local == 0) reject_format("bad type array size");
      if (words_[entry.last_local].type == Type::kSecondHalf) entry.last_local = words_[entry.last_local].previous;
      entry.last_local = words_[entry.last_local].previous;
    }
  } else if (form >= kOneOperand) {
    entry.last_operand = read_types(0, 1);
  }
  return entry;
}

uint32_t StackMap::read_types(uint32_t list, unsigned count) {
  for (; count > 0; --count) {
    const Type type = read_type();
    list = append(list, type);
    if (type.is_wide()) list = append(list, Type::kSecondHalf);
  }
  return list;
}

Type StackMap::read_type() {
  const unsigned tag = read(1);
  if (tag < JVM_ITEM_Object) return static_cast<Type::Kind>(tag);
  if (tag > JVM_ITEM_Uninitialized) reject_format("bad verification type");
  const unsigned operand = read(2);
  if (tag == JVM_ITEM_Object) {
    if (constants_.tag(operand) != JVM_CONSTANT_Class) reject_format("bad class index");
    return types_.of_class_constant(operand);
  }
  if (operand >= starts_.size() || !starts_[operand] || method_.code[operand] != JVM_OPC_new) {
    reject_format("bad offset for Uninitialized");
  }
  return {Type::kUninitialized, operand};
}

uint32_t StackMap::append(uint32_t list, Type type) {
  const Word tail = words_[list];
  words_.push_back({type, list, tail.count + 1, tail.has_uninitialized_this || type == Type::kUninitializedThis});
  return words_.size() - 1;
}

const StackMap::Entry* StackMap::find(int64_t bci) const {
  const auto found = std::ranges::lower_bound(entries_, bci, {}, &Entry::bci);
  return found != entries_.end() && found->bci == bci ? &*found : nullptr;
}

bool StackMap::is_this_uninitialized(const Entry& entry) const {
  return words_[entry.last_local].has_uninitialized_this || words_[entry.last_operand].has_uninitialized_this;
}

std::string StackMap::find_mismatch(const Frame& frame, std::span<const Type> stack, const Entry& entry) const {
  if (stack.size() != words_[entry.last_operand].count) return "Current frame's stack size doesn't match stackmap.";
  for (const bool is_stack : {false, true}) {
    for (uint32_t at = is_stack ? entry.last_operand : entry.last_local; at != 0; at = words_[at].previous) {
      const size_t index = words_[at].count - 1;
      const Type found = is_stack ? stack[index] : frame.local(index);
      if (types_.is_assignable(found, words_[at].type)) continue;
      return fmt::format("Type {0} (current frame, {2}[{3}]) is not assignable to {1} (stack map, {2}[{3}])",
                         types_.describe(found), types_.describe(words_[at].type), is_stack ? "stack" : "locals",
                         index);
    }
  }
  if (frame.is_this_uninitialized && !is_this_uninitialized(entry)) {
    return "Current frame's flags are not assignable to stack map frame's.";
  }
  return {};
}

void StackMap::copy_to(Frame& frame, const Entry& entry) const {
  const auto copy = [&](std::vector<Type>& types, uint32_t list) {
    types.resize(words_[list].count);
    for (; list != 0; list = words_[list].previous) types[words_[list].count - 1] = words_[list].type;
  };
  copy(frame.locals, entry.last_local);
  copy(frame.stack, entry.last_operand);
  frame.is_this_uninitialized = is_this_uninitialized(entry);
  ++frame.version;
}

}  // namespace winnow::vm::verifier
