#include "vm/classfile/verifier/frame.h"

#include <fmt/core.h>

#include <algorithm>

namespace winnow::vm::verifier {
namespace {

constexpr std::string_view kAnyReference = "reference type";

[[noreturn]] void reject_underflow() { throw Rejection{"Operand stack underflow", "Attempt to pop empty stack."}; }

}  // namespace

void Frame::reset(uint16_t max_locals, uint16_t max_stack) {
  max_locals_ = max_locals;
  max_stack_ = max_stack;
  locals.clear();
  stack.clear();
  is_this_uninitialized = false;
  ++version;
}

void Frame::reject_operand(size_t index, std::string_view expected) const {
  throw Rejection{"Bad type on operand stack", fmt::format("Type {} (current frame, stack[{}]) is not assignable to {}",
                                                           types_.describe(stack[index]), index, expected)};
}

void Frame::reject_local(size_t index, std::string_view expected) const {
  throw Rejection{"Bad local variable type", fmt::format("Type {} (current frame, locals[{}]) is not assignable to {}",
                                                         types_.describe(local(index)), index, expected)};
}

void Frame::push(Type type) {
  stack.push_back(type);
  if (type.is_wide()) stack.emplace_back(Type::kSecondHalf);
  if (stack.size() > max_stack_) throw Rejection{"Operand stack overflow", "Exceeded max stack size."};
}

Type Frame::pop(Type expected) {
  if (stack.empty()) reject_underflow();
  const size_t index = stack.size() - (expected.is_wide() && stack.back() == Type::kSecondHalf ? 2 : 1);
  const Type found = stack[index];
  if (!types_.is_assignable(found, expected)) reject_operand(index, types_.describe(expected));
  stack.resize(index);
  return found;
}

Type Frame::pop_reference() {
  if (stack.empty()) reject_underflow();
  if (!stack.back().is_reference()) reject_operand(stack.size() - 1, kAnyReference);
  return pop(stack.back());
}

void Frame::require_whole_values(size_t from_top, size_t count) const {
  for (size_t depth = from_top; depth < from_top + count; ++depth) {
    if (depth >= stack.size()) reject_underflow();
    const size_t index = stack.size() - 1 - depth;
    const bool is_cut = depth + 1 == from_top + count && stack[index] == Type::kSecondHalf;
    if (is_cut || stack[index] == Type::kTop) reject_operand(index, "category1 type");
  }
}

void Frame::discard(size_t count) {
  require_whole_values(0, count);
  stack.resize(stack.size() - count);
}

void Frame::duplicate(size_t count, size_t skipped) {
  require_whole_values(0, count);
  require_whole_values(count, skipped);
  for (size_t i = 0; i < count; ++i) push(Type::kTop);
  const auto moved = stack.end() - static_cast<ptrdiff_t>(2 * count + skipped);
  std::copy_backward(moved, stack.end() - static_cast<ptrdiff_t>(count), stack.end());
  std::copy(stack.end() - static_cast<ptrdiff_t>(count), stack.end(), moved);
}

void Frame::swap() {
  require_whole_values(0, 1);
  require_whole_values(1, 1);
  std::iter_swap(stack.end() - 1, stack.end() - 2);
}

void Frame::require_local(size_t index) const {
  if (index >= max_locals_) {
    throw Rejection{"Illegal local variable number", fmt::format("Local index {} is invalid", index)};
  }
}

Type Frame::load(size_t index, Type expected) const {
  require_local(index);
  if (local(index) != expected) reject_local(index, types_.describe(expected));
  return expected;
}

Type Frame::load_reference(size_t index) const {
  require_local(index);
  if (!local(index).is_reference()) reject_local(index, kAnyReference);
  return local(index);
}

void Frame::store(size_t index, Type type) {
  const size_t last = index + (type.is_wide() ? 1 : 0);
  if (last >= max_locals_) {
    throw Rejection{"Local variable table overflow", fmt::format("Local index {} is invalid", last)};
  }
  if (local(index) == type) return;
  if (locals.size() <= last) locals.resize(last + 1);
  // Overwriting half of a long or a double spoils the other half.
  if (locals[index] == Type::kSecondHalf) locals[index - 1] = Type::kTop;
  if (locals[last].is_wide()) locals[last + 1] = Type::kTop;
  locals[last] = Type::kSecondHalf;
  locals[index] = type;
  ++version;
}

void Frame::replace(Type uninitialized, Type initialized) {
  std::ranges::replace(locals, uninitialized, initialized);
  std::ranges::replace(stack, uninitialized, initialized);
  if (uninitialized == Type::kUninitializedThis) is_this_uninitialized = false;
  ++version;
}

}  // namespace winnow::vm::verifier
